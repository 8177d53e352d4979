import path from "node:path";
import type { Fields, Moment } from "../../clients/dialect.ts";
import { CLIENT_FACTS, CLIENT_NAMES, type ClientName } from "../../clients/facts.ts";
import type { HookEvent } from "./event.ts";
import { isFields, textAt } from "./fields.ts";
import { toolOf } from "./tools.ts";

/** `sdk` is a prompt that was typed into an editor, or given with `-p`. */
const PERSONS_SOURCES: unknown[] = [undefined, "user", "sdk"];

function callerOf(installedFor: ClientName, payload: Fields): ClientName {
  const isBorrower = (name: ClientName): boolean =>
    CLIENT_FACTS[name].borrows.some(({ from, isCaller }) => from === installedFor && isCaller(payload));
  return CLIENT_NAMES.find(isBorrower) ?? installedFor;
}

function momentOf(installedAs: Moment, { source, status }: Fields): HookEvent["moment"] {
  if (installedAs === "start" && source === "compact") return "compacted";
  // Cursor also sends `stop` when the person interrupts.
  return installedAs === "stop" && status === "aborted" ? "end" : installedAs;
}

/** Reads any client's payload: their keys differ, and never clash. Throws if it cannot. */
export function readPayload(installedFor: ClientName, moment: Moment, input: string): HookEvent {
  const payload: unknown = JSON.parse(input);
  if (!isFields(payload)) throw new Error("the hook's input is no JSON object");
  const client = callerOf(installedFor, payload);
  const cwd = path.resolve(textAt(payload, "cwd") ?? ".");
  return {
    client,
    cwd,
    moment: momentOf(moment, payload),
    name: textAt(payload, "hook_event_name", "hookEventName") ?? "",
    session: textAt(payload, "conversation_id", "session_id", "sessionId") ?? client,
    tool: moment === "before-tool" || moment === "after-tool" ? toolOf(payload, cwd) : null,
    said: textAt(payload, "last_assistant_message", "prompt_response") ?? "",
    prompt: textAt(payload, "prompt") ?? "",
    transcript: textAt(payload, "transcript_path") ?? null,
    isPersons: PERSONS_SOURCES.includes(payload.source ?? undefined) && !payload.agent_id,
    hasBackground: Array.isArray(payload.background_tasks) ? payload.background_tasks.length > 0 : null,
  };
}
