import { listSome } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { sha256 } from "../../base/text.ts";
import { sameTestFinder } from "../../judge/same-test.ts";
import { type SuiteTest, testKey, testsOf } from "../../judge/test-inventory.ts";
import { underTrial } from "../../judge/trial/policy.ts";
import { openRepo } from "../../repo/repo.ts";
import { requireConsent } from "../../runs/consent.ts";
import { loadRun, type StoredRun } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { type Judging, openJudging } from "../../runs/judging/open.ts";
import { readWorkingState } from "../../runs/project.ts";
import { judgeWorkingTree } from "../../runs/run.ts";
import { probeSandbox } from "../../sandbox/isolation.ts";
import { appendAudit } from "../../store/audit.ts";
import type { TestName } from "../../store/shapes.ts";
import type { Store } from "../../store/store.ts";
import { findStanding, labelInForce } from "../../store/triage/standing.ts";
import { nameOfTest } from "../../store/triage/test-name.ts";
import { withFailedTry } from "../../triage/clusters.ts";
import { staleSignOf } from "../../triage/signs.ts";
import type { Campaign } from "../campaign.ts";
import { type CampaignStep, type CampaignView, findCampaign } from "../campaigns.ts";
import { isBrowserTask } from "../locators/can-fail.ts";
import { hasRenamedWords } from "../renames/renames.ts";
import { runRound } from "../round.ts";
import { openTask, type Targets } from "../task.ts";
import { coverOthers } from "./covering.ts";
import { targetsOf, termsFor, type WorkOptions, workOn } from "./judging.ts";
import { elsewhere } from "./place.ts";
import { type HealMeans, requestHeal } from "./request.ts";
import { isConfigured, partOf, suitesHolding } from "./selection.ts";

const NOT_HERE: CampaignStep = {
  to: "round-failed",
  reason: "No suite here runs these tests. Check `suites` in fairgreen.yaml, and that this is the branch that failed.",
};

const NOT_STALE: CampaignStep = {
  to: "no-progress",
  reason: "Nothing says that the test is behind the product.",
};

function audited(step: CampaignStep, id: string): CampaignStep {
  const proposal = step.with?.proposal;
  if (!proposal) return step;
  const paths = proposal.files.map(({ path }) => path);
  const reason = `${listSome(paths, 10)}: ${proposal.explanation}`;
  const entry = { actor: `${proposal.proposer} proposer`, action: "heal propose", subject: id, reason };
  return { ...step, alongside: (transaction: Store) => appendAudit(transaction, entry) };
}

/** A draft's tests are run only if something says that they are behind the product. */
async function looksStale(
  { state, context, store }: Judging,
  campaign: Campaign,
  tests: SuiteTest[],
): Promise<boolean> {
  if (tests.some((test) => staleSignOf(test)) || (campaign.isPaid && isBrowserTask({ tests, context }))) return true;
  if (labelInForce(await findStanding(store, campaign.clusterId))) return true;
  return hasRenamedWords({ context, store, tests, tree: state.tree, commit: state.head.commit });
}

async function roundOn(
  judging: Judging,
  campaign: Campaign,
  targets: Targets,
  { evidence }: StoredRun,
): Promise<CampaignStep> {
  const { state, context, store } = judging;
  if (campaign.isDraft && !(await looksStale(judging, campaign, targets.tests))) return NOT_STALE;
  const readEvidence = async (name: string): Promise<Buffer | null> =>
    Object.hasOwn(evidence, name) ? store.blobs.get(evidence[name] ?? "") : null;
  const cluster = { id: campaign.clusterId, title: campaign.title, label: campaign.label };
  const place = { tree: state.tree, commit: state.head.commit };
  const facts = { ...targets, ...place, store, cluster, readEvidence, isDraft: campaign.isDraft ?? false };
  try {
    const task = await openTask({ ...facts, context: underTrial(context) });
    const step = audited(await runRound(task, campaign), campaign.id);
    if (!campaign.isDraft || step.with?.review?.trial.state !== "passed") return step;
    const covered = await coverOthers(judging, task.context, { ...campaign, ...step.with });
    return { ...step, with: { ...step.with, ...covered } };
  } catch (error) {
    if (!(error instanceof Refusal) || context.signal.aborted) throw error;
    return { to: "round-failed", reason: error.message };
  }
}

interface Reproduced {
  /** For the campaign's record. */
  place: { runId: string; tests: TestName[] };
  /** As they are known here. */
  tests: SuiteTest[];
  /** Whether their failures are this run's, and not the report's. */
  failsHere: boolean;
}

/** A JUnit report names its tests in its own way, so their files run once to find them. Null if none is here. */
async function reproduceImported(judging: Judging, reported: SuiteTest[]): Promise<Reproduced | null> {
  const suites = await suitesHolding(judging, reported);
  const { judgement, record } = await judgeWorkingTree(judging, { source: "heal", suites, part: partOf(suites) });
  const findSame = sameTestFinder(testsOf(judgement.runs));
  const pairs = reported.flatMap((there) => findSame(there).map((here) => ({ here, there })));
  const failing = pairs.map(({ here }) => withFailedTry(here)).filter(({ failure }) => failure);
  // A flaky test may well pass here. Then the report's failure is all there is to go by.
  const asReported = pairs.map(({ here, there }) => ({ ...there, ...nameOfTest(here) }));
  const failsHere = failing.length > 0;
  const tests = [...new Map((failsHere ? failing : asReported).map((test) => [testKey(test), test])).values()];
  return tests.length > 0 ? { place: { runId: record.id, tests: tests.map(nameOfTest) }, tests, failsHere } : null;
}

async function propose(judging: Judging, campaign: Campaign, run: StoredRun): Promise<CampaignStep> {
  const { store } = judging;
  const targets = await targetsOf(store, campaign.tests, run);
  if (targets.tests.every((test) => isConfigured(judging, test))) return roundOn(judging, campaign, targets, run);
  const found = run.record.source === "import" && (await reproduceImported(judging, targets.tests));
  if (!found) return NOT_HERE;
  const here = await loadRun(store, found.place.runId);
  const { neighbours } = await targetsOf(store, found.tests, here);
  const { campaign: joined } = await findCampaign(store, campaign.id);
  const reproduced = { ...joined, reproduced: found.place };
  const step = await roundOn(judging, reproduced, { tests: found.tests, neighbours }, found.failsHere ? here : run);
  return { ...step, with: { reproduced: found.place, ...step.with } };
}

/** Makes and reviews the proposal of a requested campaign or draft. */
export async function proposeHeal(from: Invocation, id: string, options: WorkOptions = {}): Promise<CampaignView> {
  const [campaign] = await workOn(from, [id], options, {
    isDue: ({ state }) => state === "requested" || state === "proposing",
    start: { to: "proposing" },
    async work([campaign], { repo, store }) {
      if (!campaign) return [];
      const state = options.state ?? (await readWorkingState(repo));
      const judging = await openJudging(from, state, termsFor(!options.state));
      await requireConsent(repo, judging.context.sandbox, from);
      const run = await loadRun(store, campaign.runId);
      const step = await propose(judging, campaign, run);
      const reason = step.to === "no-heal-needed" && (await elsewhere(repo, state.head, run.record));
      return [reason ? { ...step, to: "round-failed", reason } : step];
    },
  });
  return campaign as CampaignView;
}

/** Before a campaign or a draft is opened, which a refusal would leave behind. */
export async function requireTrialConsent(from: Invocation): Promise<void> {
  await requireConsent(await openRepo(from.cwd), await probeSandbox(), from);
}

/** `heal start`: the request and its proposal in one. `carryOut` makes the proposal. */
export async function startHeal(
  from: Invocation,
  cluster: string,
  means: HealMeans,
  carryOut = ({ id }: CampaignView): Promise<CampaignView> => proposeHeal(from, id),
): Promise<CampaignView> {
  await requireTrialConsent(from);
  if (means.fixer)
    (await import("../../agent/outside/find-agent.ts")).findAgent(means.fixer, (await openRepo(from.cwd)).root);
  const requested = await requestHeal(from, cluster, means);
  const isOtherPatch = means.patch !== undefined && requested.patch !== sha256(means.patch);
  if (requested.state !== "requested" || isOtherPatch)
    from.say(
      `This cluster has an open campaign.${isOtherPatch ? " Your patch was not used: end that campaign first." : ""}`,
    );
  const campaign = await carryOut(requested);
  if (!campaign.denial) return campaign;
  throw new Refusal(campaign.denial, { problem: campaign.reason ?? "", remedy: "`fairgreen log ai` has the denial." });
}
