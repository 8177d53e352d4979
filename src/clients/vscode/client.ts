import type { Client } from "../client.ts";
import { copilot } from "../copilot/client.ts";

/** VS Code's own agent. It reads Copilot CLI's settings, and passes over the events that it lacks. */
export const vscode: Client = { hooks: copilot.hooks, driver: null };
