import { copilot } from "../copilot/facts.ts";
import type { ClientFacts } from "../facts.ts";

export const vscode: ClientFacts = {
  rank: 70,
  // Both clients run every file in that folder, so a second file would fire each hook twice.
  hookFile: copilot.hookFile,
  switchFiles: [],
  trustStep: "Open this folder in VS Code as a trusted workspace.",
  rootVariable: null,
  login: { variables: [], paths: [] },
};
