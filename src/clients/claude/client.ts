import os from "node:os";
import path from "node:path";
import type { TokenUsage } from "../../base/token-usage.ts";
import type { Client } from "../client.ts";
import { actionOf } from "../common/actions.ts";
import { nested, USUAL_EVENTS } from "../common/registration.ts";
import type { ClientReport, Driver } from "../driver.ts";

type Block = { type: "text"; text: string } | { type: "tool_use"; name: string; input: Record<string, unknown> };

interface ClaudeMessage {
  id: string;
  model: string;
  content: Block[];
  usage: Partial<Record<`${"input" | "output" | "cache_read_input" | "cache_creation_input"}_tokens`, number>>;
}

type ModelUsage = Record<`${"input" | "output" | "cacheReadInput" | "cacheCreationInput"}Tokens` | "costUSD", number>;

type ClaudeEvent =
  | { type: "assistant"; message: ClaudeMessage }
  | { type: "result"; is_error: boolean; result?: string; errors?: string[]; modelUsage: Record<string, ModelUsage> };

/** The client's own error messages pose as a model of this name. */
const NO_MODEL = "<synthetic>";

/** Claude's input count leaves out what was cached. */
function tokensOf(fresh = 0, cacheRead = 0, cacheWrite = 0, output = 0): TokenUsage {
  return { input: fresh + cacheRead + cacheWrite, cacheRead, cacheWrite, output };
}

function readMessage({ id, model, content, usage }: ClaudeMessage): ClientReport[] {
  const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens, output_tokens } = usage;
  const tokens = tokensOf(input_tokens, cache_read_input_tokens, cache_creation_input_tokens, output_tokens);
  const blocks = content.flatMap((block): ClientReport[] => {
    if (block.type === "text") return [{ type: "said", text: block.text }];
    return block.type === "tool_use" ? [{ type: "turn", id, actions: [actionOf(block.name, block.input)] }] : [];
  });
  return [{ type: "usage", id, usage: { model, tokens } }, ...blocks];
}

function read(event: ClaudeEvent): ClientReport[] {
  if (event.type === "assistant") return event.message.model === NO_MODEL ? [] : readMessage(event.message);
  if (event.type !== "result") return [];
  // `usage` leaves out the request that passed the budget; `modelUsage` does not.
  const usages = Object.entries(event.modelUsage).map(([model, used]) => ({
    model,
    usd: used.costUSD,
    tokens: tokensOf(used.inputTokens, used.cacheReadInputTokens, used.cacheCreationInputTokens, used.outputTokens),
  }));
  const total: ClientReport = { type: "total", usages };
  return event.is_error ? [total, { type: "problem", text: event.result ?? event.errors?.join("\n") ?? "" }] : [total];
}

const driver: Driver = {
  args: ({ allowanceUsd, turns }) => [
    "-p",
    "--output-format",
    "stream-json",
    "--verbose",
    "--allowedTools",
    "Bash",
    "--permission-mode",
    "acceptEdits",
    "--max-budget-usd",
    String(allowanceUsd),
    "--max-turns",
    String(turns),
  ],
  read,
  variables: /^(ANTHROPIC|CLAUDE|DISABLE)_/,
  env: { DISABLE_AUTOUPDATER: "1" },
  home: () => ({
    folder: process.env.CLAUDE_CONFIG_DIR || path.join(os.homedir(), ".claude"),
    settings: ["settings.json", "CLAUDE.md", "agents", "commands", "hooks", "local", "plugins", "rules", "skills"],
    history: ["projects", "file-history", "shell-snapshots"],
    alsoReads: [path.join(os.homedir(), ".claude.json")],
  }),
  keepsAllowance: true,
  gapInCap: null,
};

export const claude: Client = {
  hooks: {
    events: { ...USUAL_EVENTS, PostToolUseFailure: "after-tool" },
    entry: (command, timeout, moment) =>
      nested({ command, timeout, ...(moment === "before-tool" && { onFailure: "block" }) }),
    header: {},
  },
  driver,
};
