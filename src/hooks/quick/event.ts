import type { Moment } from "../../clients/dialect.ts";
import type { ClientName } from "../../clients/facts.ts";
import type { ToolCall } from "../../gate/policy.ts";

export interface ToolUse {
  /** The same before and after the call. */
  id: string;
  /** Null for a tool that is not known to change files. */
  call: ToolCall | null;
  /** For a tool that we do not know: its arguments read as absolute paths, and whether its name says that it writes. */
  unknown: { mentions: string[]; writes: boolean } | null;
  /** The client goes on while it runs. */
  inBackground: boolean;
  /** How long the tool itself ran, without any wait for permission; null where the client does not tell. */
  durationMs: number | null;
  failed: boolean;
  /** What the tool answered, in the client's own shape. */
  result: unknown;
}

/** One call of a hook, in no client's dialect. */
export interface HookEvent {
  /** Who is calling. Copilot and Cursor also run the hooks that were installed for Claude Code. */
  client: ClientName;
  /** A reply to `compact` is lost in the compaction. One to `compacted` is not. */
  moment: Moment | "compacted";
  /** The client's own name for the event. */
  name: string;
  session: string;
  cwd: string;
  tool: ToolUse | null;
  prompt: string;
  /** At a stop: the agent's closing words, where the client passes them on. */
  said: string;
  /** The client's own record of the session. */
  transcript: string | null;
  /** False for a prompt that a notification, a loop, a schedule or another agent sent. */
  isPersons: boolean;
  /** At a stop: whether work goes on in the background. Null where the client does not tell. */
  hasBackground: boolean | null;
}
