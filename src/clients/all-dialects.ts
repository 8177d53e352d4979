export { claude } from "./claude/dialect.ts";
export { codex } from "./codex/dialect.ts";
export { copilot } from "./copilot/dialect.ts";
export { cursor } from "./cursor/dialect.ts";
export { gemini } from "./gemini/dialect.ts";
export { opencode } from "./opencode/dialect.ts";
export { vscode } from "./vscode/dialect.ts";
