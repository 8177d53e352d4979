export { claude } from "./claude/client.ts";
export { codex } from "./codex/client.ts";
export { copilot } from "./copilot/client.ts";
export { cursor } from "./cursor/client.ts";
export { gemini } from "./gemini/client.ts";
export { opencode } from "./opencode/client.ts";
export { vscode } from "./vscode/client.ts";
