import type { Client } from "../../config/hook-files.ts";
import type { Reply } from "./protocol.ts";

/** Keys that are undefined are left out of the JSON. */
type Dialect = (reply: Reply, eventName: string) => object;

const blocking = (reason?: string): object => (reason ? { decision: "block", reason } : {});

const withContext = (additionalContext: string | undefined, hookEventName: string): object =>
  additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : {};

function permission({ deny, ask }: Reply): object | undefined {
  if (!deny && !ask) return undefined;
  return { permissionDecision: deny ? "deny" : "ask", permissionDecisionReason: deny ?? ask };
}

const claude: Dialect = (reply, eventName) => {
  const decided = permission(reply);
  if (decided) return { hookSpecificOutput: { hookEventName: "PreToolUse", ...decided } };
  return { ...withContext(reply.context, eventName), ...blocking(reply.refuseStop), systemMessage: reply.notice };
};

const DIALECTS: Record<Client, Dialect> = {
  claude,
  codex: claude,
  gemini: ({ deny, context, refuseStop, notice }, eventName) =>
    deny
      ? { decision: "deny", reason: deny }
      : { ...withContext(context, eventName), ...blocking(refuseStop), systemMessage: notice },
  copilot: (reply) => ({ ...permission(reply), additionalContext: reply.context, ...blocking(reply.refuseStop) }),
  opencode: (reply) => reply,
  cursor: ({ deny, context, refuseStop }, eventName) => {
    if (deny) return { permission: "deny", user_message: deny, agent_message: deny };
    if (eventName === "beforeSubmitPrompt") return { continue: true };
    return { additional_context: context, followup_message: refuseStop };
  },
};

/** An allowed call gets no decision at all, so that the client's own permission rules still apply. */
export function renderReply(client: Client, eventName: string, reply: Reply): string {
  return JSON.stringify(DIALECTS[client](reply, eventName));
}
