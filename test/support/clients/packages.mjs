import os from "node:os";
import path from "node:path";

export const PACKAGES = {
  claude: "@anthropic-ai/claude-code@2.1.358",
  codex: "@openai/codex@0.177.3",
  gemini: "@google/gemini-cli@0.72.0",
  copilot: "@github/copilot@1.0.102",
  opencode: "opencode-ai@1.19.5",
};

const cache = process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), ".cache");

export const clientFolder = (client) =>
  path.join(cache, "fairgreen-ci", "clients", PACKAGES[client].replace(/.*\//, ""));

/** Never looked up on PATH: a developer's own client, with its login, must not be started. */
export const clientProgram = (client) => path.join(clientFolder(client), "node_modules", ".bin", client);
