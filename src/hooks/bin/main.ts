// Runs twice for every tool call of an agent, so it loads as little as it can.

import fs from "node:fs";
import path from "node:path";
import { messageOf } from "../../base/refusal.ts";
import { MOMENTS, type Moment, type Reply } from "../../clients/dialect.ts";
import {
  CLIENT_FACTS,
  CLIENT_NAMES,
  type ClientName,
  HOOK_PROGRAM,
  PROMPT_VARIABLE,
  renderReply,
} from "../../clients/facts.ts";
import type { HookEvent } from "../quick/event.ts";
import { readPayload } from "../quick/payload.ts";
import { findPlace, type HookPlace } from "../quick/place.ts";
import { answerQuickly, type HookFiring, withdrawCall } from "../quick/quick-path.ts";
import { placesOf, worktreesBeside } from "../quick/worktrees.ts";

const USAGE_ERROR = 2;

type LoadSlowPath = () => Promise<typeof import("../slow-path.ts")>;

function failure(moment: Moment, error: unknown): Reply {
  const cause = messageOf(error);
  if (moment !== "before-tool") return { notice: `Fairgreen could not check the agent's work: ${cause}` };
  return { deny: `Fairgreen denied this (rule unreadable). It could not rule on the call; tell the person: ${cause}` };
}

/** Each worktree that the event concerns answers for itself. */
async function answerEverywhere(
  own: HookPlace,
  event: HookEvent,
  at: number,
  loadSlowPath: LoadSlowPath,
): Promise<Reply> {
  const all = [own, ...worktreesBeside(own)];
  const merged: Reply = {};
  const answered: HookFiring[] = [];
  for (const place of placesOf(own, all.slice(1), event)) {
    const firing = { place, event, at, others: all.filter((other) => other !== place) };
    const reply = answerQuickly(firing) ?? (await (await loadSlowPath()).answer(firing));
    for (const key of ["deny", "context", "refuseStop", "notice"] as const) {
      if (!reply[key]) continue;
      const parts =
        place === own ? [reply[key], merged[key]] : [merged[key], `In the worktree ${place.root}:\n${reply[key]}`];
      merged[key] = parts.filter(Boolean).join("\n\n");
    }
    if (reply.deny) break;
    answered.push(firing);
  }
  if (merged.deny) answered.forEach(withdrawCall);
  return merged;
}

async function respond(installedFor: ClientName, moment: Moment, loadSlowPath: LoadSlowPath): Promise<string> {
  const at = Date.now() - process.uptime() * 1000;
  let caller = { client: installedFor, name: "" };
  try {
    const event = readPayload(installedFor, moment, fs.readFileSync(0, "utf8"));
    caller = event;
    const place = findPlace(installedFor, event.cwd);
    if (!place || process.env[PROMPT_VARIABLE]) return "{}";
    const { hookFile } = CLIENT_FACTS[event.client];
    const hasOwnHooks =
      hookFile !== CLIENT_FACTS[installedFor].hookFile && fs.existsSync(path.join(place.root, hookFile));
    if (hasOwnHooks) return "{}";
    return renderReply(event.client, event.name, await answerEverywhere(place, event, at, loadSlowPath));
  } catch (error) {
    return renderReply(caller.client, caller.name, failure(moment, error));
  }
}

/** Answers the event named on the command line, and returns the exit code. */
export async function main(loadSlowPath: LoadSlowPath): Promise<number> {
  const client = CLIENT_NAMES.find((name) => name === process.argv[2]);
  const moment = MOMENTS.find((name) => name === process.argv[3]);
  if (!client || !moment) {
    fs.writeSync(2, `${HOOK_PROGRAM} is run by an agent's hooks. See \`fairgreen hooks --help\`.\n`);
    return USAGE_ERROR;
  }
  fs.writeFileSync(1, await respond(client, moment, loadSlowPath));
  return 0;
}
