import type { Client } from "../client.ts";
import { inPosixShell } from "../common/registration.ts";

export const cursor: Client = {
  hooks: {
    events: {
      sessionStart: "start",
      beforeSubmitPrompt: "prompt",
      preToolUse: "before-tool",
      postToolUse: "after-tool",
      postToolUseFailure: "after-tool",
      preCompact: "compact",
      stop: "stop",
    },
    entry: (script, timeout, moment) => ({
      command: inPosixShell(script),
      timeout,
      ...(moment === "before-tool" && { failClosed: true }),
      ...(moment === "stop" && { loop_limit: null }),
    }),
    header: { version: 1 },
  },
  driver: null,
};
