import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { attempt } from "../../base/attempt.ts";
import { lstat, namesIn, readText } from "../../base/files.ts";
import { below, realPath } from "../../gate/disk.ts";
import { effectsOf } from "../../gate/gate.ts";
import { Ground } from "../../gate/ground.ts";
import { readLines, type TurnEvent, turnFile } from "../../repo/turn-log.ts";
import { blame, spansOf } from "../watch/activity.ts";
import type { HookEvent, ToolUse } from "./event.ts";
import { type HookPlace, placeAt } from "./place.ts";
import { pathsAtRisk } from "./reach.ts";

/** The repository's other worktrees. One whose link to it is broken is left out: git does not work there either. */
export function worktreesBeside({ root, commonDir }: HookPlace): HookPlace[] {
  const linked = path.join(commonDir, "worktrees");
  const marks = namesIn(linked).map((name) =>
    path.resolve(linked, name, readText(path.join(linked, name, "gitdir"))?.trim() ?? ".git"),
  );
  return [commonDir, ...marks]
    .filter((mark) => path.basename(mark) === ".git" && fs.existsSync(mark))
    .map((mark) => realPath(path.dirname(mark)))
    .filter((other) => other !== root)
    .flatMap((other) => attempt(() => [placeAt(other)], []));
}

/** When a call of this session's open turn made the worktree, if one did and no hook has run there. */
export function madeInTurnAt(place: HookPlace, others: HookPlace[], session: string): number | null {
  const bornAt = lstat(path.join(place.gitDir, "commondir"))?.mtimeMs;
  if (bornAt === undefined || fs.existsSync(place.folder)) return null;
  const spans = others.flatMap(({ folder }) => spansOf({ events: readLines<TurnEvent>(turnFile(folder, session)) }));
  return blame(spans, bornAt).on === "unclear" ? null : bornAt;
}

function pathsOf({ call, unknown }: ToolUse, root: string): string[] {
  if (!call) return unknown?.mentions ?? [];
  const lists = {
    frozen: [],
    steering: [],
    manifests: [],
    ownFiles: [],
    ignored: [],
    created: [],
    off: [],
    custom: [],
  };
  return pathsAtRisk(effectsOf(call, new Ground({ root, home: os.homedir(), ...lists })));
}

/** The worktrees that an event concerns: the agent's own, and those that its turn has made or touched. */
export function placesOf(own: HookPlace, others: HookPlace[], { moment, session, tool }: HookEvent): HookPlace[] {
  if (others.length === 0 || ["start", "compact", "compacted"].includes(moment)) return [own];
  const innermostFirst = [own, ...others].sort((a, b) => b.root.length - a.root.length);
  const files = tool && moment === "before-tool" ? pathsOf(tool, own.root).map((file) => realPath(file)) : [];
  const named = new Set(files.map((file) => innermostFirst.find(({ root }) => below(root, file) !== null)));
  const concerns = (place: HookPlace): boolean =>
    named.has(place) ||
    fs.existsSync(turnFile(place.folder, session)) ||
    (moment === "stop" && madeInTurnAt(place, innermostFirst, session) !== null);
  // A stop ends the own turn, whose calls tell which worktrees it made.
  return moment === "stop" ? [...others.filter(concerns), own] : [own, ...others.filter(concerns)];
}
