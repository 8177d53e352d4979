import type { PathTest } from "../base/globs.ts";
import { type Scrubber, scrubbedJson } from "../base/secrets.ts";
import { IMPORTED_SUITE, sameTestFinder } from "../judge/same-test.ts";
import { type SuiteTest, testKey } from "../judge/test-inventory.ts";
import { noteClusters } from "../store/runs.ts";
import type { TestName } from "../store/shapes.ts";
import { inTransaction, type Store } from "../store/store.ts";
import { listQuarantines } from "../store/triage/quarantine.ts";
import { readStandings, type Standing } from "../store/triage/standing.ts";
import { nameOfTest } from "../store/triage/test-name.ts";
import { changeSignature, hasImports, moveFailures, readSignatures, renameTest } from "../store/triage/twins.ts";
import { type Cause, causeFinder, withFailedTry } from "../triage/clusters.ts";
import { staleSignOf } from "../triage/signs.ts";
import { hasSameCause, mayBeSameFailure } from "../triage/twins.ts";
import { RunReader } from "./run-reader.ts";

const MAX_CLUSTERS = 500;

/** A failure that no run has had a later word on. */
interface OpenFailure {
  test: SuiteTest;
  cluster: Standing;
  signature: string;
  isImported: boolean;
}

/**
 * Keeps one failure in one cluster, whether CI reports it or it is run here, and whichever came first. A run here knows
 * its tests and their causes best, so its names and signatures take the place of a report's, and of an earlier release's.
 */
export class Twins {
  private readonly renamed = new Set<string>();
  private readonly signed = new Set<string>();

  private constructor(
    private readonly store: Store,
    private readonly isTestSide: PathTest,
    private readonly open: OpenFailure[],
    private readonly quarantined: TestName[],
  ) {}

  static async read(store: Store, isTestSide: PathTest): Promise<Twins> {
    const reader = new RunReader(store);
    const clusters = await readStandings(store, { status: "failing", limit: MAX_CLUSTERS });
    const ids = clusters.map(({ id }) => id);
    const signatures = await readSignatures(store, "id", ids);
    const open: OpenFailure[] = [];
    for (const cluster of clusters) {
      const isImported = (await reader.run(cluster.lastRunId)).record.source === "import";
      const { tests } = await reader.failuresOf(cluster.id, cluster.lastRunId);
      open.push(...tests.map((test) => ({ test, cluster, signature: signatures.get(cluster.id) ?? "", isImported })));
    }
    const quarantined = (await listQuarantines(store)).map(({ test }) => test);
    return new Twins(store, isTestSide, open, quarantined);
  }

  /** Each open failure whose test is among these. A test that only a report had named takes its name from them. */
  private async meet(tests: readonly SuiteTest[]): Promise<[OpenFailure, SuiteTest][]> {
    const named = tests.filter(({ suite }) => suite !== IMPORTED_SUITE);
    const unnamed = [...this.open.map(({ test }) => test), ...this.quarantined].filter(
      ({ suite }) => suite === IMPORTED_SUITE,
    );
    const findSame = sameTestFinder(unnamed.length > 0 ? named : []);
    for (const test of unnamed) {
      const [same, other] = findSame(test);
      if (!same || other) continue;
      if (!this.renamed.has(testKey(test))) await inTransaction(this.store, (locked) => renameTest(locked, test, same));
      this.renamed.add(testKey(test));
      Object.assign(test, nameOfTest(same));
    }
    const failing = new Map(tests.filter((test) => withFailedTry(test).failure).map((test) => [testKey(test), test]));
    return this.open.flatMap((open): [OpenFailure, SuiteTest][] => {
      const test = failing.get(testKey(open.test));
      return test ? [[open, test]] : [];
    });
  }

  private goesOn({ test: earlier, isImported }: OpenFailure, test: SuiteTest, isImport: boolean): boolean {
    const now = withFailedTry(test);
    return isImported === isImport ? hasSameCause(earlier, now, this.isTestSide) : mayBeSameFailure(earlier, now);
  }

  /** For a report's tests: a failure that goes on stays in its cluster. */
  async inImport<T extends SuiteTest>(tests: readonly T[]): Promise<T[]> {
    const causes = new Map<SuiteTest, Cause>();
    for (const [open, test] of this.open.length + this.quarantined.length > 0 ? await this.meet(tests) : []) {
      if (!causes.has(test) && this.goesOn(open, test, true))
        causes.set(test, { signature: open.signature, title: open.cluster.title });
    }
    return tests.map((test) => (causes.has(test) ? { ...test, cause: causes.get(test) } : test));
  }

  private async follow({ test, cluster }: OpenFailure, cause: Cause): Promise<void> {
    await inTransaction(this.store, async (locked) => {
      const [twin] = (await readSignatures(locked, "signature", [cause.signature])).keys();
      if (twin === cluster.id) return;
      if (!twin && !this.signed.has(cluster.id)) return changeSignature(locked, cluster.id, cause.signature);
      const to = twin ?? (await noteClusters(locked, cluster.lastRunId, [cause])).get(cause.signature) ?? "";
      await moveFailures(locked, test, cluster, to);
    });
  }

  /** Call it before a run that was made here is recorded. */
  async inLocalRun(tests: readonly SuiteTest[]): Promise<void> {
    const findCause = causeFinder(this.isTestSide);
    const causes = new Map(
      tests.map(withFailedTry).flatMap((test) => (test.failure ? [[testKey(test), findCause(test)]] : [])),
    );
    const inUse = new Set([...causes.values()].map(({ signature }) => signature));
    for (const { cluster, signature } of this.open) if (inUse.has(signature)) this.signed.add(cluster.id);
    for (const [open, test] of await this.meet(tests)) {
      const cause = causes.get(testKey(test));
      const mayDiffer = open.isImported || staleSignOf(open.test)?.kind === "locator";
      if (!cause || !mayDiffer || !this.goesOn(open, test, false)) continue;
      await this.follow(open, cause);
      const [holder] = (await readSignatures(this.store, "signature", [cause.signature])).keys();
      if (holder === open.cluster.id) this.signed.add(holder);
    }
  }
}

/** Most projects import nothing, and their runs pay one query for this. */
export async function joinTwins(
  store: Store,
  tests: readonly SuiteTest[],
  { scrub, isTestSide }: { scrub: Scrubber; isTestSide: PathTest },
): Promise<void> {
  if (!tests.some((test) => staleSignOf(test)?.kind === "locator") && !(await hasImports(store))) return;
  await (await Twins.read(store, isTestSide)).inLocalRun(scrubbedJson(tests, scrub));
}
