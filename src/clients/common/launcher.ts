import type { Moment } from "../dialect.ts";
import { CLIENT_FACTS, type ClientName, HOOK_PROGRAM, renderReply } from "../facts.ts";

const BIN = "node_modules/.bin";
const NOT_INSTALLED = "Fairgreen is not installed, so nothing is guarded.";

/**
 * A shell script that is the same on every machine. It takes the project's own install, from any subfolder; then
 * one on PATH; then, in a new worktree, the main worktree's. With none, the agent goes on and the person is told.
 */
export function launcher(client: ClientName, moment: Moment | "$1", noticeKey = "systemMessage"): string {
  const warning = JSON.stringify({ [noticeKey]: NOT_INSTALLED });
  const warns = moment === "prompt" || moment === "stop" || moment === "$1";
  // Where a client shows no notice, only the agent can pass it on.
  const relays = moment === "start" && !CLIENT_FACTS[client].canAsk;
  const relayed = renderReply(client, "", { context: `${NOT_INSTALLED} Tell the person so in your first answer.` });
  // Gemini CLI would paste its own value over a plain $PWD, unquoted.
  const nearest = `d=\${PWD%/}; until [ -z "$d" ] || [ -x "$d/${BIN}/$h" ]; do d=\${d%/*}; done`;
  const inMainWorktree = `"$(git rev-parse --git-common-dir 2>/dev/null)/../${BIN}/$h"`;
  const run = (program: string): string => `command -v ${program} >/dev/null && exec ${program} "$@"`;
  return [
    `h=${HOOK_PROGRAM}; set -- ${client} ${moment}`,
    nearest,
    `for p in "$d/${BIN}/$h" $h; do ${run('"$p"')}; done`,
    `p=${inMainWorktree}; ${run('"$p"')}`,
    `echo ${warns || relays ? JSON.stringify(warns ? warning : relayed) : "{}"}`,
  ].join("; ");
}
