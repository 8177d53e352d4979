import type { HookDialect } from "../dialect.ts";

export const cursor: HookDialect = {
  reply({ deny, context, refuseStop }, eventName) {
    if (deny) return { permission: "deny", user_message: deny, agent_message: deny };
    if (eventName === "beforeSubmitPrompt") return { continue: true };
    return { additional_context: context, followup_message: refuseStop };
  },
  canAsk: false,
  borrows: [{ from: "claude", isCaller: (payload) => "cursor_version" in payload }],
};
