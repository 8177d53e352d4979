#!/usr/bin/env node
// Runs twice for every tool call of an agent, so it loads as little as it can.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf } from "../../../base/refusal.ts";
import { readPayload } from "../../../clients/hooks/payload.ts";
import { MOMENTS, type Moment, type Reply } from "../../../clients/hooks/protocol.ts";
import { renderReply } from "../../../clients/hooks/replies.ts";
import { CLIENTS, type Client, HOOK_FILES, HOOK_PROGRAM } from "../../../config/hook-files.ts";
import { findPlace } from "../place.ts";
import { answerQuickly, type Firing } from "../quick-path.ts";

/** Every client takes this exit code, before a tool call, as a denial. */
const DENIED = 2;

async function answerSlowly(firing: Firing): Promise<Reply> {
  const slowPath: typeof import("../slow-path.ts") = await import(
    pathToFileURL(path.join(__dirname, "../hooks.js")).href
  );
  return slowPath.answer(firing);
}

function failure(moment: Moment, error: unknown): Reply {
  const cause = messageOf(error);
  if (moment !== "before-tool") return { notice: `Fairgreen could not check the agent's work: ${cause}` };
  return { deny: `Fairgreen denied this (rule unreadable). It could not rule on the call; tell the person: ${cause}` };
}

async function respond(installedFor: Client, moment: Moment): Promise<string> {
  const at = Date.now() - process.uptime() * 1000;
  let caller = { client: installedFor, name: "" };
  try {
    const event = readPayload(installedFor, moment, fs.readFileSync(0, "utf8"));
    caller = event;
    const place = findPlace(installedFor, event.cwd);
    if (!place) return "{}";
    const hasOwnHooks = event.client !== installedFor && fs.existsSync(path.join(place.root, HOOK_FILES[event.client]));
    if (hasOwnHooks) return "{}";
    const firing = { place, event, at };
    return renderReply(event.client, event.name, answerQuickly(firing) ?? (await answerSlowly(firing)));
  } catch (error) {
    return renderReply(caller.client, caller.name, failure(moment, error));
  }
}

const client = CLIENTS.find((name) => name === process.argv[2]);
const moment = MOMENTS.find((name) => name === process.argv[3]);
if (client && moment) {
  // Stands unless a reply is written, so that a crash denies.
  process.exitCode = moment === "before-tool" ? DENIED : 1;
  process.on("uncaughtException", (error) => {
    fs.writeSync(2, `Fairgreen's hook crashed: ${messageOf(error)}\n`);
    process.exit();
  });
  respond(client, moment).then((reply) => {
    fs.writeFileSync(1, reply);
    process.exit(0);
  });
} else {
  fs.writeSync(2, `${HOOK_PROGRAM} is run by an agent's hooks. See \`fairgreen hooks --help\`.\n`);
  process.exitCode = DENIED;
}
