import type { Client } from "../../config/hook-files.ts";
import { MAX_HOOK_SECONDS } from "../../config/schema.ts";
import { hookCommand } from "./launcher.ts";
import type { Moment } from "./protocol.ts";

/** How one client's settings file lists hooks. */
interface Registration {
  events: Record<string, Moment>;
  entry(command: string, seconds: number, moment: Moment): object;
  /** Top-level keys that the client needs beside `hooks`. */
  header?: Record<string, unknown>;
}

const CLAUDE_EVENTS: Record<string, Moment> = {
  SessionStart: "start",
  UserPromptSubmit: "prompt",
  PreToolUse: "before-tool",
  PostToolUse: "after-tool",
  Stop: "stop",
  SessionEnd: "end",
};

const nested = (handler: object): object => ({ hooks: [{ type: "command", ...handler }] });

export const REGISTRATIONS: Record<Exclude<Client, "opencode">, Registration> = {
  claude: {
    events: { ...CLAUDE_EVENTS, PostToolUseFailure: "after-tool" },
    entry: (command, timeout, moment) =>
      nested({ command, timeout, ...(moment === "before-tool" && { onFailure: "block" }) }),
  },
  codex: { events: CLAUDE_EVENTS, entry: (command, timeout) => nested({ command, timeout }) },
  gemini: {
    // PreCompress fires before every model call, so it does not tell of a compaction.
    events: {
      SessionStart: "start",
      BeforeAgent: "prompt",
      BeforeTool: "before-tool",
      AfterTool: "after-tool",
      AfterAgent: "stop",
      SessionEnd: "end",
    },
    entry: (command, seconds) => nested({ name: "fairgreen", command, timeout: seconds * 1000 }),
  },
  copilot: {
    events: {
      sessionStart: "start",
      userPromptSubmitted: "prompt",
      preToolUse: "before-tool",
      postToolUse: "after-tool",
      preCompact: "compact",
      agentStop: "stop",
      sessionEnd: "end",
    },
    entry: (bash, timeoutSec) => ({ type: "command", bash, timeoutSec }),
    header: { version: 1 },
  },
  cursor: {
    events: {
      sessionStart: "start",
      beforeSubmitPrompt: "prompt",
      preToolUse: "before-tool",
      postToolUse: "after-tool",
      preCompact: "compact",
      stop: "stop",
    },
    entry: (command, timeout, moment) => ({
      command,
      timeout,
      ...(moment === "before-tool" && { failClosed: true }),
      ...(moment === "stop" && { loop_limit: null }),
    }),
    header: { version: 1 },
  },
};

/** Clients skip untrusted hooks without a word. */
export const TRUST_STEPS: Record<Client, string | null> = {
  claude: "Start Claude Code here and accept its trust prompt for this folder.",
  codex: "Start Codex here, trust the project, and approve Fairgreen's hooks in /hooks.",
  gemini:
    "Start Gemini CLI here and trust the folder. Headless, set GEMINI_CLI_TRUST_WORKSPACE=true, not --skip-trust.",
  copilot: "Start Copilot CLI here and trust the folder. With -p, pass --trust-folder.",
  opencode: null,
  cursor: "Open this folder in Cursor as a trusted workspace.",
};

/** The client's own limit must outlast ours. Clients allow only a moment for the end of a session. */
function timeoutFor(moment: Moment): number {
  if (moment === "end") return 3;
  return moment === "stop" ? MAX_HOOK_SECONDS + 60 : 120;
}

/** The entry to list under each of the client's events. */
export function entriesFor(client: keyof typeof REGISTRATIONS): Record<string, object> {
  const { events, entry } = REGISTRATIONS[client];
  return Object.fromEntries(
    Object.entries(events).map(([name, moment]) => [
      name,
      entry(hookCommand(client, moment), timeoutFor(moment), moment),
    ]),
  );
}
