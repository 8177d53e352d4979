import { type Client, HOOK_PROGRAM } from "../../config/hook-files.ts";
import type { Moment } from "./protocol.ts";

const BIN = "node_modules/.bin";
const NOT_INSTALLED = "Fairgreen is not installed, so nothing is guarded.";

/** They may hand the command to the person's own shell, which need not be a POSIX one. */
const USE_LOGIN_SHELL: readonly Client[] = ["codex", "cursor"];

/**
 * A shell script that is the same on every machine. It takes the project's own install, from any subfolder; then
 * one on PATH; then, in a new worktree, the main worktree's. With none, the agent goes on and the person is told.
 */
export function launcher(client: Client, moment: Moment | "$1"): string {
  const warning = JSON.stringify({ [client === "opencode" ? "notice" : "systemMessage"]: NOT_INSTALLED });
  const warns = moment === "prompt" || moment === "stop" || moment === "$1";
  // Gemini CLI would paste its own value over a plain $PWD, unquoted.
  const nearest = `d=\${PWD%/}; until [ -z "$d" ] || [ -x "$d/${BIN}/$h" ]; do d=\${d%/*}; done`;
  const inMainWorktree = `"$(git rev-parse --git-common-dir 2>/dev/null)/../${BIN}/$h"`;
  const run = (program: string): string => `command -v ${program} >/dev/null && exec ${program} "$@"`;
  return [
    `h=${HOOK_PROGRAM}; set -- ${client} ${moment}`,
    nearest,
    `for p in "$d/${BIN}/$h" $h; do ${run('"$p"')}; done`,
    `p=${inMainWorktree}; ${run('"$p"')}`,
    `echo ${warns ? JSON.stringify(warning) : "{}"}`,
  ].join("; ");
}

export function hookCommand(client: Client, moment: Moment): string {
  const script = launcher(client, moment);
  return USE_LOGIN_SHELL.includes(client) ? `sh -c '${script}'` : script;
}
