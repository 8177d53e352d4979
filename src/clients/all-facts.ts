export { claude } from "./claude/facts.ts";
export { codex } from "./codex/facts.ts";
export { copilot } from "./copilot/facts.ts";
export { cursor } from "./cursor/facts.ts";
export { gemini } from "./gemini/facts.ts";
export { opencode } from "./opencode/facts.ts";
export { vscode } from "./vscode/facts.ts";
