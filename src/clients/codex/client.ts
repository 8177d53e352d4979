import os from "node:os";
import path from "node:path";
import type { Client } from "../client.ts";
import { inPosixShell, nested, USUAL_EVENTS } from "../common/registration.ts";
import type { ClientReport, Driver, Usage } from "../driver.ts";

interface Tokens {
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
}

type CodexItem = { id: string } & (
  | { type: "agent_message"; text: string }
  | { type: "command_execution"; command: string }
  | { type: "file_change"; changes: { path: string }[] }
  | { type: "mcp_tool_call" | "web_search" | "reasoning" | "error" }
);

type CodexEvent =
  | { type: "thread.started"; thread_id: string }
  | { type: "item.started" | "item.completed"; item: CodexItem }
  | { type: "turn.completed"; usage: Tokens }
  | { type: "turn.failed"; error: { message: string } };

interface RolloutRecord {
  type: string;
  payload: { model?: string; info?: { total_token_usage: Tokens; last_token_usage: Tokens } };
}

function usageOf({ input_tokens, cached_input_tokens, output_tokens }: Tokens): Usage {
  return { tokens: { input: input_tokens, cacheRead: cached_input_tokens, cacheWrite: 0, output: output_tokens } };
}

function readItem(item: CodexItem): ClientReport[] {
  const { id } = item;
  switch (item.type) {
    case "agent_message":
      return [{ type: "said", text: item.text }];
    case "command_execution":
      return [{ type: "turn", id, actions: [{ tool: "shell", command: item.command }] }];
    case "file_change":
      return [{ type: "turn", id, actions: item.changes.map((change) => ({ tool: "patch", writes: change.path })) }];
    case "mcp_tool_call":
    case "web_search":
      return [{ type: "turn", id, actions: [{ tool: item.type }] }];
    default:
      return [];
  }
}

function read(event: CodexEvent): ClientReport[] {
  switch (event.type) {
    case "thread.started":
      return [{ type: "session", id: event.thread_id }];
    case "item.started":
    case "item.completed":
      return readItem(event.item);
    case "turn.completed":
      return [{ type: "total", usages: [usageOf(event.usage)] }];
    case "turn.failed":
      return [{ type: "problem", text: event.error.message }];
    default:
      return [];
  }
}

function readRollout({ type, payload: { model, info } }: RolloutRecord): ClientReport[] {
  if (type === "turn_context" && model) return [{ type: "model", name: model }];
  if (!info) return [];
  // A count is repeated whenever the rate limits change.
  return [{ type: "usage", id: String(info.total_token_usage.input_tokens), usage: usageOf(info.last_token_usage) }];
}

const driver: Driver = {
  // Its own sandbox may be unable to start inside ours.
  args: ({ sandboxed }) => [
    "exec",
    "--json",
    "--skip-git-repo-check",
    "--sandbox",
    sandboxed ? "danger-full-access" : "workspace-write",
  ],
  read,
  variables: /^(CODEX|OPENAI)_/,
  home: () => ({
    folder: process.env.CODEX_HOME || path.join(os.homedir(), ".codex"),
    settings: ["config.toml", "hooks.json", "AGENTS.md", "prompts", "rules", "skills"],
    history: ["sessions", "archived_sessions"],
  }),
  transcript: { folder: "sessions", glob: (session) => `*/*/*/rollout-*${session}.jsonl`, read: readRollout },
  gapInCap: "the calls of its subagents are not seen, nor those of a model with no known price",
};

export const codex: Client = {
  hooks: {
    events: USUAL_EVENTS,
    entry: (script, timeout) => nested({ command: inPosixShell(script), timeout }),
    header: {},
  },
  driver,
};
