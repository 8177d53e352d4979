import { isDated, isFromEditor } from "../common/callers.ts";
import { blocking, hookSpecificReply } from "../common/replies.ts";
import type { HookDialect } from "../dialect.ts";

export const vscode: HookDialect = {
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
