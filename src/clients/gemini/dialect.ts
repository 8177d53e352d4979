import { blocking, withContext } from "../common/replies.ts";
import type { HookDialect } from "../dialect.ts";

export const gemini: HookDialect = {
  reply: ({ deny, context, refuseStop, notice }, eventName) =>
    deny
      ? { decision: "deny", reason: deny }
      : { ...withContext(context, eventName), ...blocking(refuseStop), systemMessage: notice },
  canAsk: true,
  borrows: [],
};
