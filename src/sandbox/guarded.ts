import { spawn } from "node:child_process";
import path from "node:path";
import { DATABASE_URL } from "../store/team-mode.ts";
import { protect } from "./bubblewrap.ts";

interface GuardedCommand {
  argv: readonly string[];
  cwd: string;
  /** Sends the command's output to standard error, which leaves standard output to us. */
  quiet: boolean;
  signal: AbortSignal;
}

interface Guards {
  root: string;
  /** From `root`. */
  frozen: readonly string[];
  /** Absolute. */
  ownFolders: readonly string[];
}

/** The whole machine as it is, network and terminal included, except for these paths. */
function guardArgv({ root, frozen, ownFolders }: Guards, cwd: string): string[] {
  const fromTop = (absolute: string): string => path.relative("/", absolute);
  const paths = [...frozen.map((file) => path.join(root, file)), ...ownFolders].map(fromTop);
  return [
    ["bwrap", "--dev-bind", "/", "/", "--proc", "/proc"],
    // With a process namespace of its own, nothing that the command started outlives it, to write after the verdict.
    ["--unshare-pid", "--die-with-parent", "--cap-drop", "ALL"],
    protect({ hostRoot: "/", projectRoot: "/" }, paths),
    ["--chdir", cwd, "--"],
  ].flat();
}

/** Runs a command in the user's own tree and terminal. Returns its exit code; null if a signal ended it. */
export function runInteractively(
  { argv, cwd, quiet, signal }: GuardedCommand,
  guards: Guards | null,
): Promise<number | null> {
  const [program = "", ...args] = guards ? [...guardArgv(guards, cwd), ...argv] : argv;
  // With the team's database, an agent could write its own approvals.
  const env = { ...process.env, [DATABASE_URL]: undefined };
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, env, stdio: ["inherit", quiet ? process.stderr : "inherit", "inherit"] });
    signal.addEventListener("abort", () => child.kill(), { once: true });
    child.on("error", reject).on("exit", resolve);
  });
}
