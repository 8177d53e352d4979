import fs from "node:fs";
import path from "node:path";
import { namesIn, writeJson } from "../../base/files.ts";
import { turnFile } from "../../repo/turn-log.ts";
import { readCached } from "../quick/prepared.ts";
import type { Span } from "./activity.ts";

/** What a session left running when its turn ended. A test that changes meanwhile is not taken for the person's. */
interface BackgroundWork {
  from: number;
  /** When the session ended, and its tasks with it. */
  to?: number;
  /** The client says that it still runs. Other work is reckoned with until the person's next prompt. */
  isListed: boolean;
  clientPid?: number;
}

const folderOf = (hooks: string): string => path.join(hooks, "background");
const fileOf = (hooks: string, session: string): string =>
  path.join(folderOf(hooks), path.basename(turnFile(hooks, session)));
const filesIn = (hooks: string): string[] => namesIn(folderOf(hooks)).map((name) => path.join(folderOf(hooks), name));

/** At a stop. `spans` are the turn's calls. */
export function noteBackground(hooks: string, session: string, spans: Span[], hasTasks: boolean | null): void {
  const file = fileOf(hooks, session);
  const earlier = readCached<BackgroundWork>(file);
  const left = spans.some(({ leaves }) => leaves === "process" || (leaves === "task" && hasTasks === null));
  const clientPid = spans.at(-1)?.clientPid ?? earlier?.clientPid;
  const work: BackgroundWork = { from: earlier?.from ?? Date.now(), isListed: hasTasks === true, clientPid };
  if (hasTasks || left || earlier?.isListed === false) writeJson(file, work);
  else fs.rmSync(file, { force: true });
}

export function endBackground(hooks: string, session: string): void {
  const work = readCached<BackgroundWork>(fileOf(hooks, session));
  if (work?.isListed) writeJson(fileOf(hooks, session), { ...work, to: Date.now() });
}

/** Once a person has taken over. A client that crashed never says that its tasks have ended. */
export function forgetBackground(hooks: string, isNewSession: boolean): void {
  for (const file of filesIn(hooks)) {
    const work = readCached<BackgroundWork>(file);
    if (isNewSession || !work?.isListed || work.to) fs.rmSync(file, { force: true });
  }
}

/** The time in which work could run beside the calls, up to `now`. */
export function backgroundSpans(hooks: string, calls: Span[], now: number): Span[] {
  const started = calls.filter(({ leaves }) => leaves).map(({ from, clientPid }) => ({ from, clientPid, to: now }));
  const noted = filesIn(hooks).flatMap((file) => readCached<BackgroundWork>(file) ?? []);
  return [...started, ...noted].map(({ from, to = now, clientPid }) => ({
    id: "background",
    reach: "anything",
    manner: "doubtful",
    from,
    to,
    clientPid,
  }));
}
