import os from "node:os";
import path from "node:path";
import type { Client } from "../client.ts";
import { actionOf } from "../common/actions.ts";
import { nested } from "../common/registration.ts";
import type { ClientReport, Driver, Usage } from "../driver.ts";

type Stats = Record<"input_tokens" | "output_tokens" | "total_tokens" | "cached", number>;

type GeminiEvent =
  | { type: "init"; session_id: string }
  | { type: "message"; role: string; content: string }
  | { type: "tool_use"; tool_id: string; tool_name: string; parameters: Record<string, unknown> }
  | { type: "result"; error?: { message: string }; stats?: { models: Record<string, Stats> } };

interface ChatRecord {
  id: string;
  model?: string;
  tokens?: { input: number; output: number; cached: number; thoughts?: number };
}

/** Thinking is billed as output, but only the total holds it. */
function usageOf([model, { input_tokens, output_tokens, total_tokens, cached }]: [string, Stats]): Usage {
  const output = Math.max(output_tokens, total_tokens - input_tokens);
  return { model, tokens: { input: input_tokens, cacheRead: cached, cacheWrite: 0, output } };
}

function read(event: GeminiEvent): ClientReport[] {
  switch (event.type) {
    case "init":
      return [{ type: "session", id: event.session_id }];
    case "message":
      return event.role === "assistant" ? [{ type: "said", text: event.content }] : [];
    case "tool_use":
      return [{ type: "turn", id: event.tool_id, actions: [actionOf(event.tool_name, event.parameters)] }];
    case "result": {
      const total: ClientReport = { type: "total", usages: Object.entries(event.stats?.models ?? {}).map(usageOf) };
      return event.error ? [total, { type: "problem", text: event.error.message }] : [total];
    }
    default:
      return [];
  }
}

function readChat({ id, model, tokens }: ChatRecord): ClientReport[] {
  if (!tokens) return [];
  const { input, cached, output, thoughts = 0 } = tokens;
  const usage = { model, tokens: { input, cacheRead: cached, cacheWrite: 0, output: output + thoughts } };
  return [{ type: "usage", id, usage }];
}

const driver: Driver = {
  args: () => ["--output-format", "stream-json", "--approval-mode", "yolo"],
  read,
  variables: /^(GEMINI_|GOOGLE_(API_KEY|GEMINI_|GENAI_|CLOUD_))/,
  env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
  home: () => ({
    folder: path.join(process.env.GEMINI_CLI_HOME || os.homedir(), ".gemini"),
    settings: ["settings.json", "trustedFolders.json", "GEMINI.md", "commands", "extensions", "policies", "skills"],
    history: ["tmp", "history"],
  }),
  transcript: { folder: "tmp", glob: (session) => `*/chats/session-*${session.slice(0, 8)}.jsonl`, read: readChat },
  gapInCap: "its side calls are seen only at the end, and those of a model with no known price never",
};

export const gemini: Client = {
  hooks: {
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
    header: {},
  },
  driver,
};
