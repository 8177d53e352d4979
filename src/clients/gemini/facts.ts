import { blocking, withContext } from "../common/replies.ts";
import type { ClientFacts } from "../facts.ts";

export const gemini: ClientFacts = {
  rank: 30,
  hookFile: ".gemini/settings.json",
  switchFiles: [],
  trustStep:
    "Start Gemini CLI here and trust the folder. Headless, set GEMINI_CLI_TRUST_WORKSPACE=true, not --skip-trust.",
  rootVariable: null,
  login: { variables: ["GEMINI_API_KEY"], paths: [".gemini"] },
  reply: ({ deny, context, refuseStop, notice }, eventName) =>
    deny
      ? { decision: "deny", reason: deny }
      : { ...withContext(context, eventName), ...blocking(refuseStop), systemMessage: notice },
  canAsk: true,
  borrows: [],
};
