import path from "node:path";
import { tableIn } from "../../base/toml.ts";

/** The files that tox looks for, in its order. */
const FILES = ["tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"];

/** These serve a manager's own installs and reports, and may need tools that only its environments have. */
export const FOR_TOOLS_ALONE =
  /^((PYTEST|COVERAGE|COV_CORE|PIP|UV|VIRTUALENV|POETRY|PDM|HATCH|PIPENV|TOX|FAIRGREEN)_.*|PATH|HOME|TMPDIR)$/;

/** The lines of a key of `[testenv]`, which all of tox's environments start from. */
export function testenvLines(ini: string, key: RegExp): string[] {
  const section = /^\[testenv\][^\n]*\n([\s\S]*?)(?=^\[|(?![\s\S]))/m.exec(ini.replaceAll("\r", ""))?.[1] ?? "";
  const entry = section.split(/^(?=[^\s#;])/m).find((text) => key.test(/^[\w-]*/.exec(text)?.[0] ?? ""));
  const lines = (entry ?? "").replace(/^[\w-]+\s*[=:]/, "").replace(/\\\n\s*/g, "");
  return lines
    .split("\n")
    .map((line) => line.replace(/(^|\s)#.*|^\s*;.*/, "").trim())
    .filter(Boolean);
}

/** A line for some environments only, as in `py39: A=1`, is left out. */
function fromIni(ini: string): Record<string, string> {
  const pairs = testenvLines(ini, /^set_?env$/).map((line) => /^(\w+)\s*=\s*(.*)$/.exec(line));
  return Object.fromEntries(pairs.flatMap((pair) => (pair ? [[pair[1], pair[2]]] : [])));
}

/** The `setenv` of a file of this name, as it is written. */
export function setenvIn(name: string, text: string | null): Record<string, string> {
  if (!text || !/set_?env/.test(text)) return {};
  if (!name.endsWith(".toml")) return fromIni(text);
  const tox = name === "tox.toml" ? tableIn(text) : tableIn(text).tool?.tox;
  if (tox?.legacy_tox_ini) return fromIni(String(tox.legacy_tox_ini));
  const given: Record<string, unknown> = tox?.env_run_base?.set_env ?? tox?.env_run_base?.setenv ?? {};
  return Object.fromEntries(
    Object.entries(given).flatMap(([key, value]) =>
      typeof value === "string" && key !== "file" ? [[key, value]] : [],
    ),
  );
}

/** What tox would set for the tests in `folder`. */
export function toxVariables(
  read: (name: string) => string | null,
  folder: string,
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  const written = FILES.map((name) => setenvIn(name, read(name))).find((found) => Object.keys(found).length > 0);
  return filledIn(written ?? {}, { toxinidir: folder, tox_root: folder, "/": path.sep, ":": path.delimiter }, env);
}

/** Fills in `{field}` and `{env:NAME:fallback}`. A value that only its tool can work out is left out. */
export function filledIn(
  written: Record<string, string>,
  known: Record<string, string>,
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  const entries = Object.entries(written).flatMap(([name, text]) => {
    let isKnown = !FOR_TOOLS_ALONE.test(name);
    const value = text.replace(/\\([{}#])|\{([^{}]*)\}|[{}]/g, (_, escaped?: string, key = "") => {
      const [, variable, fallback] = /^env:(\w+)(?::(.*))?$/.exec(key) ?? [];
      const found = escaped ?? (variable ? (env[variable] ?? fallback ?? "") : known[key]);
      isKnown &&= typeof found === "string";
      return found ?? "";
    });
    return isKnown ? [[name, value]] : [];
  });
  return Object.fromEntries(entries);
}
