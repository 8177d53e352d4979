import type { Reply } from "../dialect.ts";

export const blocking = (reason?: string): object => (reason ? { decision: "block", reason } : {});

export const withContext = (additionalContext: string | undefined, hookEventName: string): object =>
  additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : {};

export function permission({ deny }: Reply): object | undefined {
  return deny ? { permissionDecision: "deny", permissionDecisionReason: deny } : undefined;
}

/** The answers of Claude Code, which others have taken over. */
export function hookSpecificReply(reply: Reply, eventName: string): object {
  const decided = permission(reply);
  if (decided) return { hookSpecificOutput: { hookEventName: "PreToolUse", ...decided } };
  return { ...withContext(reply.context, eventName), ...blocking(reply.refuseStop), systemMessage: reply.notice };
}
