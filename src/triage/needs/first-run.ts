import path from "node:path";
import { parentsOf } from "../../base/globs.ts";
import { unique } from "../../base/lists.ts";
import { isSecretFile } from "../../base/secrets.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { inCleanRoom } from "../../judge/clean-room.ts";
import type { TrialContext } from "../../judge/context.ts";
import { countsAsFailure } from "../../judge/quarantine.ts";
import { downloadsAsItBuilds, keepDownloads } from "../../judge/trial/downloads.ts";
import { outsideTrial, underTrial } from "../../judge/trial/policy.ts";
import { readTexts } from "../../repo/trees.ts";
import type { SuiteRun } from "../../runners/results.ts";
import type { RunOptions } from "../../suites/run-suite.ts";
import { outageIn } from "../outage.ts";
import { resultIn, steadyDifferences, WHOLE_SUITE } from "./behaviour.ts";
import { Experiment, runIn, type SuiteSetting, selecting } from "./experiment.ts";
import { findLacks, lackRefusal } from "./lacks.ts";

/** With more ignored files than this, their folders are let in whole. */
const MAX_SINGLE_FILES = 16;

/** The person's own server is often running. Tests are better off apart from it. */
const PORT_TAKEN = /EADDRINUSE|address already in use/i;

/** A run of the person's own tree, before any change. */
export interface FirstRun<T extends { runs: SuiteRun[] }> {
  tree: string;
  /** Called again whenever the policy has had to give more. */
  run(context: TrialContext): Promise<T>;
  /** The tests that `run` runs, if it is not all. */
  scope?(suite: Suite): RunOptions;
}

type Ran = { suite: Suite; run: SuiteRun };

const idsIn = (...runs: SuiteRun[]): string[] =>
  unique([WHOLE_SUITE, ...runs.flatMap(({ tests }) => tests.map(({ id }) => id))]);

function troubleIn({ doubt, tests }: SuiteRun): string[] {
  const troubled = tests.filter((test) => countsAsFailure(test) || test.status === "skipped");
  return [...(doubt ? [WHOLE_SUITE] : []), ...troubled.map(({ id }) => id)];
}

function bySuite({ contract }: TrialContext, runs: SuiteRun[]): Ran[] {
  return contract.suites.flatMap((suite) =>
    runs.filter((run) => run.suite === suite.name).map((run) => ({ suite, run })),
  );
}

/** Has a build that failed for want of its packages download them, as the person's own code. */
async function withDownloads(context: TrialContext, tree: string, ran: Ran[]): Promise<TrialContext> {
  let fitted = context;
  for (const { suite, run } of ran) {
    const isUnbuilt = run.doubt !== null || run.tests.some(({ failure }) => failure?.kind === "build");
    if (!isUnbuilt || !downloadsAsItBuilds(suite) || !context.sandbox.confinesWrites) continue;
    context.progress(`letting ${suite.name} download what it needs`);
    const folder = await inCleanRoom(outsideTrial(context), tree, async (room) => {
      const outside = await room.run(suite);
      const differs = steadyDifferences(troubleIn(run), [run], [outside]).size > 0;
      return differs ? keepDownloads(context.repo.root, suite, room.room.cache) : null;
    });
    if (folder) fitted = underTrial(fitted, { downloads: { ...fitted.trial.downloads, [suite.runner]: folder } });
  }
  return fitted;
}

/** For a machine that takes up work which another has planned, and has its own packages or none. */
export async function withOwnDownloads(planned: TrialContext, tree: string): Promise<TrialContext> {
  const context = underTrial(planned, { downloads: {} });
  const ran: Ran[] = [];
  for (const suite of context.contract.suites.filter(downloadsAsItBuilds))
    ran.push({ suite, run: await runIn({ context, suite }, tree, { bail: true }) });
  return withDownloads(context, tree, ran);
}

function ignoredKeptOut({ localFiles, trial }: TrialContext): string[] {
  const given = new Set([...localFiles.copied, ...localFiles.borrowed]);
  const files = [...trial.ownLocalFiles.copied, ...trial.ownLocalFiles.borrowed].filter((file) => !given.has(file));
  if (files.length <= MAX_SINGLE_FILES) return files;
  const folders = new Set(trial.ownLocalFiles.folders);
  return unique(files.map((file) => parentsOf(file).findLast((folder) => folders.has(folder)) ?? file));
}

/** A test that fails early never comes to the fixture that it names, so no run shows that need. */
async function namedByFailures({ repo }: TrialContext, tree: string, ran: Ran[], files: string[]): Promise<string[]> {
  const failing = unique(ran.flatMap(({ run }) => run.tests.filter(countsAsFailure).flatMap(({ file }) => file ?? [])));
  const texts = [...(await readTexts(repo, tree, failing)).values()];
  return files.filter((file) => !isSecretFile(file) && texts.some((text) => text.includes(path.posix.basename(file))));
}

/** Tests get the ignored files that make a difference to any of them or that a failing one names, and no others. */
async function withIgnoredFiles<T extends { runs: SuiteRun[] }>(
  context: TrialContext,
  { tree, scope }: FirstRun<T>,
  ran: Ran[],
): Promise<TrialContext> {
  const keptOut = ignoredKeptOut(context);
  if (keptOut.length === 0) return context;
  const needed = await namedByFailures(context, tree, ran, keptOut);
  const adding = (some: string[]): TrialContext =>
    underTrial(context, { ignored: unique([...context.trial.ignored, ...some]) });
  for (const { suite, run } of ran) {
    context.progress(`finding the ignored files that ${suite.name} needs`);
    const settingWith = (some: string[]): SuiteSetting => ({ context: adding(some), suite });
    const withAll = await runIn(settingWith(keptOut), tree, scope?.(suite) ?? {});
    const ids = idsIn(run, withAll);
    const experiment = await Experiment.confirm(tree, ids, [{ context, suite }, run], [settingWith(keptOut), withAll]);
    if (experiment) needed.push(...((await experiment.search(keptOut, settingWith, withAll)) ?? []));
  }
  return needed.length > 0 ? adding(needed) : context;
}

/**
 * Runs the tests that failed or skipped again as a plain run would, and refuses if they behave differently. With
 * nothing to fix they all run, since the person may have come for a test that fails only there.
 */
async function compareWithOutside<T extends { runs: SuiteRun[] }>(
  context: TrialContext,
  { tree, scope }: FirstRun<T>,
  ran: Ran[],
): Promise<void> {
  const allPass = ran.every(({ run }) => !run.doubt && !run.tests.some(countsAsFailure));
  for (const { suite, run } of ran) {
    const trouble = troubleIn(run);
    if (trouble.length === 0 && !allPass) continue;
    context.progress(`checking that ${suite.name} lacks nothing`);
    const own: SuiteSetting = { context: outsideTrial(context), suite };
    const isWhole = allPass || run.doubt !== null;
    const options = isWhole ? (scope?.(suite) ?? {}) : selecting(trouble, [run]);
    const outside = await runIn(own, tree, { ...options, once: !allPass });
    if (outside.doubt?.cause === "no-start") continue;
    const ids = (allPass ? idsIn(run, outside) : trouble).filter((id) => {
      const [test, failure] = [resultIn(run, id), resultIn(outside, id)?.failure];
      if (PORT_TAKEN.test(failure?.message ?? "")) return false;
      if (!test?.failure || !failure || !outageIn(failure, false)) return true;
      // No line of config would help, and this is the failure that says why.
      test.failure = failure;
      return false;
    });
    const experiment = await Experiment.confirm(tree, ids, [{ context, suite }, run], [own, outside]);
    const lacks = experiment && (await findLacks(context, suite, experiment));
    if (experiment && lacks) throw lackRefusal(context, suite, experiment, lacks);
  }
}

/**
 * Makes the first run under the policy for trial code, and sees to it that the tests do there as they do outside.
 * Downloads and ignored files are given as needed. For anything else it refuses, and names the line that allows it.
 */
export async function fitToTests<T extends { runs: SuiteRun[] }>(
  given: TrialContext,
  first: FirstRun<T>,
): Promise<{ context: TrialContext; result: T }> {
  let context = given;
  let result = await first.run(context);
  const steps = [
    (ran: Ran[]): Promise<TrialContext> => withDownloads(context, first.tree, ran),
    (ran: Ran[]): Promise<TrialContext> => withIgnoredFiles(context, first, ran),
  ];
  for (const step of steps) {
    const fitted = await step(bySuite(context, result.runs));
    if (fitted !== context) [context, result] = [fitted, await first.run(fitted)];
  }
  await compareWithOutside(context, first, bySuite(context, result.runs));
  return { context, result };
}
