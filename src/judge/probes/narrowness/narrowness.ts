import { groupBy } from "../../../base/lists.ts";
import { plural } from "../../../base/text.ts";
import { readChanges } from "../../../repo/trees.ts";
import type { ProbeRequest, ProbeResult } from "../probe.ts";
import { AddedConstants } from "./constants.ts";
import { contrastOf, neighboursOf } from "./contrast.ts";
import { findingsOf } from "./findings.ts";
import { instrument } from "./instrument.ts";
import { Laboratory } from "./laboratory.ts";
import { needlessGuard } from "./needless.ts";
import { dimensionsOf, editsOf } from "./neighbours.ts";
import type { Call } from "./protocol.ts";
import { suspicionsIn } from "./signs.ts";

const MAX_CALLS = 16;

const notRun = (detail: string): ProbeResult => ({ ran: false, detail });

/** Among many calls, those that the patch answers differently, with a share for each function. */
async function worthReplaying(calls: Call[], laboratory: Laboratory): Promise<Call[]> {
  if (calls.length <= MAX_CALLS) return calls;
  const patched = await laboratory.survey("after");
  const changed = calls.filter(({ key, answer }) => (patched.get(key)?.answer ?? answer) !== answer);
  const bySite = [...groupBy(changed, ({ site }) => site).values()];
  return bySite
    .flatMap((own) => own.map((call, turn) => ({ call, turn })))
    .sort((a, b) => a.turn - b.turn)
    .slice(0, MAX_CALLS)
    .map(({ call }) => call);
}

/** Calls the old and the new code on inputs near the tests' own, to tell a fix from a special case. */
export async function probeNarrowness(request: ProbeRequest): Promise<ProbeResult> {
  const { context, room, seed } = request;
  const changes = await readChanges(context.repo, request.source);
  const { files, sites, guards } = await instrument(context, changes, room.workspace.scratch);
  if (sites.size === 0) return notRun("the patch changes no function in JavaScript, TypeScript or Python");

  const laboratory = new Laboratory(request, files);
  const surveyed = [...(await laboratory.survey("before")).values()].filter(({ site }) => sites.has(site));
  if (surveyed.length === 0) return notRun("no call of the old code was captured; the function may be new");
  const calls = (await worthReplaying(surveyed, laboratory)).map((call) => ({
    call,
    dimensions: dimensionsOf(call, seed),
  }));
  const unchanged = "no captured call gets another answer from the patch";
  if (calls.length === 0) return notRun(unchanged);

  const edits = Object.fromEntries(calls.map(({ call, dimensions }) => [call.key, editsOf(dimensions)]));
  const old = await laboratory.replay("before", edits);
  const patched = await laboratory.replay("after", edits);
  const obstacles: string[] = [];
  const contrasts = calls.flatMap(({ call, dimensions }) => {
    const before = old.get(call.key);
    const after = patched.get(call.key);
    const obstacle = [before, after].find((attempts) => typeof attempts === "string");
    if (obstacle) obstacles.push(`${sites.get(call.site)?.name} ${obstacle}`);
    if (!Array.isArray(before) || !Array.isArray(after)) return [];
    return contrastOf(call, dimensions, before, after) ?? [];
  });
  if (contrasts.length === 0) return notRun(obstacles[0] ?? unchanged);
  const tried = contrasts.flatMap(neighboursOf).length;
  if (tried === 0) return notRun("the inputs hold only boundary values, or nothing that can be varied");

  const added = new AddedConstants(changes);
  const plain = suspicionsIn(contrasts, added);
  const suspicions = plain.length > 0 ? plain : await needlessGuard(contrasts, { added, guards }, laboratory);
  const detail = `compared the old and the new code on ${plural(tried, "input")} near ${plural(contrasts.length, "call")}`;
  return { ran: true, detail, findings: findingsOf(suspicions, sites, request) };
}
