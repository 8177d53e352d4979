import path from "node:path";
import { writeJson } from "../../base/files.ts";
import { unique } from "../../base/lists.ts";
import type { Reply } from "../../clients/dialect.ts";
import { ruleApplies } from "../../config/rule-settings.ts";
import { AWAITS_REVIEW } from "../../contract/awaiting.ts";
import { compareWithContract } from "../../contract/compare.ts";
import { type Contract, movedContract } from "../../contract/contract.ts";
import type { Finding } from "../../contract/findings.ts";
import { gatherLocalFiles } from "../../contract/local-files.ts";
import { dependencyFindings, hiddenEdits } from "../../contract/surroundings.ts";
import { scrubberOfTree } from "../../judge/scrubber.ts";
import type { SuiteTest } from "../../judge/test-inventory.ts";
import { diffTrees } from "../../repo/trees.ts";
import { eventsOf, logEvent } from "../../repo/turn-log.ts";
import { takeReason } from "../give-up.ts";
import { lastStopFile } from "../status.ts";
import { judgingUntil } from "../time-box.ts";
import { blame, changedAt, onlyReads, spansOf, type Turn } from "../watch/activity.ts";
import { breachesIn, requestedIn, undoIfYours } from "../watch/look.ts";
import type { WorktreeMoment } from "../watch/moment.ts";
import { closeTurn, markLeft } from "../watch/turns.ts";
import { type Dispute, disputeOver } from "../watch/watch.ts";
import { askForReview, findWaiting, type Waiting } from "./ask.ts";
import { reviewChange } from "./review-change.ts";
import { NO_TESTS, type TestsAtStop, testAtStop } from "./tests.ts";
import { broughtByGit, objections, questionAbout, refusal, unfinished, untested } from "./words.ts";

/** A breach that shows without running a test. */
interface StandingBreach extends Pick<Dispute, "by" | "told"> {
  finding: Finding;
}

/** What the agent would leave behind. */
export interface StopReview extends Waiting {
  standing: StandingBreach[];
  hasChanged: boolean;
  gaveUp: string | null;
  tests: TestsAtStop;
}

async function hiddenBreaches(
  { repo, state }: WorktreeMoment,
  contract: Contract,
  seenByGit: Set<string>,
): Promise<Finding[]> {
  const localFiles = gatherLocalFiles(repo, contract, state);
  const inDependencies = await dependencyFindings(repo, contract, localFiles);
  const found = [...hiddenEdits(repo, contract, seenByGit), ...localFiles.findings, ...inDependencies];
  return found.filter((finding) => ruleApplies(contract.config, finding.rule, finding.path));
}

async function standingBreaches(
  moment: WorktreeMoment,
  contract: Contract,
  beganAt: number,
): Promise<StandingBreach[]> {
  const { repo, state, watch, spans } = moment;
  const comparison = await compareWithContract(repo, contract, state.tree);
  const seenByGit = new Set([...comparison.refused, ...comparison.source].map((change) => change.path));
  const inTree = breachesIn(comparison, requestedIn(moment)).map(({ change, finding }): StandingBreach => {
    const { by = "unclear", told = false } = disputeOver(watch, change) ?? {};
    return { finding, by, told };
  });
  const hidden = (await hiddenBreaches(moment, contract, seenByGit)).map((finding): StandingBreach => {
    const file = path.join(repo.root, finding.path ?? ".");
    const isAgents = blame([...watch.spans, ...spans], changedAt(file), file).on === "agent";
    return { finding, by: isAgents ? "agent" : "unclear", told: changedAt(file) < beganAt };
  });
  return [...inTree, ...hidden];
}

/** A person may edit while the agent only reads. */
function hasChanged({ state, watch }: WorktreeMoment, turn: Turn): boolean {
  const spans = spansOf(turn);
  const onlyRead = spans.length > 0 && spans.every(onlyReads);
  return !onlyRead && (eventsOf(turn.events, "began")[0]?.tree ?? watch.left.tree) !== state.tree;
}

/** The old version of a test that the person may have rewritten shows no regression. A target stays a target. */
function beyondStanding(tests: TestsAtStop, standing: StandingBreach[]): TestsAtStop {
  const doubted = new Set(standing.filter(({ by }) => by === "unclear").map(({ finding }) => finding.path));
  const known = new Set(standing.map(({ finding }) => finding.message));
  const counts = ({ file }: SuiteTest): boolean => file === null || !doubted.has(file);
  const findings = new Map(tests.findings.map((finding) => [finding.message, finding]));
  return {
    ...tests,
    findings: [...findings.values()].filter(({ rule, message }) => rule !== AWAITS_REVIEW && !known.has(message)),
    regressed: tests.regressed.filter(counts),
  };
}

/** With no `freeze`, tests that git brought in count as they are now: their old versions were for the old source. */
async function withHistory({ repo, state, watch }: WorktreeMoment, contract: Contract): Promise<Contract> {
  if (contract.origin === "seal" || !watch.disputes.some(({ by }) => by === "history")) return contract;
  const arrived = (await diffTrees(repo, contract.tree, state.tree)).filter(
    (change) => contract.isTestSide(change.path) && disputeOver(watch, change)?.by === "history",
  );
  const files = new Set(arrived.map((change) => change.path));
  return movedContract(repo, contract, arrived, (file) => files.has(file));
}

/** Runs the judge, if there is anything to judge. It writes nothing of the watch but the suites' pace. */
export async function review(
  moment: WorktreeMoment,
  contract: Contract,
  turn: Turn,
  { startedAt, said }: { startedAt: number; said: string },
): Promise<StopReview> {
  const { state, watch } = moment;
  const beganAt = turn.events[0]?.at ?? 0;
  const standing = await standingBreaches(moment, contract, beganAt);
  const gaveUp = takeReason(moment.repo, Math.min(beganAt, watch.left.at));
  const found = {
    ...(await findWaiting(moment)),
    standing,
    gaveUp,
    hasChanged: hasChanged(moment, turn),
    tests: NO_TESTS,
  };
  // The tests of one branch tell nothing about the source of another.
  const isElsewhere = state.head.branch !== watch.left.head.branch && standing.some(({ by }) => by === "history");
  const canJudge = contract.suites.length > 0 && !(isElsewhere && contract.origin !== "seal");
  if (!(found.hasChanged || watch.interrupted) || gaveUp !== null || !canJudge) return found;
  const deadline = startedAt + 1000 * contract.config.hooks.maxSeconds;
  const judging = await judgingUntil(state, await withHistory(moment, contract), deadline);
  const runTests = async (): Promise<TestsAtStop> =>
    beyondStanding(await testAtStop(judging, deadline, watch.pace.suiteMs), standing);
  const mayStand = found.hasChanged && standing.every(({ by }) => by !== "agent");
  return {
    ...found,
    tests: await (mayStand ? reviewChange(judging, { turn, startedAt, said }, runTests) : runTests()),
  };
}

function noticeOf(
  { watch }: WorktreeMoment,
  contract: Contract,
  { standing, awaiting, gaveUp, hasChanged, tests }: StopReview,
  questions: string[],
): string {
  const isAsked = ({ finding }: StandingBreach): boolean => awaiting.some(({ change }) => change.path === finding.path);
  const due = standing.filter((each) => (hasChanged || !each.told) && !isAsked(each));
  const filesOf = (some: StandingBreach[]): string[] => some.flatMap(({ finding }) => finding.path ?? []);
  const byGit = due.filter(({ by }) => by === "history" && contract.origin !== "seal");
  const lines = unique([
    ...(gaveUp === null ? [] : [`The agent gave up: ${gaveUp}`]),
    ...watch.notices,
    ...due.filter(({ by }) => by === "agent").map(({ finding }) => `Breach: ${finding.message}`),
    ...broughtByGit(filesOf(byGit)),
    ...questionAbout(filesOf(due.filter((each) => each.by !== "agent" && !byGit.includes(each)))),
    ...(hasChanged ? [] : unfinished(objections(contract, tests.findings, tests))),
    ...untested(tests, contract.config.hooks.maxSeconds),
    ...(tests.told ?? []),
    ...questions,
  ]);
  return lines.map((line) => `Fairgreen: ${line}`).join("\n");
}

/** What changed while a script ran refuses one stop, so that the agent undoes it if it can tell that it is its own. */
function challenge(moment: WorktreeMoment): string[] {
  const due = moment.watch.disputes.filter(({ by, challenged, told }) => by === "script" && !challenged && !told);
  for (const dispute of due) dispute.challenged = true;
  const files = due.map((dispute) => dispute.path);
  return files.length > 0 ? [`- ${undoIfYours(moment, files)} Then stop again.`] : [];
}

/** Refuses the stop, or ends the turn. `canAsk`: the person sees the notice, and their prompt can answer it. */
export function decide(
  moment: WorktreeMoment,
  contract: Contract,
  turn: Turn,
  found: StopReview,
  canAsk: boolean,
): Reply {
  const { repo, watch, decisions } = moment;
  const { standing, gaveUp, hasChanged } = found;
  // A person who interrupts the agent to ask something does not want it sent back to work.
  const tests = hasChanged ? found.tests : NO_TESTS;
  const agents = standing.filter(({ by, told }) => by === "agent" && (hasChanged || !told));
  const findings = [...agents.map(({ finding }) => finding), ...tests.findings];
  const confessions = watch.usurped.splice(0).map((breach) => `- ${breach} Tell the person that you did this.`);
  const scrub = scrubberOfTree(repo.root, moment.state, contract);
  const doubts = hasChanged ? challenge(moment) : [];
  const reasons =
    gaveUp === null ? [...confessions, ...doubts, ...objections(contract, findings, tests)].map(scrub) : [];
  const isOnlyAsked = reasons.length === 0;
  if (tests.question) reasons.push(scrub(tests.question));
  // The person is asked once, when the agent is done.
  const questions =
    reasons.length > 0 ? [] : [...found.underThaw, ...askForReview(moment, found, canAsk && contract.config.hooks.ask)];
  const notice = scrub(noticeOf(moment, contract, found, questions)) || undefined;
  const news = watch.news.filter((line) => !doubts.some((doubt) => doubt.includes(line)));
  const refuseStop = reasons.length > 0 ? refusal([...reasons, ...news], contract, isOnlyAsked) : undefined;
  const actor = eventsOf(turn.events, "began")[0]?.client ?? "hooks";
  writeJson(lastStopFile(repo), { at: new Date().toISOString(), refusal: refuseStop ?? null, notice: notice ?? null });
  watch.news = [];
  if (refuseStop) {
    logEvent(turn.file, { type: "stop-refused", at: Date.now() });
    decisions.push({ actor, action: "stop-refused", subject: moment.state.tree, reason: reasons.join("\n") });
    return { refuseStop, notice };
  }
  if (hasChanged || agents.length > 0) watch.settled = gaveUp === null && found.awaiting.length === 0;
  for (const dispute of watch.disputes) dispute.told = true;
  watch.notices = [];
  watch.interrupted = false;
  watch.thawed = undefined;
  closeTurn(moment, turn);
  markLeft(moment);
  return { notice };
}
