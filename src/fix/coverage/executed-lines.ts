import { groupBy, unique } from "../../base/lists.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { type SuiteToRun, selectAffected } from "../../judge/affected.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { type SuiteTest, testsOf } from "../../judge/test-inventory.ts";
import { runsOnlyWhole } from "../../runners/facts.ts";
import type { SuiteRun } from "../../runners/results.ts";
import { asAssignment, functionName } from "../../syntax/forms.ts";
import { descendantsOf, type Tree } from "../../syntax/tree.ts";
import type { Statement } from "./statements.ts";
import { framesOf, functionsOf, spans } from "./test-functions.ts";
import { type TestFunction, type Trace, type Tracer, withTracer } from "./trace.ts";

/** Of a slower suite, only the failing tests' own files are traced for what passes. */
const MAX_WHOLE_SUITE_MS = 10_000;
/** A test that hangs has reached its loop by then. */
const HANG_MS = 5000;

/** A tree without holdouts, what its suites do, and the failing tests in question. A `FixTask` is one. */
export interface Failing {
  tree: string;
  runs: SuiteRun[];
  targets: SuiteTest[];
}

/** A statement of the source that a target executes. */
export interface ExecutedLine {
  file: string;
  /** Where the statement starts. */
  line: number;
  /** How many tests execute it and pass. A test with a table of cases counts once. */
  passingTests: number;
  /** The tests that were seen to execute it. */
  ranIn: TestFunction[];
  /** Its function is on a failure's stack, or is called by the failing test itself. */
  nearFailure: boolean;
  /** Higher is likelier to hold the bug. */
  suspicion: number;
  statement: Statement;
}

/** Failing tests, and what they execute. */
export interface TracedFailures {
  failing: Failing;
  /** Most suspicious first. */
  lines: ExecutedLine[];
  /** Those of all tests. */
  testFunctions: TestFunction[];
  /** A target could not be told from the other tests, so the lines are all that its suite runs. */
  isBlind: boolean;
}

/** The failing tests of one suite. */
interface TracedPart {
  suite: Suite;
  run: SuiteRun;
  targets: SuiteTest[];
  timeoutMs: number | undefined;
}

function partsOf({ contract }: JudgeContext, { runs, targets: all }: Failing): TracedPart[] {
  return contract.suites.flatMap((suite) => {
    const targets = all.filter((target) => target.suite === suite.name);
    const run = runs.find((candidate) => candidate.suite === suite.name);
    if (targets.length === 0 || !run) return [];
    return {
      suite,
      run,
      targets,
      timeoutMs: run.tests.some(({ failure }) => failure?.kind === "hang") ? HANG_MS : undefined,
    };
  });
}

/** A run with passing tests to compare with: those that may reach these statements. */
async function wideJob(
  context: JudgeContext,
  { tree, runs }: Failing,
  part: TracedPart,
  statements: Statement[],
): Promise<SuiteToRun> {
  const { suite, run, targets, timeoutMs } = part;
  if (run.durationMs > MAX_WHOLE_SUITE_MS)
    return { suite, options: { files: unique(targets.flatMap(({ file }) => file ?? [])), timeoutMs } };
  // Some runners load every file for any test, so a file that was only loaded leads to no tests.
  const called = statements.filter(({ inFunction }) => inFunction);
  const changed = unique((called.length > 0 ? called : statements).map(({ file }) => file.path));
  const affected = await selectAffected(context, { tree, changed, targets, known: testsOf(runs) });
  return { suite, options: { files: affected.find((one) => one.suite.name === suite.name)?.options.files, timeoutMs } };
}

function namesIn(nodes: Tree[]): string[] {
  return nodes.filter(({ kind }) => kind.endsWith("identifier")).map(({ text }) => text);
}

/** Load-time statements, such as a regex constant, that these statements use, with one of their users. */
function constantsUsedBy(users: Statement[], loaded: Statement[]): Map<Statement, Statement> {
  const definedBy = (statement: Statement): string[] =>
    statement.nodes.flatMap((node) => (node.kind === "pair" ? [] : (asAssignment(node)?.target.text ?? [])));
  const definitions = groupBy(
    loaded.flatMap((statement) => definedBy(statement).map((name) => ({ name, statement }))),
    ({ name }) => name,
  );
  const used = new Map(users.map((user) => [user, user]));
  // The loop reaches the entries that it adds, so constants made of constants are found too.
  for (const [{ nodes }, user] of used) {
    for (const { statement } of namesIn(nodes).flatMap((name) => definitions.get(name) ?? [])) {
      if (!used.has(statement)) used.set(statement, user);
    }
  }
  return used;
}

/** What a run of a whole suite executed for the targets. If one of them cannot be placed, that is everything. */
function ranFor(trace: Trace, placed: TestFunction[][]): Statement[] {
  const own = new Set([null, ...placed.flat()]);
  const isBlind = placed.some((functions) => functions.length === 0);
  return [...trace].filter(([, tests]) => isBlind || [...tests].some((test) => own.has(test))).map(([found]) => found);
}

type LineEvidence = Pick<ExecutedLine, "passingTests" | "ranIn" | "nearFailure" | "suspicion">;

function weigher(failing: Failing, wide: Trace[], tests: TestFunction[]): (statement: Statement) => LineEvidence {
  const failures = testsOf(failing.runs).filter(({ status }) => status === "failed");
  const red = new Set(failures.flatMap((test) => functionsOf(test, tests)));
  const own = failing.targets.flatMap((test) => functionsOf(test, tests));
  const called = new Set(own.flatMap(({ node }) => namesIn(descendantsOf(node))));
  const allPassing = testsOf(failing.runs).filter(({ status }) => status === "passed").length;
  const frames = failing.targets.flatMap(framesOf);
  return (statement) => {
    const { file, nodes, inFunction } = statement;
    const lines = frames.filter((frame) => frame.file === file.path).map(({ line }) => line);
    const ranIn = wide.flatMap((trace) => [...(trace.get(statement) ?? [])]);
    // What runs outside any known test, as in a hook or a child process, may serve them all.
    const passingTests = ranIn.includes(null) ? allPassing : ranIn.filter((test) => test && !red.has(test)).length;
    const isOnStack = nodes.some(({ startLine }) => lines.includes(startLine));
    const nearFailure =
      called.has(functionName(inFunction)) || (inFunction !== null && lines.some((line) => spans(inFunction, line)));
    const suspicion = 1 / Math.sqrt(1 + passingTests) + (nearFailure ? 0.5 : 0) + (isOnStack ? 0.5 : 0);
    return { passingTests, ranIn: ranIn.filter((test) => test !== null), nearFailure, suspicion };
  };
}

async function traceParts(context: JudgeContext, failing: Failing, tracer: Tracer): Promise<TracedFailures> {
  const { tests } = tracer;
  const executed: Statement[][] = [];
  const wide: Trace[] = [];
  let isBlind = false;
  for (const part of partsOf(context, failing)) {
    const { suite, targets, timeoutMs } = part;
    const alone = await tracer.trace({
      suite,
      options: { only: runsOnlyWhole(suite) ? undefined : targets, timeoutMs },
    });
    if (runsOnlyWhole(suite)) {
      const placed = targets.map((test) => functionsOf(test, tests));
      isBlind ||= placed.some((functions) => functions.length === 0);
      executed.push(ranFor(alone, placed));
      wide.push(alone);
    } else {
      const statements = [...alone.keys()];
      const hasOthers = statements.length > 0 && part.run.tests.length > targets.length;
      executed.push(statements);
      wide.push(hasOthers ? await tracer.trace(await wideJob(context, failing, part, statements)) : alone);
    }
  }
  const ran = unique(executed.flat());
  const weigh = weigher(failing, wide, tests);
  const inFunctions = ran.filter(({ inFunction }) => inFunction);
  const bySuspicion = inFunctions.toSorted((one, other) => weigh(other).suspicion - weigh(one).suspicion);
  // Where no function ran, the tests are about what the files do as they load.
  const users = inFunctions.length > 0 ? bySuspicion : ran;
  const loaded = ran.filter(({ inFunction }) => !inFunction);
  const lines = [...constantsUsedBy(users, loaded)]
    .map(([statement, user]) => ({
      file: statement.file.path,
      line: statement.node.startLine,
      statement,
      ...weigh(user),
    }))
    .sort((one, other) => other.suspicion - one.suspicion);
  return { failing, lines, testFunctions: tests, isBlind };
}

/** What the targets execute in source that is not frozen. JavaScript, TypeScript and Python. */
export async function traceFailures(context: JudgeContext, failing: Failing): Promise<TracedFailures> {
  const traced = await withTracer(context, failing.tree, (tracer) => traceParts(context, failing, tracer));
  return traced ?? { failing, lines: [], testFunctions: [], isBlind: false };
}

/** Those of these lines that no test executes once the tree has become `changed`, by a token or so. */
export async function noLongerExecuted(
  context: JudgeContext,
  failing: Failing,
  { lines, changed }: { lines: ExecutedLine[]; changed: string },
): Promise<ExecutedLine[]> {
  const keyOf = ({ file, index }: Statement): string => `${index} ${file.path}`;
  const statements = lines.map(({ statement }) => statement);
  if (statements.length === 0) return [];
  const executed = new Set<string>();
  await withTracer(context, changed, async (tracer) => {
    for (const part of partsOf(context, failing)) {
      const trace = await tracer.trace(await wideJob(context, failing, part, statements));
      for (const statement of trace.keys()) executed.add(keyOf(statement));
    }
  });
  return lines.filter(({ statement }) => !executed.has(keyOf(statement)));
}
