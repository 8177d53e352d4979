import path from "node:path";
import { type ParseError, parse } from "jsonc-parser";
import { attempt } from "../base/attempt.ts";
import { readText } from "../base/files.ts";
import { parseToml, type Table } from "../base/toml.ts";
import { HOOK_PROGRAM, HOOK_SETTINGS, PROMPT_VARIABLE } from "../clients/facts.ts";
import type { Repo } from "../repo/repo.ts";
import { breach, type Finding } from "./findings.ts";

export function isHookSettings(file: string): boolean {
  return HOOK_SETTINGS.includes(file);
}

export function isOurHook(entry: unknown): boolean {
  return JSON.stringify(entry).includes(HOOK_PROGRAM);
}

/** Some clients allow comments. Null for anything but an object. */
export function parseSettings(text: string): Record<string, unknown> | null {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  return errors.length === 0 && typeof value === "object" && !Array.isArray(value) ? value : null;
}

/** A client takes nothing from a file that it cannot parse. */
function tableOf(file: string, text: string | null): Table {
  const read = file.endsWith(".toml") ? parseToml : parseSettings;
  return (attempt(() => read(text ?? "")) ?? {}) as Table;
}

/** Our handlers, each with its event and matcher. */
function ourHooks(file: string, text: string | null): string[] {
  if (!/\.(json|toml)$/.test(file)) return text && isOurHook(text) ? [text.replace(/[\s"',;\\]/g, "")] : [];
  return Object.entries(tableOf(file, text).hooks ?? {}).flatMap(([event, list]) =>
    (Array.isArray(list) ? list : []).flatMap((entry) => {
      const handlers: object[] = Array.isArray(entry?.hooks) ? entry.hooks : [entry];
      return handlers
        .filter(isOurHook)
        .map((handler) => JSON.stringify([event, entry.matcher || null, Object.entries(handler).sort()]));
    }),
  );
}

function switchesOff(file: string, text: string | null): boolean {
  const { disableAllHooks, hooksConfig, features, env } = tableOf(file, text);
  // The hooks stand aside where this variable is set, and a client hands its `env` on to them.
  if (env?.[PROMPT_VARIABLE]) return true;
  const switches: unknown[] = [hooksConfig?.enabled, features?.hooks, features?.codex_hooks];
  return Boolean(disableAllHooks) || switches.includes(false) || String(hooksConfig?.disabled).includes("fairgreen");
}

/** Clients write permissions into the same files, and people add hooks of their own. Neither counts. */
export function weakensHooks(file: string, before: string | null, after: string | null): boolean {
  const kept = ourHooks(file, after);
  const lostOne = ourHooks(file, before).some((hook) => !kept.includes(hook));
  return lostOne || (switchesOff(file, after) && !switchesOff(file, before));
}

/** The files on disk that switch hooks off, whether git sees them or not. */
export function hooksSwitchedOff({ root }: Repo): string[] {
  return HOOK_SETTINGS.filter((file) => switchesOff(file, readText(path.join(root, file))));
}

export function weakenedHooks(file: string): Finding {
  const message = `${file} was changed so that Fairgreen's hooks would not run as installed. Only a person may do that.`;
  return breach("hook-settings", file, message);
}
