import { isDated, isFromEditor } from "../common/callers.ts";
import { blocking, hookSpecificReply } from "../common/replies.ts";
import { copilot } from "../copilot/facts.ts";
import type { ClientFacts } from "../facts.ts";

export const vscode: ClientFacts = {
  rank: 70,
  // Both clients run every file in that folder, so a second file would fire each hook twice.
  hookFile: copilot.hookFile,
  switchFiles: [],
  trustStep: "Open this folder in VS Code as a trusted workspace.",
  rootVariable: null,
  login: { variables: [], paths: [] },
  reply: (reply, eventName) => ({
    ...hookSpecificReply(reply, eventName),
    ...(reply.refuseStop && { hookSpecificOutput: { hookEventName: "Stop", ...blocking(reply.refuseStop) } }),
  }),
  canAsk: true,
  borrows: [
    { from: "claude", isCaller: (payload) => isDated(payload) && isFromEditor(payload) },
    { from: "copilot", isCaller: (payload) => "hook_event_name" in payload || "hookEventName" in payload },
  ],
};
