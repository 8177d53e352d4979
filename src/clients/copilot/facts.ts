import { isDated, isFromEditor } from "../common/callers.ts";
import { blocking, permission } from "../common/replies.ts";
import type { ClientFacts } from "../facts.ts";

export const copilot: ClientFacts = {
  rank: 40,
  hookFile: ".github/hooks/fairgreen.json",
  switchFiles: [".github/copilot/settings.json", ".github/copilot/settings.local.json"],
  trustStep: "Start Copilot CLI here and trust the folder. With -p, pass --trust-folder.",
  rootVariable: null,
  login: { variables: ["COPILOT_GITHUB_TOKEN"], paths: [".copilot"] },
  reply: (reply) => ({ ...permission(reply), additionalContext: reply.context, ...blocking(reply.refuseStop) }),
  canAsk: false,
  borrows: [{ from: "claude", isCaller: (payload) => isDated(payload) && !isFromEditor(payload) }],
};
