import path from "node:path";
import type { Fields } from "../../clients/dialect.ts";
import type { TextEdit, ToolCall } from "../../gate/policy.ts";
import type { ToolUse } from "./event.ts";
import { isFields, requireText, textAt } from "./fields.ts";

const SHELL_TOOL = /^(bash|shell|run_shell_command|exec_command|shell_command|run_in_terminal)$/i;
const PATCH_TOOL = /^(apply_?)?patch$/i;
const EDIT_TOOL =
  /^(write|write_file|create|create_file|(multi|notebook)?edit|replace|str_?replace(_editor)?|(multi_)?replace_string_in_file|insert_edit_into_file|edit_notebook_file|edit_?files)$/i;
const DELETE_TOOL = /^delete(_file)?$/i;
/** Tools of MCP servers, which may well be about something other than this disk. */
const OTHER_EDIT_TOOL = /[_-](write|edit|create|replace)_(text_)?file$/i;

/** The clients' own tools that read, search, ask or plan. A subagent's calls come one by one. */
const HARMLESS_TOOL =
  /^((notebook)?read(_(file|many_files|bash))?|view|ls|list(_dir(ectory)?|_code_usages)?|glob|rg|grep|search_file_content|(grep|file|semantic|test|tool|web|google_web|code)_?search|web_?fetch|fetch_webpage|get_(errors|changed_files|terminal_output)|readlints|(write_|manage_|update_)?todos?(_?(write|read|list))?|(enter|exit)_?plan_?mode|update_plan|ask_?user(question)?|question|report_intent|(activate_)?skill|task(create|get|list|update|output|stop)?|bashoutput|(run)?(sub)?agent|(spawn|wait|close)_agent|view_image)$/i;
const WRITING_NAME = /write|edit|replace|insert|delete|move|rename|patch/i;

const PATH_KEYS = ["file_path", "filePath", "path", "notebook_path", "target_file"];
const BACKGROUND_KEYS = ["run_in_background", "is_background", "isBackground", "detach"];
const MAX_MENTIONS = 200;

/** Copilot may send the arguments as JSON text, and a patch as bare text. */
function argumentsOf(payload: Fields): Fields {
  const given = payload.tool_input ?? payload.toolArgs;
  if (typeof given !== "string") return isFields(given) ? given : {};
  return given.startsWith("{") ? (JSON.parse(given) as Fields) : { input: given };
}

function editOf(fields: Fields, file: string | undefined): TextEdit {
  const old = textAt(fields, "old_string", "oldString", "old_str", "oldText");
  const whole = textAt(fields, "content", "contents", "file_text");
  return {
    path: textAt(fields, ...PATH_KEYS) ?? file ?? requireText(fields, ...PATH_KEYS),
    old,
    text: old === undefined ? whole : textAt(fields, "new_string", "newString", "new_str", "newText"),
    everywhere: Boolean(fields.replace_all ?? fields.replaceAll ?? fields.allow_multiple),
  };
}

/** One call may hold several edits, of one file or of many. */
function editsOf(args: Fields): TextEdit[] {
  const list = [args.edits, args.replacements, args.files].find(Array.isArray) ?? [];
  const parts: Fields[] = list.map((part) => (isFields(part) ? part : { path: part }));
  return (parts.length > 0 ? parts : [args]).map((part) => editOf(part, textAt(args, ...PATH_KEYS)));
}

function callOf(tool: string, args: Fields, cwd: string): ToolCall | null {
  if (SHELL_TOOL.test(tool) || (tool === "Monitor" && args.command)) {
    const folder = textAt(args, "dir_path", "workdir", "working_directory") ?? ".";
    return { kind: "shell", command: requireText(args, "command", "cmd"), cwd: path.resolve(cwd, folder) };
  }
  if (PATCH_TOOL.test(tool)) {
    return { kind: "patch", patch: requireText(args, "command", "patchText", "input", "patch"), cwd };
  }
  if (DELETE_TOOL.test(tool)) return { kind: "delete", path: requireText(args, ...PATH_KEYS), cwd };
  const edits = EDIT_TOOL.test(tool) || (OTHER_EDIT_TOOL.test(tool) && textAt(args, ...PATH_KEYS) !== undefined);
  return edits && args.command !== "view" ? { kind: "edits", edits: editsOf(args), cwd } : null;
}

/** The texts that could be paths, at any depth. */
function namesIn(value: unknown): string[] {
  if (isFields(value)) return Object.values(value).flatMap(namesIn);
  return typeof value === "string" && /^[^\n\0]{1,1000}$/.test(value) ? [value] : [];
}

/** FNV-1a. Loading node:crypto would take longer than the ruling. */
function fingerprint(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** Reads any client's tool call. Throws if it cannot. */
export function toolOf(payload: Fields, cwd: string): ToolUse {
  const args = argumentsOf(payload);
  const name = requireText(payload, "tool_name", "toolName");
  const call = callOf(name, args, cwd);
  const isKnown = call !== null || args.command === "view" || HARMLESS_TOOL.test(name);
  const mentions = (isKnown ? [] : namesIn(args)).slice(0, MAX_MENTIONS).map((text) => path.resolve(cwd, text));
  const { description: _, ...substance } = args;
  const duration = payload.duration_ms ?? payload.duration;
  return {
    call,
    unknown: isKnown ? null : { mentions, writes: WRITING_NAME.test(name) },
    inBackground: name === "Monitor" || args.mode === "async" || BACKGROUND_KEYS.some((key) => args[key] === true),
    id: textAt(payload, "tool_use_id") ?? fingerprint(JSON.stringify(substance)),
    durationMs: typeof duration === "number" ? duration : null,
    failed: (payload.error ?? payload.failure_type) !== undefined,
    result: payload.tool_response ?? payload.toolResult ?? payload.tool_result ?? payload.tool_output,
  };
}
