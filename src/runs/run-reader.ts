import type { Store } from "../store/store.ts";
import { localNamer, readForwards } from "../store/triage/twins.ts";
import { withFailedTry } from "../triage/clusters.ts";
import { loadRun, type StoredRun } from "./history.ts";
import type { RecordedTest } from "./run-record.ts";

/** A cluster is shown, and healed, by no more of its tests than this. */
const MAX_TESTS = 200;

interface ClusterFailures {
  tests: RecordedTest[];
  count: number;
}

async function failuresByCluster(store: Store, run: StoredRun): Promise<Map<string, ClusterFailures>> {
  const { failures, tests, retried = 0 } = run.record;
  const clusters = new Map<string, ClusterFailures>();
  const [named, forwards] = await Promise.all([localNamer(store), readForwards(store)]);
  for await (const test of retried === 0 && failures.length >= tests.failed ? failures : run.readTests()) {
    if (!test.cluster) continue;
    const id = forwards.get(test.cluster) ?? test.cluster;
    const cluster = clusters.get(id) ?? { tests: [], count: 0 };
    if (cluster.count++ < MAX_TESTS) cluster.tests.push(named(withFailedTry(test)));
    clusters.set(id, cluster);
  }
  return clusters;
}

/** Reads each run once, however many clusters it has. */
export class RunReader {
  private readonly runs = new Map<string, Promise<StoredRun>>();
  private readonly failures = new Map<string, Promise<Map<string, ClusterFailures>>>();

  constructor(private readonly store: Store) {}

  run(id: string): Promise<StoredRun> {
    const run = this.runs.get(id) ?? loadRun(this.store, id);
    this.runs.set(id, run);
    return run;
  }

  async failuresOf(clusterId: string, runId: string): Promise<ClusterFailures> {
    const failures = this.failures.get(runId) ?? this.run(runId).then((run) => failuresByCluster(this.store, run));
    this.failures.set(runId, failures);
    return (await failures).get(clusterId) ?? { tests: [], count: 0 };
  }
}
