import fs from "node:fs";
import { canAccess } from "../../base/files.ts";
import type { Reply } from "../../clients/dialect.ts";
import { CODE } from "../../contract/naming.ts";
import { ruleOn } from "../../gate/gate.ts";
import type { GatePolicy, Ruling } from "../../gate/policy.ts";
import { eventsOf, logEvent, readLines, type TurnEvent, turnFile } from "../../repo/turn-log.ts";
import { endBackground } from "../watch/background.ts";
import { dateCutOffCalls } from "./cut-off.ts";
import type { HookEvent, ToolUse } from "./event.ts";
import { reminder, reminderIfDue } from "./pins.ts";
import type { HookPlace } from "./place.ts";
import { isUntouched, type Prepared, preparedFile, readCached, readPrepared } from "./prepared.ts";
import { conductOf } from "./reach.ts";

/** One run of a hook. */
export interface HookFiring {
  place: HookPlace;
  /** The repository's other worktrees. */
  others: HookPlace[];
  event: HookEvent;
  /** When this process started. The tool ran wholly after it, or wholly before it. */
  at: number;
}

const MAX_SUBJECT_LENGTH = 300;

const isWritable = (file: string): boolean => canAccess(file, fs.constants.W_OK);

export const logOf = ({ place, event }: HookFiring): string => turnFile(place.folder, event.session);

export function ruleOnTool({ event, others }: HookFiring, policy: GatePolicy): Ruling {
  const call = event.tool?.call;
  return call ? ruleOn(call, { ...policy, elsewhere: others.map(({ root }) => root) }) : { allowed: true };
}

/** Logs the call, or its denial. */
export function answerRuling(firing: HookFiring, tool: ToolUse, policy: GatePolicy, ruling: Ruling): Reply {
  const { at } = firing;
  if (ruling.allowed) {
    logEvent(logOf(firing), { type: "call", at, id: tool.id, ...conductOf(tool, policy), clientPid: process.ppid });
    return {};
  }
  const subject = (tool.call?.kind === "shell" ? tool.call.command : (ruling.path ?? "")).slice(0, MAX_SUBJECT_LENGTH);
  logEvent(logOf(firing), { type: "denied", at, rule: ruling.rule, subject });
  return { deny: ruling.reason };
}

/** For a call that was allowed here, and then denied in another worktree. */
export function withdrawCall(firing: HookFiring): void {
  const { at, event } = firing;
  if (event.tool && isWritable(logOf(firing)))
    logEvent(logOf(firing), { type: "returned", at, id: event.tool.id, durationMs: 0 });
}

/** The code files that an edit tool wrote, absolute. */
export function editedCode({ id, call, failed }: ToolUse, events: readonly TurnEvent[]): string[] {
  const reach = eventsOf(events, "call").findLast((logged) => logged.id === id)?.reach;
  const isEdit = call !== null && call.kind !== "shell" && !failed;
  return isEdit && Array.isArray(reach) ? reach.filter((file) => CODE.test(file)) : [];
}

export function mayHoldReceipt({ call }: ToolUse): boolean {
  return call?.kind === "shell" && /give-up|fairgreen.*\srequest\s/s.test(call.command);
}

/** These denials may not hold once git, or the text that the call writes, has been looked at. */
function needsSecondLook(rule: string, { takesRequests = false }: GatePolicy): boolean {
  return rule === "remove-work" || rule === "discard-changes" || (rule === "frozen-file" && takesRequests);
}

function beforeTool(firing: HookFiring, tool: ToolUse, { policy }: Prepared): Reply | null {
  const ruling = ruleOnTool(firing, policy);
  return !ruling.allowed && needsSecondLook(ruling.rule, policy) ? null : answerRuling(firing, tool, policy, ruling);
}

function afterTool(firing: HookFiring, tool: ToolUse, prepared: Prepared): Reply | null {
  const { id, durationMs } = tool;
  const events = readLines<TurnEvent>(logOf(firing));
  const hasMoreToDo =
    prepared.hasNews ||
    (prepared.hasDoubts && (tool.unknown !== null || tool.call?.kind === "shell")) ||
    prepared.awaitedCalls.includes(id) ||
    mayHoldReceipt(tool) ||
    (prepared.testsAfterEdit && editedCode(tool, events).length > 0);
  if (hasMoreToDo || !isUntouched(firing.place, prepared)) return null;
  const returned: TurnEvent = { type: "returned", at: Date.now(), id, durationMs };
  logEvent(logOf(firing), returned);
  return { context: reminderIfDue(logOf(firing), [...events, returned], prepared) };
}

function onCompaction(firing: HookFiring): Reply {
  const log = logOf(firing);
  const canReply = firing.event.moment === "compacted";
  if (isWritable(log)) logEvent(log, { type: canReply ? "pinned" : "compacted", at: Date.now() });
  const pins = readCached<Prepared>(preparedFile(firing.place.folder))?.pins ?? [];
  return canReply ? { context: reminder(pins) } : {};
}

/** The log stays, under another name, for the next prompt to learn what the agent did. */
function onEnd(firing: HookFiring): Reply {
  const log = logOf(firing);
  endBackground(firing.place.folder, firing.event.session);
  if (!isWritable(log)) return {};
  dateCutOffCalls(log, firing.event.transcript);
  fs.renameSync(log, `${log}.${Date.now()}.ended`);
  return {};
}

/** Answers the usual tool call from prepared files, without git or the config. Null leaves it to the slow path. */
export function answerQuickly(firing: HookFiring): Reply | null {
  const { tool, moment } = firing.event;
  if (moment === "end") return onEnd(firing);
  if (moment === "compact" || moment === "compacted") return onCompaction(firing);
  const prepared = tool && isWritable(logOf(firing)) && readPrepared(firing.place);
  if (!prepared) return null;
  return moment === "before-tool" ? beforeTool(firing, tool, prepared) : afterTool(firing, tool, prepared);
}
