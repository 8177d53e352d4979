import { isDated, isFromEditor } from "../common/callers.ts";
import { blocking, permission } from "../common/replies.ts";
import type { HookDialect } from "../dialect.ts";

export const copilot: HookDialect = {
  reply: (reply) => ({ ...permission(reply), additionalContext: reply.context, ...blocking(reply.refuseStop) }),
  canAsk: false,
  borrows: [{ from: "claude", isCaller: (payload) => isDated(payload) && !isFromEditor(payload) }],
};
