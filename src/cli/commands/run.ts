import { type JudgeRequest, judgeRequest } from "../../commands/judge-request.ts";
import { openSandboxedRepo } from "../../repo/read-only.ts";
import { runFolder } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { textReport } from "../../runs/reports/text.ts";
import { type CommandOutcome, EXIT, VERDICT_EXIT } from "../outcome.ts";
import { paint } from "../terminal.ts";

type RunFlags = Omit<JudgeRequest, "suite" | "allowed"> & { allowContract?: string[] };

export async function runCommand(
  from: Invocation,
  suite: string | undefined,
  options: RunFlags,
): Promise<CommandOutcome> {
  const { allowContract: allowed = [], ...rest } = options;
  const record = await judgeRequest(from, { suite, allowed, ...rest });
  const hasAttachments = record.failures.some(({ attachments = [] }) => attachments.length > 0);
  const folder = hasAttachments ? runFolder(await openSandboxedRepo(from.cwd), record.id) : undefined;
  const text = (): string => textReport(record, { paint, whole: false, folder });
  return { exit: VERDICT_EXIT[record.verdict], json: record, text };
}

export async function githubActionCommand(from: Invocation): Promise<CommandOutcome> {
  const { verdict, log } = await (await import("../../pull-request/github/action.ts")).runAction(from);
  return { exit: verdict === "refused" ? EXIT.refused : VERDICT_EXIT[verdict], json: { verdict }, text: () => log };
}
