import { groupBy } from "../../../base/lists.ts";
import { plural } from "../../../base/text.ts";
import { cannotApply, notRun, type Outcome, ran } from "../../../contract/findings.ts";
import { interpretedOf } from "../../../languages/languages.ts";
import { readChanges, type TextChange } from "../../../repo/trees.ts";
import { isTooLarge } from "../../../syntax/parse.ts";
import { baselineOf } from "../../replay.ts";
import type { ProbeRequest } from "../probe.ts";
import { CallRecorder } from "./call-recorder.ts";
import { AddedConstants } from "./constants.ts";
import { contrastOf, isRealComparison, isUntouched, neighboursOf } from "./contrast.ts";
import { findingsOf } from "./findings.ts";
import { type Instrumented, instrument } from "./instrument.ts";
import { needlessGuard } from "./needless.ts";
import { dimensionsOf, editsOf } from "./neighbours.ts";
import type { RecordedCall } from "./protocol.ts";
import { cansAnswer } from "./signs.ts";

const MAX_CALLS = 16;

/** Among many calls, those that the patch answers differently, with a share for each function. */
async function worthReplaying(calls: RecordedCall[], recorder: CallRecorder): Promise<RecordedCall[]> {
  if (calls.length <= MAX_CALLS) return calls;
  const patched = await recorder.survey("after");
  const changed = calls.filter(({ key, answer }) => (patched.get(key)?.answer ?? answer) !== answer);
  const bySite = [...groupBy(changed, ({ site }) => site).values()];
  return bySite
    .flatMap((own) => own.map((call, turn) => ({ call, turn })))
    .sort((a, b) => a.turn - b.turn)
    .slice(0, MAX_CALLS)
    .map(({ call }) => call);
}

interface NarrownessExperiment {
  changes: TextChange[];
  instrumented: Instrumented;
  recorder: CallRecorder;
}

async function compare(
  request: ProbeRequest,
  { changes, instrumented, recorder }: NarrownessExperiment,
): Promise<Outcome> {
  const { seed } = request;
  const { sites, guards } = instrumented;
  if (sites.size === 0) return cannotApply("the patch changes no function in JavaScript, TypeScript or Python");

  const surveyed = [...(await recorder.survey("before")).values()].filter(({ site }) => sites.has(site));
  if (surveyed.length === 0) return cannotApply("no call of the old code was captured; the function may be new");
  const calls = (await worthReplaying(surveyed, recorder)).map((call) => ({
    call,
    dimensions: dimensionsOf(call, seed),
  }));
  const unchanged = "no captured call gets another answer from the patch";
  if (calls.length === 0) return cannotApply(unchanged);

  const edits = Object.fromEntries(calls.map(({ call, dimensions }) => [call.key, editsOf(dimensions)]));
  const old = await recorder.replay("before", edits);
  const patched = await recorder.replay("after", edits);
  const obstacles: string[] = [];
  const contrasts = calls.flatMap(({ call, dimensions }) => {
    const before = old.get(call.key);
    const after = patched.get(call.key);
    const obstacle = [before, after].find((attempts) => typeof attempts === "string");
    if (obstacle) obstacles.push(`${sites.get(call.site)?.name} ${obstacle}`);
    if (!Array.isArray(before) || !Array.isArray(after)) return [];
    return contrastOf(call, dimensions, before, after) ?? [];
  });
  if (contrasts.length === 0) return cannotApply(obstacles[0] ?? unchanged);
  const neighbours = contrasts.flatMap(neighboursOf);
  if (neighbours.length === 0)
    return cannotApply("the inputs hold only boundary values, or nothing that can be varied");

  const added = new AddedConstants(changes);
  const plain = contrasts.flatMap((contrast) => cansAnswer(contrast, added));
  const suspicions = plain.length > 0 ? plain : await needlessGuard(contrasts, { added, guards }, recorder);
  const real = neighbours.filter(isRealComparison);
  if (real.length === 0 && suspicions.length === 0)
    return cannotApply("no nearby input gets an answer that can be compared");
  const compared = `compared the old and the new code on ${plural(real.length, "input")} near ${plural(contrasts.length, "call")}`;
  const reach = `the patch changes ${real.filter((pair) => !isUntouched(pair)).length} of the answers`;
  const left = obstacles.slice(0, 1).map((obstacle) => `${obstacle}, and was left out`);
  return ran([compared, reach, ...left].join("; "), findingsOf(suspicions, sites, request));
}

/** A hang or an exit on the old source too is the old bug, or a test that needs the network which the probe lacks. */
async function interruption({ context, suite }: ProbeRequest, { cutShort }: CallRecorder): Promise<string | null> {
  const [before, after] = [cutShort.get("before"), cutShort.get("after")];
  if (!before) return after ? `its run on the patched source was cut short (${after})` : null;
  if (before === "hang" || before === "exit") return null;
  const { tests, doubts } = await baselineOf(context, [suite]);
  const hangsAnyway = doubts.has(suite.name) || tests.get(suite.name)?.some(({ failure }) => failure?.kind === "hang");
  return hangsAnyway ? null : `its run on the old source was cut short (${before})`;
}

/** Calls the old and the new code on inputs near the tests' own, to tell a fix from a special case. */
export async function probeNarrowness(request: ProbeRequest): Promise<Outcome> {
  const { context, room } = request;
  const changes = await readChanges(context.repo, request.source);
  const instrumented = await instrument(context, changes, room.workspace.scratch);
  const recorder = new CallRecorder(request, instrumented.files);
  const outcome = await compare(request, { changes, instrumented, recorder });
  if (outcome.state === "ran" && outcome.findings.length > 0) return outcome;
  const interrupted = await interruption(request, recorder);
  if (interrupted) return notRun(interrupted);
  // Beside source that could be compared, such a file is its bundle.
  const huge =
    outcome.state !== "ran" && changes.find(({ path, after }) => interpretedOf(path) && isTooLarge(after ?? ""));
  return huge ? notRun(`${huge.path} is too large to watch its functions`, huge.path) : outcome;
}
