import { listSome, unique } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { plural } from "../../base/text.ts";
import { resolveContract, type WorkingState } from "../../contract/contract.ts";
import { inCleanRoom } from "../../judge/clean-room.ts";
import type { Judgement } from "../../judge/judgement.ts";
import { countsAsFailure } from "../../judge/quarantine.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { type SuiteTest, testKey, testsOf } from "../../judge/test-inventory.ts";
import { diffTrees } from "../../repo/trees.ts";
import { asOnlyWriter } from "../../repo/write-files.ts";
import { loadRun } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { type Judging, openJudging } from "../../runs/judging/open.ts";
import { readWorkingState } from "../../runs/project.ts";
import type { Records } from "../../runs/records.ts";
import { type JudgedRun, judgeWorkingTree } from "../../runs/run.ts";
import { now, openStore } from "../../store/store.ts";
import type { Campaign } from "../campaign.ts";
import type { CampaignStep, CampaignView } from "../campaigns.ts";
import { describeRepeats, repeat } from "../repeats.ts";
import type { Verification } from "../shapes.ts";
import { resultsOf, runFilesOf, shortfallOf, type Targets } from "../task.ts";
import { withHeal, withoutHeal } from "./branch.ts";
import { targetsOf, termsFor, type WorkOptions, workOn } from "./judging.ts";
import { partOf, suitesToVerify, testFilesUsing } from "./selection.ts";

type Result = Omit<Verification, "at">;

interface Heal {
  campaign: Campaign;
  targets: Targets;
}

const pathsOf = ({ proposal }: Campaign): string[] => proposal?.files.map(({ path }) => path) ?? [];

/** Other tests that fail with the heals, and pass without them. */
async function brokenByHeals(judging: Judging, heals: Heal[], { runs }: Judgement): Promise<SuiteTest[]> {
  const { state, context, store } = judging;
  const own = new Set(heals.flatMap(({ targets }) => resultsOf(targets, runs).found.map(testKey)));
  const failed = testsOf(runs).filter((test) => countsAsFailure(test) && !own.has(testKey(test)));
  if (failed.length === 0) return [];
  context.progress("running the other failures without the heal");
  let unhealed = state.tree;
  for (const { campaign } of heals.toReversed())
    unhealed = await withoutHeal({ repo: state.repo, store }, unhealed, campaign);
  const before = await inCleanRoom(context, unhealed, (room) => runFilesOf(room, context, failed));
  const old = testsOf(before).filter(({ status }) => status === "failed");
  const failedBefore = new Set(old.map(testKey));
  const wasHidden = ({ suite, file }: SuiteTest): boolean =>
    old.some((crash) => crash.standIn && crash.suite === suite && (crash.file === null || crash.file === file));
  return failed.filter((test) => !failedBefore.has(testKey(test)) && !wasHidden(test));
}

/** A broken test is held against the heals whose files it uses, or against all if that tells nothing. */
async function blame(judging: Judging, heals: Heal[], broken: SuiteTest[]): Promise<SuiteTest[][]> {
  if (broken.length === 0) return [];
  const reach = await Promise.all(
    heals.map(({ campaign, targets }) => testFilesUsing(judging, pathsOf(campaign), targets.tests)),
  );
  const uses = (files: string[] | null, { file }: SuiteTest): boolean => files?.includes(file ?? "") ?? true;
  return reach.map((own) => broken.filter((test) => uses(own, test) || !reach.some((files) => uses(files, test))));
}

/** Moves the seal, if there is one. Returns the healed files that the contract still does not follow. */
async function settleContract(state: WorkingState): Promise<string[]> {
  const { tree, frozen } = await asOnlyWriter(state.repo, () => resolveContract(state));
  return (await diffTrees(state.repo, tree, state.tree)).map(({ path }) => path).filter((path) => frozen.has(path));
}

async function resultOf(
  { state, context, store }: Judging,
  { campaign, targets }: Heal,
  { judgement, record }: JudgedRun,
  broken: SuiteTest[],
): Promise<Result> {
  const ran = { runId: record.id, verdict: record.verdict, repeats: null };
  const breach = judgement.findings.find(
    ({ level, path }) => level === "breach" && pathsOf(campaign).includes(path ?? ""),
  );
  const shortfall = breach?.message ?? shortfallOf(targets, judgement.runs);
  if (shortfall) return { ...ran, passed: false, detail: shortfall };
  if (broken.length > 0)
    return { ...ran, passed: false, detail: `The heal breaks ${listSome(broken.map(({ name }) => `"${name}"`))}.` };
  if (campaign.label === "flaky") {
    const { repeats, shortfall: relapse } = await repeat({ context, store, tree: state.tree }, campaign, targets);
    const detail = [describeRepeats(repeats), relapse].filter(Boolean).join("\n");
    return { ...ran, repeats, passed: !relapse, detail };
  }
  const healed = plural(resultsOf(targets, judgement.runs).found.length, "healed test");
  return { ...ran, passed: true, detail: `${healed} passed, and the heal breaks no other.` };
}

/** One run for them all, on a tree that holds them. */
async function verify(judging: Judging, campaigns: Campaign[], isCheckout: boolean): Promise<Result[]> {
  const heals: Heal[] = [];
  for (const campaign of campaigns) {
    const { runId, tests } = campaign.reproduced ?? campaign;
    heals.push({ campaign, targets: await targetsOf(judging.store, tests, await loadRun(judging.store, runId)) });
  }
  const healed = heals.flatMap(({ targets }) => targets.tests);
  const suites = await suitesToVerify(judging, unique(campaigns.flatMap(pathsOf)), healed);
  const run = await judgeWorkingTree(judging, { source: "heal", onOffer: !isCheckout, suites, part: partOf(suites) });
  const broken = await blame(judging, heals, await brokenByHeals(judging, heals, run.judgement));
  const differing = isCheckout ? await settleContract(judging.state) : [];
  const results: Result[] = [];
  for (const [index, heal] of heals.entries()) {
    const result = await resultOf(judging, heal, run, broken[index] ?? []);
    const apart = pathsOf(heal.campaign).filter((path) => differing.includes(path));
    const warning = `\n${listSome(apart)} also has edits that are not part of this heal. They are a breach until you commit or freeze them.`;
    results.push({ ...result, detail: scrubberOf(judging.context)(result.detail + (apart.length > 0 ? warning : "")) });
  }
  return results;
}

function stepOf(result: Result): CampaignStep {
  const verification = { ...result, at: now() };
  return { to: result.passed ? "verified" : "awaiting-decision", reason: result.detail, with: { verification } };
}

/** Adds heals to a tree that is not the checkout's, and verifies those that still fit it. */
async function verifyAdded(
  from: Invocation,
  { repo, store }: Records,
  campaigns: Campaign[],
  given: WorkingState,
): Promise<{ tree: string; steps: CampaignStep[] }> {
  const state = { ...given };
  const stale = new Map<Campaign, CampaignStep>();
  for (const campaign of campaigns) {
    const { tree, changed } = await withHeal({ repo, store }, state.tree, campaign, campaigns);
    const reason = `${listSome(changed)} changed since the proposal. Nothing was written.`;
    if (changed.length > 0) stale.set(campaign, { to: "stale", reason, with: { delivery: null } });
    else state.tree = tree;
  }
  const fresh = campaigns.filter((campaign) => !stale.has(campaign));
  const results = fresh.length > 0 ? await verify(await openJudging(from, state, termsFor(false)), fresh, false) : [];
  const steps = results.map(stepOf);
  return { tree: state.tree, steps: campaigns.flatMap((each) => stale.get(each) ?? steps[fresh.indexOf(each)] ?? []) };
}

async function verifyIn(
  from: Invocation,
  records: Records,
  campaigns: Campaign[],
  given: WorkingState | undefined,
): Promise<CampaignStep[]> {
  const state = given ?? (await readWorkingState(records.repo));
  if (given || campaigns.some(({ delivery }) => delivery?.to !== "checkout"))
    return (await verifyAdded(from, records, campaigns, state)).steps;
  return (await verify(await openJudging(from, state, termsFor(true)), campaigns, true)).map(stepOf);
}

/** Verifies proposals ahead of their approval, and changes no campaign. The tree holds those that pass together. */
export async function rehearseHeals(
  from: Invocation,
  state: WorkingState,
  proposals: Campaign[],
): Promise<{ tree: string; verified: Map<string, Pick<Verification, "passed" | "detail">> }> {
  const records = { repo: state.repo, store: await openStore(state.repo) };
  const verified = new Map<string, Pick<Verification, "passed" | "detail">>();
  for (let left = proposals; ; left = left.filter(({ id }) => verified.get(id)?.passed)) {
    const { tree, steps } = await verifyAdded(from, records, left, state);
    for (const [index, { id }] of left.entries())
      verified.set(id, { passed: steps[index]?.to === "verified", detail: steps[index]?.reason ?? "" });
    if (steps.every(({ to }) => to === "verified")) return { tree, verified };
  }
}

/** Runs the tests of heals that were applied to one tree. A failure leaves a heal applied. */
export function verifyHeals(from: Invocation, ids: string[], options: WorkOptions = {}): Promise<CampaignView[]> {
  return workOn(from, ids, options, {
    isDue: ({ state, isReverting }) => state === "verifying" && !isReverting,
    work: (campaigns, records) =>
      verifyIn(from, records, campaigns, options.state).catch((error: unknown) => {
        if (!(error instanceof Refusal) || from.signal.aborted) throw error;
        const unrun = { passed: false, detail: error.message, runId: null, verdict: null, repeats: null };
        return campaigns.map(() => stepOf(unrun));
      }),
  });
}
