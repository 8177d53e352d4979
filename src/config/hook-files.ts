/** The program that every installed hook runs. A hook that names it is Fairgreen's. */
export const HOOK_PROGRAM = "fairgreen-hook";

/** Names the prompt's file for an agent that `fix` runs. The session judges that agent, so its hooks do nothing. */
export const PROMPT_VARIABLE = "FAIRGREEN_PROMPT_FILE";

/** Where each client's hooks are installed, from the repository's root. */
export const HOOK_FILES = {
  claude: ".claude/settings.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/settings.json",
  copilot: ".github/hooks/fairgreen.json",
  opencode: ".opencode/plugins/fairgreen.js",
  cursor: ".cursor/hooks.json",
} as const;

export type Client = keyof typeof HOOK_FILES;

export const CLIENTS = Object.keys(HOOK_FILES) as Client[];

/** Those, and the files that can switch them off. */
export const HOOK_SETTINGS: readonly string[] = [
  ...Object.values(HOOK_FILES),
  ".claude/settings.local.json",
  ".codex/config.toml",
  ".github/copilot/settings.json",
  ".github/copilot/settings.local.json",
];
