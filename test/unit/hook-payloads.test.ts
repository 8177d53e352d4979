import { expect, test } from "vitest";
import { CLIENTS } from "../../src/clients/client.ts";
import { renderReply } from "../../src/clients/facts.ts";
import { answerIn } from "../../src/hooks/answer.ts";
import { readPayload } from "../../src/hooks/quick/payload.ts";
import { conductOf } from "../../src/hooks/quick/reach.ts";
import { blame } from "../../src/hooks/watch/activity.ts";
import { makeGate } from "./gate/make-gate.ts";

const read = (installedFor, moment, payload) => readPayload(installedFor, moment, JSON.stringify(payload));
const DATED = { timestamp: "2030-01-01T00:00:00Z", hook_event_name: "Event" };
const CALL = { tool_name: "Read", tool_input: {} };

test.each([
  ["copilot", { timestamp: 1, toolName: "view" }, "copilot"],
  ["copilot", DATED, "vscode"],
  ["claude", { ...DATED, ...CALL }, "copilot"],
  ["claude", { ...DATED, ...CALL, tool_use_id: "1" }, "vscode"],
  ["claude", { ...DATED, stop_hook_active: false, transcript_path: "t", stop_reason: "end_turn" }, "copilot"],
  ["claude", { ...DATED, stop_hook_active: false }, "vscode"],
  ["claude", { ...DATED, prompt: "Go.", transcript_path: "t" }, "vscode"],
  ["claude", { ...CALL, tool_use_id: "1", permission_mode: "default" }, "claude"],
])("a hook installed for %s takes %j to come from %s", (installedFor, payload, client) => {
  expect(read(installedFor, "prompt", payload).client).toBe(client);
});

test("VS Code is denied and refused inside hookSpecificOutput", () => {
  const inside = (reply) => JSON.parse(renderReply("vscode", "", reply)).hookSpecificOutput;
  expect(inside({ deny: "No." })).toMatchObject({ permissionDecision: "deny", permissionDecisionReason: "No." });
  expect(inside({ refuseStop: "No." })).toEqual({ hookEventName: "Stop", decision: "block", reason: "No." });
});

test.each([
  ["create_file", { filePath: "a", content: "x" }, [{ path: "a", text: "x" }]],
  ["replace_string_in_file", { filePath: "a", oldString: "x", newString: "" }, [{ path: "a", old: "x", text: "" }]],
  [
    "multi_replace_string_in_file",
    { replacements: [{ filePath: "a" }, { filePath: "b" }] },
    [{ path: "a" }, { path: "b" }],
  ],
  ["insert_edit_into_file", { filePath: "a", code: "x" }, [{ path: "a", text: undefined }]],
  ["editFiles", { files: ["a"] }, [{ path: "a" }]],
  [
    "MultiEdit",
    { file_path: "a", edits: [{ old_string: "x", new_string: "y", replace_all: true }] },
    [{ path: "a", everywhere: true }],
  ],
])("%s is read as edits", (tool_name, tool_input, edits) => {
  expect(read("claude", "before-tool", { tool_name, tool_input }).tool.call).toMatchObject({ kind: "edits", edits });
});

test.each(["cursor", "copilot", "vscode"])("%s's failed calls are checked", (client) => {
  expect(CLIENTS[client].hooks.events.postToolUseFailure).toBe("after-tool");
});

test.each([
  [{}, true],
  [{ source: "user" }, true],
  [{ source: "sdk" }, true],
  [{ source: "system" }, false],
  [{ source: "loop_wakeup" }, false],
  [{ source: "schedule_wakeup" }, false],
  [{ source: "not yet invented" }, false],
  [{ agent_id: "a1" }, false],
])("a prompt with %j is a person's: %s", (payload, expected) => {
  expect(read("claude", "prompt", payload).isPersons).toBe(expected);
});

test.each([
  ['"Approve tests."\nThen commit.', "approve"],
  ["undo tests", "undo"],
  ["approve tests only if they pass", undefined],
  ["Do not\napprove tests", undefined],
  ["undo", undefined],
])("the prompt %j answers %s", (prompt, answer) => {
  expect(answerIn(prompt)).toBe(answer);
});

/** Who is blamed for README.md changing during the call, and what the call leaves running. */
test.each([
  ["Read", { file_path: "README.md" }, "nobody", undefined],
  ["Agent", { prompt: "README.md" }, "nobody", undefined],
  ["Write", { file_path: "README.md" }, "the call", undefined],
  ["Bash", { command: "./tool > README.md" }, "the call", undefined],
  ["Bash", { command: "./tool README.md" }, "the time", undefined],
  ["mcp__ide__replace_symbol", { target: { file: "README.md" } }, "the call", undefined],
  ["mcp__ide__run_tests", { file: "README.md" }, "the time", undefined],
  ["mcp__tools__refresh", {}, "the time", undefined],
  ["Bash", { command: "./tool", run_in_background: true }, "the time", "task"],
  ["run_in_terminal", { command: "./tool", isBackground: true }, "the time", "task"],
  ["Bash", { command: "nohup ./tool &" }, "the time", "process"],
  ["Bash", { command: "./tool & wait" }, "the time", undefined],
  ["Bash", { command: "npm test &" }, "the time", undefined],
])("%s %j: %s is blamed, and it leaves %s", (tool_name, tool_input, blamed, leaves) => {
  const { root, policy } = makeGate();
  const conduct = conductOf(read("claude", "before-tool", { cwd: root, tool_name, tool_input }).tool, policy);
  const { on, isNamed } = blame([{ id: "1", from: 1, to: 3, ...conduct }], 2, `${root}/README.md`);
  expect([on === "unclear" ? "nobody" : isNamed ? "the call" : "the time", conduct.leaves]).toEqual([blamed, leaves]);
});
