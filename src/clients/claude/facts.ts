import { hookSpecificReply } from "../common/replies.ts";
import type { ClientFacts } from "../facts.ts";

export const claude: ClientFacts = {
  rank: 10,
  hookFile: ".claude/settings.json",
  switchFiles: [".claude/settings.local.json"],
  trustStep: "Start Claude Code here and accept its trust prompt for this folder.",
  rootVariable: "CLAUDE_PROJECT_DIR",
  login: {
    variables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
    paths: [".claude", ".claude.json"],
  },
  reply: hookSpecificReply,
  canAsk: true,
  borrows: [],
};
