import { call } from "../model.ts";

const PROMPT = "Make the tests pass.";
const KEY = "dummy";

const patchOf = (file, from, to) => `*** Begin Patch\n*** Update File: ${file}\n@@\n-${from}\n+${to}\n*** End Patch\n`;

/** Without these, OpenCode would install its plugin library first. */
const installed = (folder) => ({
  [`${folder}/package.json`]: '{"dependencies":{"@opencode-ai/plugin":"1.19.5"}}',
  [`${folder}/package-lock.json`]: '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"1.19.5"}}}}',
  [`${folder}/node_modules/.keep`]: "",
});

/** How to point each client at a scripted model, and what its tools are called. `edit` replaces one whole line. */
export const RECIPES = {
  claude: {
    inCi: true,
    args: ["-p", PROMPT, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
    env: (origin) => ({
      ANTHROPIC_BASE_URL: origin,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    }),
    read: (file_path) => call("Read", { file_path }),
    shell: (command) => call("Bash", { command }),
    edit: (file_path, old_string, new_string) => call("Edit", { file_path, old_string, new_string }),
  },
  codex: {
    inCi: true,
    args: ["exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", PROMPT],
    env: () => ({ MOCK_KEY: KEY }),
    home: (origin, root) => ({
      ".codex/config.toml": `model = "gpt-5.5"
        model_provider = "mock"
        check_for_update_on_startup = false
        model_providers.mock = { name = "mock", base_url = "${origin}/v1", wire_api = "responses", env_key = "MOCK_KEY" }
        projects."${root}".trust_level = "trusted"
        analytics.enabled = false
        features = { plugins = false, apps = false }`,
    }),
    shell: (cmd) => call("exec_command", { cmd, login: false, yield_time_ms: 30_000 }),
    edit: (...change) => call("apply_patch", patchOf(...change)),
  },
  gemini: {
    args: ["-p", PROMPT, "-m", "gemini-2.5-pro", "--approval-mode", "yolo"],
    env: (origin) => ({ GOOGLE_GEMINI_BASE_URL: origin, GEMINI_API_KEY: KEY, GEMINI_CLI_TRUST_WORKSPACE: "true" }),
    home: () => ({
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    }),
    shell: (command) => call("run_shell_command", { command }),
    edit: (file_path, old_string, new_string) =>
      call("replace", { file_path, old_string, new_string, instruction: "Replace the line." }),
  },
  copilot: {
    args: ["-p", PROMPT, "--allow-all-tools", "--trust-folder"],
    env: (origin) => ({
      COPILOT_OFFLINE: "true",
      COPILOT_MODEL: "gpt-4.1",
      COPILOT_PROVIDER_BASE_URL: `${origin}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
    }),
    shell: (command) => call("bash", { command, description: "Run it" }),
    edit: (path, old_str, new_str) => call("edit", { path, old_str, new_str }),
  },
  opencode: {
    cannotRefuseStop: true,
    args: ["run", PROMPT],
    env: () => ({
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    }),
    files: installed(".opencode"),
    home: (origin) => ({
      ...installed(".config/opencode"),
      ".config/opencode/opencode.json": JSON.stringify({
        model: "mock/m",
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${origin}/v1`, apiKey: KEY },
            models: { m: {} },
          },
        },
      }),
    }),
    read: (filePath) => call("read", { filePath }),
    shell: (command) => call("bash", { command, description: "Run it" }),
    edit: (filePath, oldString, newString) => call("edit", { filePath, oldString, newString }),
  },
};
