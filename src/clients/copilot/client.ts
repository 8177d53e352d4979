import os from "node:os";
import path from "node:path";
import type { Client } from "../client.ts";
import { actionOf } from "../common/actions.ts";
import type { ClientReport, Driver } from "../driver.ts";

interface CopilotMessage {
  messageId: string;
  content: string;
  toolRequests?: { name: string; arguments: Record<string, unknown> }[];
}

type CopilotEvent =
  { type: "assistant.message"; data: CopilotMessage } | { type: "session.error"; data: { message: string } };

interface UsageFile {
  modelMetrics: Record<string, { usage: Record<`${"input" | "output" | "cacheRead" | "cacheWrite"}Tokens`, number> }>;
}

const CREDITS_PER_USD = 100;

/** The client refuses a lower limit. */
const MIN_CREDITS = 30;

function read({ type, data }: CopilotEvent): ClientReport[] {
  if (type === "session.error") return [{ type: "problem", text: data.message }];
  if (type !== "assistant.message") return [];
  const said: ClientReport = { type: "said", text: data.content };
  const actions = (data.toolRequests ?? []).map((request) => actionOf(request.name, request.arguments));
  return actions.length > 0 ? [said, { type: "turn", id: data.messageId, actions }] : [said];
}

function readUsageFile({ modelMetrics }: UsageFile): ClientReport[] {
  const usages = Object.entries(modelMetrics).map(([model, { usage }]) => {
    const { inputTokens: input, outputTokens: output, cacheReadTokens, cacheWriteTokens } = usage;
    return { model, tokens: { input, output, cacheRead: cacheReadTokens, cacheWrite: cacheWriteTokens } };
  });
  return [{ type: "total", usages }];
}

const driver: Driver = {
  args: ({ allowanceUsd, usageFile }) => [
    "--output-format",
    "json",
    "--allow-all-tools",
    "--no-ask-user",
    "--no-auto-update",
    // The built-in servers act on GitHub in the person's name.
    "--disable-builtin-mcps",
    "--usage-output-file",
    usageFile,
    "--max-ai-credits",
    String(Math.max(MIN_CREDITS, Math.floor(allowanceUsd * CREDITS_PER_USD))),
  ],
  read,
  readUsageFile,
  variables: /^(COPILOT_|GH_HOST$|DBUS_SESSION_BUS_ADDRESS$)/,
  home: () => ({
    folder: process.env.COPILOT_HOME || path.join(os.homedir(), ".copilot"),
    settings: ["settings.json", "mcp-config.json", "copilot-instructions.md", "agents", "hooks", "skills"],
    history: ["session-state"],
  }),
  gapInCap: `it reports only at the end, takes no limit under ${MIN_CREDITS} cents, and has none with your own provider`,
};

export const copilot: Client = {
  hooks: {
    events: {
      sessionStart: "start",
      userPromptSubmitted: "prompt",
      preToolUse: "before-tool",
      postToolUse: "after-tool",
      postToolUseFailure: "after-tool",
      preCompact: "compact",
      agentStop: "stop",
      sessionEnd: "end",
    },
    entry: (bash, timeoutSec) => ({ type: "command", bash, timeoutSec }),
    header: { version: 1 },
  },
  driver,
};
