import type { Fields } from "../dialect.ts";

// Copilot CLI and VS Code both run Claude Code's hooks, in nearly its envelope.

export function isDated(payload: Fields): boolean {
  return "timestamp" in payload && !("permission_mode" in payload || "cursor_version" in payload);
}

/** Only VS Code gives a call an id. Only the CLI gives a stop a reason, and a start its first prompt. */
export function isFromEditor(payload: Fields): boolean {
  if ("tool_name" in payload) return "tool_use_id" in payload;
  if ("stop_hook_active" in payload) return !("stop_reason" in payload);
  return "transcript_path" in payload && !("initial_prompt" in payload);
}
