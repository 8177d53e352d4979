import { Refusal } from "../base/refusal.ts";
import type { Suite } from "../config/suite-schema.ts";
import type { Contract } from "../contract/contract.ts";
import { type JudgeOptions, judge } from "../judge/judge.ts";
import type { Judgement } from "../judge/judgement.ts";
import type { Invocation } from "./invocation.ts";
import { type Judging, openJudging } from "./judging/open.ts";
import { nothingNamed, readPart, suitesOfPart } from "./part.ts";
import { recordRun } from "./record-run.ts";
import type { RunRecord } from "./run-record.ts";

export interface JudgedRun {
  judgement: Judgement;
  record: RunRecord;
}

/** Adds what a second reader says to a judgement. */
export type SecondReading = (judging: Judging, judgement: Judgement) => Promise<Judgement>;

interface RunOrder {
  /** The name of one, or else a test file, a folder or a test's name. */
  suite?: string;
  deep?: boolean;
  read?: SecondReading;
}

interface WorkingTreeRequest extends Pick<JudgeOptions, "suites" | "deep" | "partial"> {
  /** The command that asks. */
  source: string;
  id?: string;
  onOffer?: boolean;
  /** Says which tests, if `suites` are cut down to some. */
  part?: string;
  read?: SecondReading;
}

/** Judges the user's tree as it is, and records the run. */
export async function judgeWorkingTree(
  judging: Judging,
  { source, read, part: typed, ...options }: WorkingTreeRequest,
): Promise<JudgedRun> {
  const { state, context, store } = judging;
  const startedAt = new Date();
  const judged = await judge(context, state.tree, options);
  const judgement = read ? await read(judging, judged) : judged;
  const part = typed === undefined ? undefined : { typed, suites: options.suites ?? [] };
  const finished = { context, judgement, head: state.head, source, startedAt, ...options, part };
  return { judgement, record: await recordRun(store, finished) };
}

export function selectSuites({ suites }: Contract, name: string | undefined): Suite[] {
  const selected = suites.filter((suite) => name === undefined || suite.name === name);
  if (selected.length > 0) return selected;
  throw new Refusal("SUITE_UNKNOWN", {
    problem: `The contract has no suite "${name}".`,
    remedy: `Its suites are: ${suites.map((suite) => suite.name).join(", ")}.`,
  });
}

/** It is no verdict on the project, so it is recorded as one that stands for nothing else. */
async function runPart(
  from: Invocation,
  judging: Judging,
  typed: string,
  { deep, read }: RunOrder,
): Promise<RunRecord> {
  const suites = await suitesOfPart(judging, await readPart(judging, from.cwd, typed));
  if (suites.length === 0) throw nothingNamed(typed, judging.context.contract.suites);
  const readIfFound: SecondReading = async (_, judgement) => {
    const isFound = judgement.runs.some(({ tests, doubt }) => tests.length > 0 || doubt);
    if (!isFound) throw nothingNamed(typed, judging.context.contract.suites);
    return read ? read(judging, judgement) : judgement;
  };
  return (await judgeWorkingTree(judging, { source: "run", suites, deep, part: typed, read: readIfFound })).record;
}

export async function run(from: Invocation, { suite, deep, read }: RunOrder): Promise<RunRecord> {
  const judging = await openJudging(from, "working", "in-force");
  const { contract } = judging.context;
  if (suite !== undefined && !contract.suites.some(({ name }) => name === suite))
    return runPart(from, judging, suite, { deep, read });
  return (await judgeWorkingTree(judging, { source: "run", suites: selectSuites(contract, suite), deep, read })).record;
}
