import path from "node:path";
import { lstat, readText, writeAtomically } from "../base/files.ts";
import { CLIENT_FACTS, CLIENT_NAMES, type ClientName, hookOwner } from "../clients/facts.ts";
import { isOurHook } from "../contract/hook-settings.ts";
import { hookFolder } from "../repo/hook-folder.ts";
import type { Repo } from "../repo/repo.ts";
import { readCached } from "./quick/prepared.ts";
import { missingEvents } from "./settings.ts";

export interface HookStatus {
  client: string;
  installed: boolean;
  /** What installed hooks do not listen to, as after an upgrade. */
  missingEvents: string[];
  /** In this worktree. Every prompt and stop counts; most tool calls do not. */
  lastFiredAt: string | null;
  /** What a person must do before the client runs the hooks. */
  trustStep: string | null;
}

/** For clients that show the person nothing of a hook's reply. */
interface LastStop {
  at: string;
  refusal: string | null;
  notice: string | null;
}

const firedFile = (repo: Repo, client: ClientName): string => path.join(hookFolder(repo), "fired", client);

export const lastStopFile = (repo: Repo): string => path.join(hookFolder(repo), "last-stop.json");

export function markFired(repo: Repo, client: ClientName): void {
  writeAtomically(firedFile(repo, hookOwner(client)), "");
}

export function hookStatus(repo: Repo): HookStatus[] {
  return CLIENT_NAMES.map((client) => {
    const { hookFile, trustStep } = CLIENT_FACTS[client];
    const text = readText(path.join(repo.root, hookFile)) ?? "";
    const installed = isOurHook(text);
    const lastFiredAt = lstat(firedFile(repo, hookOwner(client)))?.mtime.toISOString() ?? null;
    return { client, installed, missingEvents: installed ? missingEvents(client, text) : [], lastFiredAt, trustStep };
  });
}

export function lastStop(repo: Repo): LastStop | null {
  return readCached<LastStop>(lastStopFile(repo));
}
