import { notices } from "../base/notices.ts";
import { errorCode, messageOf, Refusal } from "../base/refusal.ts";
import { firstLine } from "../base/text.ts";
import type { Invocation } from "../runs/invocation.ts";
import { type CommandOutcome, EXIT, type LongOutcome } from "./outcome.ts";
import { paint, print, printAside, printJson, printPieces, showStatus } from "./terminal.ts";

const endOfOptions = process.argv.indexOf("--");

/** Known before the arguments are parsed, so that a usage error is JSON too. */
export const wantsJson = process.argv.slice(0, endOfOptions < 0 ? undefined : endOfOptions).includes("--json");

/** The first Ctrl-C lets the command end in order; the second ends it at once. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(EXIT.interrupted);
      controller.abort(new Refusal("INTERRUPTED", { problem: "Interrupted.", remedy: "Your files are whole." }));
    });
  }
  return controller.signal;
}

/** As Node, git and SQLite say it. */
const OUT_OF_SPACE =
  /ENOSPC|EDQUOT|EFBIG|No space left|quota exceeded|File too large|Out of diskspace|(unable to|couldn't) write|disk is full|disk I\/O error/i;

function asRefusal(error: unknown): Refusal {
  // A refusal's text may quote a test's output, which says nothing about our own writes.
  if (error instanceof Refusal && error.code !== "GIT_FAILED") return error;
  if (OUT_OF_SPACE.test(messageOf(error))) {
    return new Refusal("DISK_FULL", {
      problem: `A write failed, most likely on a full disk: ${firstLine(messageOf(error))}`,
      remedy: "Free some space for the repository and the temporary folder, then try again. Your files are whole.",
    });
  }
  if (error instanceof Refusal) return error;
  if (["EACCES", "EPERM", "EROFS"].includes(errorCode(error) ?? "")) {
    return new Refusal("CANNOT_WRITE", {
      problem: messageOf(error),
      remedy: "Check who owns that path, and its permissions.",
    });
  }
  const problem = (error instanceof Error && error.stack) || messageOf(error);
  return new Refusal("INTERNAL", { problem, remedy: "This is a fault in Fairgreen. Please report it with this text." });
}

export function refuse(error: unknown): void {
  const { code, message } = asRefusal(error);
  if (wantsJson) printJson({ error: { code, message } });
  else printAside(`${paint("red", "fairgreen:")} ${message}`);
  process.exitCode = code === "INTERRUPTED" ? EXIT.interrupted : EXIT.refused;
}

/** A checkout of another branch may remove the folder that a shell stands in. */
function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    throw new Refusal("FOLDER_GONE", {
      problem: "The current folder no longer exists.",
      remedy: "Go to your project.",
    });
  }
}

/** Runs one command, prints what it has to say, and sets the exit code. */
export async function execute(command: (from: Invocation) => Promise<CommandOutcome | LongOutcome>): Promise<void> {
  notices.on("notice", printAside);
  try {
    const signal = interruption();
    const hasTerminal = process.stderr.isTTY && process.stdin.isTTY;
    const confirm = async (question: string): Promise<boolean> =>
      (await import("./confirm.ts")).confirm(question, signal);
    const outcome = await command({
      cwd: currentFolder(),
      signal,
      confirm: hasTerminal ? confirm : undefined,
      progress: showStatus,
      say: printAside,
      isAttended: true,
    });
    if ("pieces" in outcome) return await printPieces(outcome.pieces);
    if (wantsJson) printJson(outcome.json);
    else print(outcome.text());
    process.exitCode = outcome.exit ?? EXIT.done;
  } catch (error) {
    refuse(error);
  }
}

/** The option of a command that decides something. */
export type Why = { reason?: string };
