import fs from "node:fs";
import path from "node:path";
import { writeJson } from "../base/files.ts";
import { Refusal } from "../base/refusal.ts";
import { secretScrubber } from "../base/secrets.ts";
import { clip } from "../base/text.ts";
import { hookFolder } from "../repo/hook-folder.ts";
import { canWriteState, openRepo, type Repo } from "../repo/repo.ts";
import { appendAudit } from "../store/audit.ts";
import { openStore } from "../store/store.ts";
import { readCached } from "./quick/prepared.ts";
import { receiptFor } from "./receipt.ts";

export const MAX_REASON_LENGTH = 2000;

interface GivingUp {
  reason: string;
  receipt: string | null;
}

const noteFile = (repo: Repo): string => path.join(hookFolder(repo), "give-up.json");

export async function recordGivingUp(repo: Repo, given: string): Promise<void> {
  const reason = secretScrubber(repo.root, [])(given);
  writeJson(noteFile(repo), { at: Date.now(), reason });
  await appendAudit(await openStore(repo), { actor: "agent", action: "give-up", subject: "the task", reason });
}

export async function giveUp(cwd: string, given: string): Promise<GivingUp> {
  const reason = clip(given.trim(), MAX_REASON_LENGTH);
  if (reason === "") {
    throw new Refusal("REASON_MISSING", {
      problem: "Giving up needs a reason, for the person to read.",
      remedy: 'Run: fairgreen give-up --reason "what is left, and why"',
    });
  }
  const repo = await openRepo(cwd);
  if (!canWriteState(repo)) return { reason, receipt: receiptFor({ command: "give-up", reason }) };
  await recordGivingUp(repo, reason);
  return { reason, receipt: null };
}

/** Why the agent gave up, if it did so after that time. It is good for one stop. */
export function takeReason(repo: Repo, since: number): string | null {
  const note = readCached<{ at: number; reason: string }>(noteFile(repo));
  fs.rmSync(noteFile(repo), { force: true });
  return note && note.at >= since ? note.reason : null;
}
