import { factsOf } from "../../runners/facts.ts";
import { runnerOf } from "../../runners/runners.ts";
import type { Replacement } from "../../syntax/replacements.ts";
import { type Script, scriptsOf, withReplacements } from "../assertions.ts";
import type { FileChange, HealTask, Proposer, ProposerAnswer } from "../proposer.ts";
import type { FailureProof } from "../shapes.ts";
import { rewritesIn, type WaitRewrite } from "./rewrite.ts";

interface RaceMend {
  script: Script;
  rewrites: WaitRewrite[];
}

function changesOf(mends: RaceMend[], choose: (rewrite: WaitRewrite) => Replacement[]): FileChange[] {
  return mends.map(({ script, rewrites }) => withReplacements(script, rewrites.flatMap(choose)));
}

function explain({ path }: Script, { line, sleep }: WaitRewrite): string {
  const wait = `${path}:${line} read its value once, ready or not. It now waits for the same value.`;
  if (!sleep) return wait;
  return sleep.isDropped
    ? `${wait} That takes the place of \`${sleep.text}\`.`
    : `${wait} The sleep before it stays: without it, the claim could hold before anything has happened.`;
}

async function proveItGivesUp(task: HealTask, mends: RaceMend[]): Promise<FailureProof> {
  if (!mends.some(({ rewrites }) => rewrites.some(({ broken }) => broken))) {
    return { state: "not-run", detail: "The tests only claim that something is absent." };
  }
  const { tests } = await task.run({ changes: changesOf(mends, ({ broken, replacements }) => broken ?? replacements) });
  const how = "When the awaited value never came";
  const survivor = tests.find(({ status }) => status === "passed");
  if (survivor) return { state: "survived", detail: `${how}, ${JSON.stringify(survivor.name)} still passed.` };
  return tests.length > 0 && tests.every(({ status, standIn }) => status === "failed" && !standIn)
    ? { state: "proven", detail: `${how}, the tests went red.` }
    : { state: "not-run", detail: `${how}, the tests did not run.` };
}

async function propose(task: HealTask): Promise<ProposerAnswer> {
  const { context, tests } = task;
  const suite = context.contract.suites.find(({ name }) => name === tests[0]?.suite);
  const waitsMs = suite && runnerOf(suite).waitsMs;
  if (!suite || !waitsMs) return { kind: "not-mine" };
  const inBrowser = factsOf(suite).environment === "browser";
  const frames = tests.flatMap(({ failure }) => failure?.stack ?? []);
  const mends = (await scriptsOf(task)).flatMap((script): RaceMend[] => {
    const failedLines = frames.filter(({ file }) => file === script.path).map(({ line }) => line);
    const titles = tests.filter(({ file }) => file === script.path).map(({ name }) => name.split(" > ").at(-1) ?? "");
    const rewrites = rewritesIn({ script, inBrowser, waitsMs, failedLines }, titles);
    return rewrites.length > 0 ? [{ script, rewrites }] : [];
  });
  const reachesFailure = ({ hasFailed }: WaitRewrite): boolean => hasFailed || frames.length === 0;
  if (!mends.some(({ rewrites }) => rewrites.some(reachesFailure))) return { kind: "not-mine" };

  const changes = changesOf(mends, ({ replacements }) => replacements);
  // A value that is plainly wrong looks like a race until one has waited for it.
  if (!(await task.run({ changes })).passed) {
    return { kind: "not-mine", reason: "The tests fail even when their assertions wait." };
  }
  const explanation = mends.flatMap(({ script, rewrites }) => rewrites.map((one) => explain(script, one))).join("\n");
  const proveCanFail = inBrowser ? undefined : (): Promise<FailureProof> => proveItGivesUp(task, mends);
  return { kind: "proposal", changes, explanation, proveCanFail };
}

/** Turns fixed sleeps and one-shot reads into assertions that wait. */
export const raceProposer: Proposer = { name: "races", propose };
