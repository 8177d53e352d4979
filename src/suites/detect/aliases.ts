import { attempt } from "../../base/attempt.ts";

/** `"name": "./src"`, `name: resolve("src")` or `{ find: /^name$/, replacement: "./src" }`, with the first string after it. */
const ALIAS =
  /(?<![^\s{,])(["'/]?)(?<from>[^\s"',:{]+)\1\s*(?::|,\s*replacement:)(?=\s*[\w.(, ]*["'`](?<to>[^"'`\n]*))/g;

const SOURCE = /\bsrc\b|(?<!\.d)\.[cm]?tsx?$/;

function covers(from: string, imported: string): boolean {
  if (!from.startsWith("^")) return imported === from || imported.startsWith(`${from}/`);
  return attempt(() => new RegExp(from.replaceAll("\\\\", "\\")).test(imported), false);
}

/**
 * Whether a Jest or Vitest config leads an import to source, past any build. The config is only read, so an alias that
 * it computes goes unseen. That costs a needless build, and never a stale one.
 */
export function sourceAliases(config: string): (imported: string) => boolean {
  const start = config.search(/\b(alias|moduleNameMapper)\b/);
  const settings = start < 0 ? "" : config.slice(start).replace(/^\s*(\/\/|\/?\*).*/gm, "");
  const aliases = [...settings.matchAll(ALIAS)].map(({ groups: { from = "", to = "" } = {} }) => ({ from, to }));
  return (imported) => {
    const to = aliases.find(({ from }) => covers(from, imported))?.to ?? "";
    return SOURCE.test(to) && !/\b(dist|build|out)\b/.test(to);
  };
}
