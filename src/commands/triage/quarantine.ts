import { Refusal } from "../../base/refusal.ts";
import { openDecider, requireReason } from "../../runs/decider.ts";
import { loadRun } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import type { RecordedTest } from "../../runs/run-record.ts";
import type { Quarantine, TestName } from "../../store/shapes.ts";
import { now, type Store } from "../../store/store.ts";
import { readOpenRuns } from "../../store/triage/open.ts";
import { auditSubject, deleteQuarantine, listQuarantines, saveQuarantine } from "../../store/triage/quarantine.ts";
import { settleRuns } from "../../store/triage/settle.ts";
import { nameOfTest, testDigest } from "../../store/triage/test-name.ts";

const SEARCHED_RUNS = 100;
const LISTED_MATCHES = 8;

interface TestQuery {
  /** Its id, or its name with or without its groups. */
  test: string;
  suite?: string;
}

function matches({ test: wanted, suite }: TestQuery, test: TestName): boolean {
  const isNamed = test.id === wanted || test.name === wanted || test.name.endsWith(` > ${wanted}`);
  return isNamed && (suite ?? test.suite) === test.suite;
}

/** A quarantine is for exactly one test. */
function theOne<T extends TestName>({ test: wanted }: TestQuery, found: T[], remedy: string): T {
  const exact = found.filter(({ id }) => id === wanted);
  const [test, other] = exact.length > 0 ? exact : found;
  if (test && !other) return test;
  if (!test) throw new Refusal("TEST_NOT_FOUND", { problem: `No test is called "${wanted}".`, remedy });
  const listed = found.slice(0, LISTED_MATCHES).map(({ suite, id }) => `  ${JSON.stringify(id)} --suite ${suite}`);
  throw new Refusal("TEST_AMBIGUOUS", {
    problem: `${found.length} tests are called "${wanted}".`,
    remedy: ["Name one of them:", ...listed].join("\n"),
  });
}

/** Looks among the runs that have the latest word on something. In each suite, the newest that has such a test counts. */
async function findTest(store: Store, query: TestQuery): Promise<RecordedTest> {
  await settleRuns(store);
  const found = new Map<string, RecordedTest>();
  for (const { id } of (await readOpenRuns(store)).reverse().slice(0, SEARCHED_RUNS)) {
    const seenSuites = new Set([...found.values()].map(({ suite }) => suite));
    for await (const test of (await loadRun(store, id)).readTests())
      if (!seenSuites.has(test.suite) && matches(query, test)) found.set(testDigest(test), test);
  }
  return theOne(query, [...found.values()], "Give its name as `fairgreen run` prints it. It must have run once.");
}

export async function quarantineTest(
  from: Invocation,
  request: TestQuery & { until?: string; reason?: string },
): Promise<Quarantine> {
  const reason = requireReason(request.reason, "A quarantine", "quarantine TEST --until DATE");
  const end = Date.parse(request.until ?? "");
  const until = Number.isNaN(end) ? "" : new Date(end).toISOString();
  if (until <= now()) {
    throw new Refusal("QUARANTINE_END", {
      problem: "A quarantine needs an end, and that must be in the future.",
      remedy: "Give one, as in: --until 2030-03-01",
    });
  }
  const decider = await openDecider(from);
  const test = await findTest(decider.store, request);
  if (test.standIn) {
    throw new Refusal("NOT_A_TEST", {
      problem: `"${test.id}" stands for a file or a build that failed. Other tests did not run because of it.`,
      remedy: "Mend it first. Only a single test can be quarantined.",
    });
  }
  const decision = { action: "quarantine", subject: auditSubject(test), reason: `${reason} (until ${until})` };
  return decider.decide(decision, (store) =>
    saveQuarantine(store, { test: nameOfTest(test), until, reason, by: decider.actor }),
  );
}

/** Ends a quarantine before its date. */
export async function releaseTest(from: Invocation, request: TestQuery & { reason?: string }): Promise<Quarantine> {
  const decider = await openDecider(from);
  const held = (await listQuarantines(decider.store)).map((quarantine) => ({ ...quarantine.test, quarantine }));
  const found = held.filter((test) => matches(request, test));
  const { quarantine } = theOne(request, found, "`fairgreen quarantine` lists the tests that are in quarantine.");
  const decision = {
    action: "release",
    subject: auditSubject(quarantine.test),
    reason: request.reason?.trim() || null,
  };
  await decider.decide(decision, (store) => deleteQuarantine(store, quarantine.id));
  return quarantine;
}
