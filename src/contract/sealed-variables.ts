import path from "node:path";
import { parseEnv } from "node:util";
import { attempt } from "../base/attempt.ts";
import { lstat, readText } from "../base/files.ts";
import { isSecretName } from "../base/secrets/values.ts";
import { isEnvFile } from "../base/secrets.ts";
import { digestOf } from "../base/text.ts";
import type { Repo } from "../repo/repo.ts";

/** By ignored `.env` file and by name, a mark of each value. */
export type SealedVariables = Record<string, Record<string, string>>;

const SWITCH = /^[\w.-]{0,12}$/;

/** A seal travels with a job, so of all but a switch it holds only that it is set. */
function markOf(name: string, value: string): string {
  return value === "" || (SWITCH.test(value) && !isSecretName(name)) ? digestOf(value).slice(0, 4) : "set";
}

function marksIn({ root }: Repo, file: string): Record<string, string> {
  const absolute = path.join(root, file);
  // A password manager may serve it as a pipe.
  const text = lstat(absolute)?.isFile() ? attempt(() => readText(absolute)) : "";
  return Object.fromEntries(
    Object.entries(parseEnv(text ?? "")).map(([name, value]) => [name, markOf(name, value ?? "")]),
  );
}

export function sealVariables(repo: Repo, ignored: readonly string[]): SealedVariables {
  return Object.fromEntries(ignored.filter(isEnvFile).map((file) => [file, marksIn(repo, file)]));
}

/** The file of each variable that was added, removed or switched since. */
export function changedVariables(repo: Repo, sealed: SealedVariables = {}): Map<string, string> {
  return new Map(
    Object.entries(sealed).flatMap(([file, old]) => {
      const now = marksIn(repo, file);
      return Object.keys({ ...old, ...now }).flatMap((name) =>
        old[name] === now[name] ? [] : [[name, file] as const],
      );
    }),
  );
}
