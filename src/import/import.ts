import { listSome, unique } from "../base/lists.ts";
import { isFixture, secretScrubber } from "../base/secrets.ts";
import { openRepo } from "../repo/repo.ts";
import { listEnvFiles } from "../repo/snapshot.ts";
import type { Invocation } from "../runs/invocation.ts";
import { EVIDENCE, type RecordedTest, type RunRecord } from "../runs/run-record.ts";
import { withRecorder } from "../runs/run-recorder.ts";
import { Twins } from "../runs/twins.ts";
import { openStore } from "../store/store.ts";
import { listQuarantines } from "../store/triage/quarantine.ts";
import { branchInCi, commitInCi, resolveCommit } from "./commit.ts";
import { type FoundReport, findReports } from "./find-reports.ts";
import { isNamedAsTestSide } from "./foreign-paths.ts";
import { Importer } from "./importer.ts";
import { localNames } from "./local-names.ts";
import { withSmallHeap } from "./small-heap.ts";
import { ToldTwice } from "./told-twice.ts";

/** The code that some reports tested. */
export type Tested = { commit?: string; branch?: string };

interface ImportRequest extends Tested {
  reports: string[];
  /** The folder of an upload. Its reports get no file and no variable of this machine. */
  uploadedTo?: string;
  /** Says what was uploaded. It is kept with the run. */
  receipt?: string;
}

/** Records JUnit reports and Playwright's blob reports from elsewhere as one run. It needs no config, and runs nothing. */
export async function importReports(from: Invocation, request: ImportRequest): Promise<RunRecord> {
  const startedAt = new Date().toISOString();
  const repo = await openRepo(from.cwd);
  const { uploadedTo } = request;
  const { reports, missing } = findReports(uploadedTo ?? from.cwd, request.reports);
  const givenCommit = request.commit === undefined ? null : await resolveCommit(repo, request.commit);
  const store = await openStore(repo);
  const named = await listEnvFiles(repo.git);
  const files = named.filter((file) => !isFixture(file));
  const scrub = secretScrubber(repo.root, files, { fixtures: named.filter(isFixture) });
  const counts = ({ standIn }: RecordedTest): boolean => !standIn;
  const isBlob = ({ name }: FoundReport): boolean => /\.zip$/i.test(name);
  const [blobs, others] = [reports.filter(isBlob), reports.filter((report) => !isBlob(report))];
  const known = {
    store,
    scrub,
    excuses: await listQuarantines(store),
    names: await localNames(repo, store, blobs.length > 0),
    twins: await Twins.read(store, isNamedAsTestSide),
    toldTwice: blobs.length > 0 && others.length > 0 ? new ToldTwice() : null,
  };
  return withRecorder({ store, repo, scrub, counts, isTestSide: isNamedAsTestSide }, async (recorder) => {
    const importer = new Importer(repo, recorder, from, uploadedTo ?? repo.root, known);
    if (request.receipt) await recorder.addFile(EVIDENCE.receipt, request.receipt);
    for (const name of missing) {
      importer.addSuite(name, {
        cause: "unreadable",
        message: "No report is there. Check the job that should write it.",
      });
    }
    await withSmallHeap(async () => {
      // Of a test that both kinds hold, the blob tells more.
      for (const report of blobs) await importer.readBlob(report);
      for (const report of others) await importer.readJunit(report);
    });
    const commits = unique(importer.commits);
    if (commits.length > 1) importer.note("mixed-commits", `The reports name different commits: ${listSome(commits)}.`);
    return {
      verdict: importer.conclude(),
      findings: [],
      notes: importer.allNotes(),
      probes: [],
      suites: importer.suites,
      source: "import",
      isolation: "none",
      contract: null,
      tree: null,
      patchDigest: null,
      startedAt,
      commit: givenCommit ?? commits[0] ?? (uploadedTo ? null : commitInCi()),
      branch: request.branch ?? (uploadedTo ? null : branchInCi()),
    };
  });
}
