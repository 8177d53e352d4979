import type { ClientFacts } from "../facts.ts";

export const cursor: ClientFacts = {
  rank: 60,
  hookFile: ".cursor/hooks.json",
  switchFiles: [],
  trustStep: "Open this folder in Cursor as a trusted workspace.",
  rootVariable: null,
  login: { variables: [], paths: [] },
  reply({ deny, context, refuseStop }, eventName) {
    if (deny) return { permission: "deny", user_message: deny, agent_message: deny };
    if (eventName === "beforeSubmitPrompt") return { continue: true };
    return { additional_context: context, followup_message: refuseStop };
  },
  canAsk: false,
  borrows: [{ from: "claude", isCaller: (payload) => "cursor_version" in payload }],
};
