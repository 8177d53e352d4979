import path from "node:path";
import { writeAtomically } from "../base/files.ts";
import type { JudgeContext } from "../judge/context.ts";
import type { Judgement } from "../judge/judgement.ts";
import { type SuiteTest, testsOf } from "../judge/roll-call.ts";
import type { Head } from "../repo/repo.ts";
import { patchBetween } from "../repo/trees.ts";
import { insertRun, noteCluster } from "../store/runs.ts";
import { newId, type Store } from "../store/store.ts";
import { clusterFailures } from "../triage/clusters.ts";
import { runFolder } from "./history.ts";
import { countTests, EVIDENCE, RUN_RECORD_VERSION, type RunRecord } from "./run-record.ts";

export interface FinishedRun {
  context: JudgeContext;
  judgement: Judgement;
  head: Head;
  source: string;
  startedAt: Date;
}

const outputName = (suite: string, index: number): string =>
  `output-${index + 1}-${suite.replace(/[^\w.-]+/g, "_")}.log`;

async function saveEvidence(store: Store, folder: string, files: [string, string | Buffer][]): Promise<string> {
  const blobs: Record<string, string> = {};
  for (const [name, content] of files) {
    blobs[name] = await store.blobs.put(content);
    writeAtomically(path.join(folder, name), content);
  }
  return JSON.stringify(blobs);
}

/** Stores a judgement as a folder of evidence and rows. The rows come last, so a listed run is always whole. */
export async function recordRun(store: Store, run: FinishedRun): Promise<RunRecord> {
  const { context, judgement, head, source, startedAt } = run;
  const { repo, contract } = context;
  const { verdict, isolation, tree, patchDigest, findings, notes, probes, runs } = judgement;
  const id = newId();
  const tests = testsOf(runs);
  const clusterIds = new Map<SuiteTest, string>();
  const clusters: RunRecord["clusters"] = [];
  for (const cluster of clusterFailures(tests, contract)) {
    const clusterId = await noteCluster(store, id, cluster.signature, cluster.title);
    for (const test of cluster.tests) clusterIds.set(test, clusterId);
    clusters.push({ id: clusterId, title: cluster.title, failures: cluster.tests.length });
  }

  const record: RunRecord = {
    ...{ version: RUN_RECORD_VERSION, id, verdict, tests: countTests(tests), findings, notes, probes, isolation },
    failures: [...clusterIds].map(([test, cluster]) => ({ ...test, cluster })),
    clusters,
    suites: runs.map(({ suite, exitCode, doubt, commands, durationMs }, index) => {
      return { name: suite, exitCode, doubt, commands, durationMs, output: outputName(suite, index) };
    }),
    contract: { origin: contract.origin, tree: contract.tree },
    ...{ tree, patchDigest, source, branch: head.branch, commit: head.commit },
    startedAt: startedAt.toISOString(),
    durationMs: Date.now() - startedAt.getTime(),
  };
  const evidence = await saveEvidence(store, runFolder(repo, id), [
    [EVIDENCE.record, `${JSON.stringify(record, null, 2)}\n`],
    [EVIDENCE.tests, JSON.stringify(tests)],
    [EVIDENCE.patch, await patchBetween(repo, contract.tree, tree)],
    ...runs.map(({ suite, output }, index): [string, string] => [outputName(suite, index), output]),
  ]);
  await insertRun(
    store,
    {
      ...{ id, source, verdict, evidence, branch: head.branch, head_commit: head.commit, ...record.tests },
      started_at: record.startedAt,
      duration_ms: record.durationMs,
    },
    tests.map((test) => ({
      suite: test.suite,
      test_id: test.id,
      status: test.status,
      duration_ms: Math.round(test.durationMs),
      flaky: test.flaky ? 1 : 0,
      cluster_id: clusterIds.get(test) ?? null,
    })),
  );
  return record;
}
