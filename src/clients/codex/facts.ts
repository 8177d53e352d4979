import { hookSpecificReply } from "../common/replies.ts";
import type { ClientFacts } from "../facts.ts";

export const codex: ClientFacts = {
  rank: 20,
  hookFile: ".codex/hooks.json",
  switchFiles: [".codex/config.toml"],
  trustStep: "Start Codex here, trust the project, and approve Fairgreen's hooks in /hooks.",
  rootVariable: null,
  login: { variables: ["OPENAI_API_KEY", "CODEX_API_KEY"], paths: [".codex"] },
  reply: hookSpecificReply,
  canAsk: true,
  borrows: [],
};
