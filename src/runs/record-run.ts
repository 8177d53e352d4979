import { type Scrubber, scrubbedJson, secretScrubber } from "../base/secrets.ts";
import type { Suite } from "../config/suite-schema.ts";
import type { JudgeContext } from "../judge/context.ts";
import { isAcceptedFinding, type JudgeOptions } from "../judge/judge.ts";
import type { Judgement } from "../judge/judgement.ts";
import { secretSourcesOf } from "../judge/scrubber.ts";
import { type SuiteTest, testsOf } from "../judge/test-inventory.ts";
import { hold } from "../repo/held.ts";
import type { Head } from "../repo/repo.ts";
import type { Store } from "../store/store.ts";
import { notesOfTest } from "../triage/breakage.ts";
import { testSideOf } from "../triage/clusters.ts";
import type { BranchRecord } from "./branch-record.ts";
import { coverageOf } from "./coverage.ts";
import type { Recipe } from "./replay/folder.ts";
import { splitPatch } from "./replay/patch-parts.ts";
import { type Shared, sharedTrees } from "./replay/shared-trees.ts";
import { toolVersions } from "./replay/tool-versions.ts";
import { EVIDENCE, type RunRecord } from "./run-record.ts";
import { withRecorder } from "./run-recorder.ts";
import { keepSightings, withBreakage } from "./sightings.ts";
import { joinTwins } from "./twins.ts";
import { RUNS_OWNER } from "./upkeep/prune.ts";

interface FinishedRun extends Pick<JudgeOptions, "deep" | "partial"> {
  /** For a caller that must know it beforehand. */
  id?: string;
  context: JudgeContext;
  judgement: Judgement;
  head: Head;
  source: string;
  /** Left out for a judgement that was reached earlier. It is then dated by how long its suites took. */
  startedAt?: Date;
  pullRequest?: BranchRecord;
  onOffer?: boolean;
  /** What a person asked for, and the suites as they were cut down to it. */
  part?: { typed: string; suites: readonly Suite[] };
}

const outputName = (suite: string, index: number): string =>
  `output-${index + 1}-${suite.replace(/[^\w.-]+/g, "_")}.log`;

async function prepareToShare(run: FinishedRun): Promise<Shared & { scrub: Scrubber }> {
  const { context, judgement, head, pullRequest } = run;
  const { repo, contract } = context;
  // In CI, HEAD is often a merge commit that no one else can fetch.
  const base = (pullRequest ? contract.tree : head.tree) ?? (await repo.git.text(["mktree"]));
  const trees = { base, contract: contract.tree, judged: judgement.tree };
  const { files, ...sources } = secretSourcesOf(context);
  const scrub = secretScrubber(repo.root, files, sources);
  // What config and fixtures set is in tracked files, and may be all over the tests: it is no reason to withhold them.
  const untracked = secretScrubber(repo.root, files, { ...sources, settings: [], fixtures: [] });
  return { ...(await sharedTrees(repo, trees, untracked, testSideOf(contract))), scrub };
}

function recipeOf(run: FinishedRun, { trees, withheld }: Shared, scrub: Scrubber): Recipe {
  const { repo, contract, localFiles } = run.context;
  const { runs, notes } = run.judgement;
  const { agent: _, ...config } = contract.config;
  return {
    trees,
    withheld,
    commit: run.pullRequest?.base ?? run.head.commit,
    config: scrubbedJson(config, scrub),
    frozenPaths: contract.config.contract.frozen,
    suites: runs.map(({ suite }) => suite),
    options: {
      deep: run.deep ?? false,
      partial: run.partial ?? false,
      accepted: notes.some(isAcceptedFinding),
      admitsAdditions: contract.admitsAdditions,
    },
    ...(run.part && {
      parts: Object.fromEntries(run.part.suites.flatMap(({ name, part }) => (part ? [[name, part]] : []))),
    }),
    carried: localFiles.copied,
    tools: toolVersions(repo.root, contract.suites, runs),
  };
}

/** Stores a judgement with all that it takes to judge the same again elsewhere, and without secrets. */
export async function recordRun(store: Store, run: FinishedRun): Promise<RunRecord> {
  const { context, judgement, head, source } = run;
  const { repo, contract } = context;
  const { verdict, isolation, tree, patchDigest, findings, notes, probes, checks, runs } = judgement;
  const startedAt = run.startedAt ?? new Date(Date.now() - runs.reduce((sum, { durationMs }) => sum + durationMs, 0));
  const { scrub, ...shared } = await prepareToShare(run);
  await keepSightings(store, runs, scrub);
  const record = await withRecorder(
    { id: run.id, store, repo, scrub, isTestSide: testSideOf(contract) },
    async (recorder) => {
      const tests: SuiteTest[] = [];
      for (const run of runs)
        for (const test of testsOf([run]))
          tests.push(
            test.status === "failed"
              ? await withBreakage(store, test, { notes: notesOfTest(run.locatorNotes, test) })
              : test,
          );
      await joinTwins(store, tests, { scrub, isTestSide: testSideOf(contract) });
      await recorder.addTests(tests);
      for (const [name, bytes] of runs.flatMap(({ files }) => [...(files ?? [])]))
        await recorder.addAttachment(name, bytes);
      await recorder.addFile(EVIDENCE.recipe, `${JSON.stringify(recipeOf(run, shared, scrub), null, 2)}\n`);
      const { contract: toContract, judged } = shared.patches;
      for (const part of [...splitPatch(EVIDENCE.contractPatch, toContract), ...splitPatch(EVIDENCE.patch, judged)])
        await recorder.addFile(...part);
      for (const [index, { suite, output }] of runs.entries())
        await recorder.addFile(outputName(suite, index), scrub(output));
      return {
        verdict,
        findings,
        notes,
        probes,
        checks,
        isolation,
        coverage: await coverageOf(run),
        ...(run.onOffer && { onOffer: true }),
        pullRequest: run.pullRequest && scrubbedJson(run.pullRequest, scrub),
        suites: runs.map(({ suite, exitCode, doubt, commands, durationMs }, index) => {
          return { name: suite, exitCode, doubt, commands, durationMs, output: outputName(suite, index) };
        }),
        contract: { origin: contract.origin, tree: contract.tree, byHooks: contract.seal?.byHooks },
        tree,
        patchDigest,
        source,
        branch: head.branch,
        commit: head.commit,
        startedAt: startedAt.toISOString(),
      };
    },
  );
  // A rebase may leave no commit with that tree. The run is whole without the ref, and a prune makes up for it.
  await hold(repo, RUNS_OWNER, [shared.trees.base]).catch(() => {});
  return record;
}
