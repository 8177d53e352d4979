import os from "node:os";
import path from "node:path";
import type { Client } from "../client.ts";
import { actionOf } from "../common/actions.ts";
import type { ClientReport, Driver } from "../driver.ts";
import { OPENCODE_PLUGIN } from "./plugin.ts";

interface OpenCodeStep {
  id: string;
  cost: number;
  tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

type OpenCodeEvent =
  | { type: "text"; part: { text: string } }
  | { type: "tool_use"; part: { messageID: string; tool: string; state: { input: Record<string, unknown> } } }
  | { type: "step_finish"; part: OpenCodeStep }
  | { type: "error"; error: { name: string; data?: { message?: string } } };

function readStep({ id, cost, tokens: { input, output, reasoning, cache } }: OpenCodeStep): ClientReport {
  const tokens = {
    input: input + cache.read + cache.write,
    output: output + reasoning,
    cacheRead: cache.read,
    cacheWrite: cache.write,
  };
  // It also says 0 for a model whose price it does not know.
  return { type: "usage", id, usage: { tokens, usd: cost || undefined } };
}

function read(event: OpenCodeEvent): ClientReport[] {
  switch (event.type) {
    case "text":
      return [{ type: "said", text: event.part.text }];
    case "tool_use":
      return [{ type: "turn", id: event.part.messageID, actions: [actionOf(event.part.tool, event.part.state.input)] }];
    case "step_finish":
      return [readStep(event.part)];
    case "error":
      return [{ type: "problem", text: event.error.data?.message ?? event.error.name }];
    default:
      return [];
  }
}

const driver: Driver = {
  args: () => ["run", "--format", "json"],
  read,
  variables: /^(OPENCODE_|XDG_(CONFIG|DATA)_HOME$)/,
  env: { OPENCODE_DISABLE_AUTOUPDATE: "1" },
  home: () => ({
    folder: path.join(process.env.XDG_DATA_HOME || path.join(os.homedir(), ".local/share"), "opencode"),
    settings: [],
    history: ["snapshot", "tool-output"],
  }),
  gapInCap: "the calls of its subagents are not seen, nor those of a model with no known price",
};

export const opencode: Client = { hooks: { plugin: OPENCODE_PLUGIN }, driver };
