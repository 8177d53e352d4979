import { parentsOf } from "../base/globs.ts";
import { groupBy, unique } from "../base/lists.ts";
import { clip, plural } from "../base/text.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import type { Suite } from "../config/suite-schema.ts";
import { CODE } from "../contract/naming.ts";
import { mentionedPaths, moduleName, PathIndex } from "../contract/references.ts";
import { type CleanRoom, inCleanRoom } from "../judge/clean-room.ts";
import type { JudgeContext } from "../judge/context.ts";
import { type SuiteTest, testKey } from "../judge/test-inventory.ts";
import { listTree, readTexts } from "../repo/trees.ts";
import type { SuiteRun } from "../runners/results.ts";
import type { Store } from "../store/store.ts";
import { unfixedStreak } from "../store/streaks.ts";
import type { ClusterLabel } from "../store/triage/cluster-label.ts";
import { failuresOfRun, labelInForce, readStandings } from "../store/triage/standing.ts";
import { outageIn, STARTS_A_SERVER } from "../triage/outage.ts";
import { staleSignOf } from "../triage/signs.ts";
import { type Issue, isOpen } from "./issues.ts";
import type { IssueRecord } from "./session-record.ts";

/** A flaky test may well fail once more. */
const WHOLE_RUNS = 2;

interface ScreeningTerms {
  context: JudgeContext;
  store: Store;
  tree: string;
  /** The recorded run of that tree. */
  runId: string;
  /** Names the session's fixers. What other fixers left unfixed is worth a new try. */
  fixers: string;
  retrySkipped: boolean;
}

function setAside({ record }: Issue, outcome: IssueRecord["outcome"], reason: string): void {
  Object.assign(record, { outcome, reason });
}

interface Triage {
  cluster: string;
  label: ClusterLabel | null;
}

/** The cluster of each failure, and what a person called it, by the test's key. */
async function readTriage({ store, runId }: ScreeningTerms): Promise<Map<string, Triage>> {
  const failures = await failuresOfRun(store, runId);
  const standings = await readStandings(store, { run: runId, limit: failures.length, labelledOnly: true });
  const labels = new Map(standings.map((standing) => [standing.id, labelInForce(standing)]));
  return new Map(
    failures.map((test) => [testKey(test), { cluster: test.cluster, label: labels.get(test.cluster) ?? null }]),
  );
}

/** A fixer could pass a stale test by changing the product back. Only a person knows which of the two is right. */
function screenTriage(issue: Issue, { cluster, label }: Triage): void {
  const id = cluster.slice(-8);
  const heal = `fairgreen heal start ${id}`;
  if (label === "regression") return;
  if (label) {
    const way = label === "environment" ? "No change to the code can mend that." : `To heal the test: ${heal}`;
    setAside(issue, label, `A person labelled it ${label}. ${way}`);
    return;
  }
  const [sign] = issue.targets.flatMap((test) => staleSignOf(test) ?? []).filter(({ kind }) => kind !== "snapshot");
  if (!sign) return;
  const evidence = sign.evidence === issue.record.title ? [] : [sign.evidence];
  const ways = [
    `If the test is out of date: fairgreen triage ${id} maintenance && ${heal}`,
    `If the product is wrong:    fairgreen triage ${id} regression && fairgreen fix`,
  ];
  setAside(
    issue,
    "needs-triage",
    [...evidence, "The test may be behind the product, and a fixer would change the product back.", ...ways].join("\n"),
  );
}

/** Looks in the failing tests' files, the code that they mention, and the set-up that governs them. */
async function startsAServer({ context, tree }: ScreeningTerms, targets: SuiteTest[]): Promise<boolean> {
  const { repo, contract } = context;
  const files = unique(targets.flatMap(({ file, failure }) => file ?? failure?.file ?? []));
  const code = [...contract.frozen].filter(([file]) => CODE.test(file));
  const folders = new Set(["", ...files.flatMap(parentsOf)]);
  const setUp = code.filter(
    ([file, reason]) => reason === "runner" && (!file.endsWith("conftest.py") || folders.has(parentsOf(file)[0] ?? "")),
  );
  const own = [...(await readTexts(repo, tree, [...files, ...setUp.map(([file]) => file)])).values()];
  const allCode = [...(await listTree(repo, tree)).keys()].filter((file) => CODE.test(file));
  const index = new PathIndex(allCode, moduleName);
  const helpers = own.flatMap((text) => mentionedPaths(text, false)).flatMap((mention) => index.endingWith(mention));
  const commands = contract.suites.filter(({ name }) => name === targets[0]?.suite).map(({ command }) => command ?? "");
  const texts = [...own, ...(await readTexts(repo, tree, unique(helpers))).values()];
  return (
    texts.some((text) => STARTS_A_SERVER.test(text)) ||
    commands.some((command) => /[^&>]&(?![&>])|start-server/.test(command))
  );
}

async function screenOutage(terms: ScreeningTerms, issue: Issue): Promise<void> {
  const [first] = issue.targets;
  const isOutage = (ownServer: boolean): boolean =>
    issue.targets.every(({ failure }) => failure && outageIn(failure, ownServer));
  if (!first?.failure || !ruleApplies(terms.context.contract.config, "outage", first.file) || !isOutage(false)) return;
  if (!isOutage(await startsAServer(terms, issue.targets))) return;
  const reason = `No change to the code can mend this: ${outageIn(first.failure, false)}.\n${clip(first.failure.message.trim(), 400)}`;
  setAside(issue, "environment", `${reason}\nIf the code is at fault after all, switch off the rule \`outage\`.`);
}

async function screenStreak({ context, store, fixers }: ScreeningTerms, issue: Issue): Promise<void> {
  const limit = context.contract.config.agent.fix.skipAfterConsecutiveUnfixed;
  for (const target of issue.targets) if ((await unfixedStreak(store, target, fixers)) < limit) return;
  const reason = `It stayed unfixed in ${plural(limit, "session")} in a row, and is passed over until it passes on its own.`;
  setAside(issue, "skipped", `${reason} \`fairgreen fix --retry-skipped\` tries it again.`);
}

/** A crash that is gone leaves no result of its own: its file, or its whole suite, simply passes. */
function passesIn({ tests, doubt }: SuiteRun, { id, file, standIn }: SuiteTest): boolean {
  if (doubt) return false;
  if (!standIn) return tests.some((test) => test.id === id && test.status === "passed");
  const now = tests.filter((test) => file === null || test.file === file);
  return now.length > 0 && now.every(({ status }) => status !== "failed");
}

/**
 * The failing files run again. A test that passes then may only need the others gone, which is a fault in the code,
 * so it is flaky only if it also passes in the whole suite.
 */
async function flakyAmong(room: CleanRoom, suite: Suite, targets: SuiteTest[]): Promise<SuiteTest[]> {
  const files = unique(targets.map(({ file }) => file));
  const first = await room.run(suite, files.every((file) => file !== null) ? { files } : {});
  const failed = new Set(first.tests.filter(({ status }) => status === "failed").map(({ id }) => id));
  const doubtful = targets.filter(({ id }) => !failed.has(id));
  const flaky = new Set(files.includes(null) ? doubtful.filter((target) => passesIn(first, target)) : []);
  for (let tries = 0; tries < WHOLE_RUNS && flaky.size < doubtful.length; tries++) {
    const whole = await room.run(suite);
    for (const target of doubtful) if (passesIn(whole, target)) flaky.add(target);
  }
  return [...flaky];
}

async function screenFlakes({ context, tree }: ScreeningTerms, issues: Issue[]): Promise<SuiteTest[]> {
  const failing = issues.flatMap(({ targets }) => targets);
  const bySuite = groupBy(failing, ({ suite }) => suite);
  if (bySuite.size === 0) return [];
  context.progress("running the failing tests again, to tell flaky ones");
  const proven = new Set<SuiteTest>();
  await inCleanRoom(context, tree, async (room) => {
    for (const suite of context.contract.suites) {
      const targets = bySuite.get(suite.name);
      for (const target of targets ? await flakyAmong(room, suite, targets) : []) proven.add(target);
    }
  });
  const isFlaky = (target: SuiteTest): boolean => proven.has(target);
  return issues.flatMap((issue) => {
    const flaky = issue.targets.filter(isFlaky);
    if (flaky.length === issue.targets.length)
      setAside(issue, "flaky", "It passed when the same suite ran again, with no change.");
    else issue.targets = issue.targets.filter((target) => !isFlaky(target));
    return flaky;
  });
}

/** Sets aside, at no cost, the issues that no fixer should be paid for. Returns the tests that proved flaky. */
export async function screen(terms: ScreeningTerms, issues: readonly Issue[]): Promise<SuiteTest[]> {
  const triages = await readTriage(terms);
  for (const issue of issues) {
    const triage = issue.targets[0] && triages.get(testKey(issue.targets[0]));
    if (!triage?.label) await screenOutage(terms, issue);
    if (triage && isOpen(issue)) screenTriage(issue, triage);
    if (isOpen(issue) && !terms.retrySkipped) await screenStreak(terms, issue);
  }
  // The failures of a test that is known to be flaky must not be held against another issue's patch.
  const labelledFlaky = issues.flatMap(({ record, targets }) => (record.outcome === "flaky" ? targets : []));
  return [...labelledFlaky, ...(await screenFlakes(terms, issues.filter(isOpen)))];
}
