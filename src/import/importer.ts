import path from "node:path";
import { groupBy } from "../base/lists.ts";
import { Refusal } from "../base/refusal.ts";
import type { Scrubber } from "../base/secrets.ts";
import { type Finding, note } from "../contract/findings.ts";
import type { Verdict } from "../judge/judgement.ts";
import { countsAsFailure, type Excuse, quarantineNotes, withExcuse } from "../judge/quarantine.ts";
import { IMPORTED_SUITE } from "../judge/same-test.ts";
import type { Repo } from "../repo/repo.ts";
import { isCommitHash, type JunitCase, JunitDocument } from "../runners/junit/document.ts";
import { type JunitOutcome, streamJunit } from "../runners/junit/reader.ts";
import type { Doubt } from "../runners/results.ts";
import type { Invocation } from "../runs/invocation.ts";
import type { RecordedSuite, RecordedTest } from "../runs/run-record.ts";
import type { RunRecorder } from "../runs/run-recorder.ts";
import { keepSightings, withBreakage } from "../runs/sightings.ts";
import type { Twins } from "../runs/twins.ts";
import type { Store } from "../store/store.ts";
import { normalizeCase, type Places } from "../suites/normalize.ts";
import { Attachments } from "./attachments.ts";
import type { FoundReport } from "./find-reports.ts";
import { placesOf } from "./foreign-paths.ts";
import type { LocalNames } from "./local-names.ts";
import { type CaseWithEvidence, missingShards, readBlob, type Shard } from "./read-blob.ts";
import { RepeatedNames } from "./repeats.ts";
import type { ToldTwice } from "./told-twice.ts";

const MAX_CASES = 10_000_000;
const MAX_NOTES_PER_RULE = 20;

/** What tools write beside their JUnit reports. Any other XML could be results that we fail to read. */
const NOT_A_REPORT = /^(coverage|report|project|checkstyle|testng-results)$/;

function doubtOf(outcome: JunitOutcome, { facts }: JunitDocument, standIn: JunitCase | undefined): Doubt | null {
  if (outcome.kind === "unreadable") {
    return { cause: "unreadable", message: `It cannot be read: ${outcome.problem}. Check the job that wrote it.` };
  }
  if (outcome.cases > 0) return null;
  const problem = facts.root?.startsWith("testsuite") ? "It holds no test" : `It is not JUnit, but <${facts.root}>`;
  const said = standIn?.error ? `\n${standIn.error.message}` : "";
  return { cause: "no-tests", message: `${problem}. Check the job that wrote it, or leave it out.${said}` };
}

/** Of one report. */
interface Tally {
  failure: boolean;
  durationMs: number;
}

/** What the project's records say of the tests in a report. */
interface KnownTests {
  store: Store;
  scrub: Scrubber;
  excuses: readonly Excuse[];
  names: LocalNames;
  twins: Twins;
  /** Null unless the reports are of both kinds. */
  toldTwice: ToldTwice | null;
}

/** The reports of one import, read one after another into one recorder. */
export class Importer {
  readonly suites: RecordedSuite[] = [];
  readonly commits: string[] = [];
  private readonly notes: Finding[] = [];
  private readonly noteCounts = new Map<string, number>();
  private readonly repeats = new RepeatedNames();
  private readonly attachments: Attachments;
  private readonly shards: Shard[] = [];
  private hasCertainFailure = false;

  constructor(
    private readonly repo: Repo,
    private readonly recorder: RunRecorder,
    private readonly from: Invocation,
    attachmentRoot: string,
    private readonly known: KnownTests,
  ) {
    this.attachments = new Attachments(attachmentRoot, recorder, (message) => this.note("attachment", message));
  }

  note(rule: string, message: string, file: string | null = null): void {
    const count = (this.noteCounts.get(rule) ?? 0) + 1;
    this.noteCounts.set(rule, count);
    if (count <= MAX_NOTES_PER_RULE) this.notes.push(note(rule, file, message));
  }

  allNotes(): Finding[] {
    const cut = [...this.noteCounts].filter(([, count]) => count > MAX_NOTES_PER_RULE);
    return [
      ...this.notes,
      ...cut.map(([rule, count]) => note(rule, null, `... and ${count - MAX_NOTES_PER_RULE} more.`)),
    ];
  }

  addSuite(name: string, doubt: Doubt | null, durationMs = 0): void {
    this.suites.push({ name, doubt, durationMs, exitCode: null, commands: [], output: null });
  }

  private toTest({ found, attachments }: CaseWithEvidence, places: Places, isBlob: boolean): RecordedTest {
    const reported = normalizeCase(found, places);
    const named = this.repeats.settle(this.known.names(reported, isBlob));
    // A quarantine may still be under the name that reports give the test.
    const excuses = this.known.excuses.map((excuse) =>
      excuse.test.suite === IMPORTED_SUITE && excuse.test.id === reported.id && !/ #\d+$/.test(named.id)
        ? { ...excuse, test: named }
        : excuse,
    );
    const test = withExcuse(named, named.suite, excuses);
    if (test.quarantinedUntil) {
      const own = excuses.filter((excuse) => excuse.test.id === test.id);
      for (const { message } of quarantineNotes([{ suite: test.suite, tests: [test] }], own)) {
        this.note("quarantine", message, test.file);
      }
    }
    if (test.flaky) {
      const how = found.flaky ? "passed only on a rerun" : "failed, and a later case of that name passed. Both count";
      this.note("flaky", `"${test.name}" ${how}.`, test.file);
    }
    return attachments.length > 0 ? { ...test, attachments } : test;
  }

  /** Keeps what the locators of passing tests matched, and marks a failure whose page was broken. */
  private async withNotes(tests: RecordedTest[], batch: CaseWithEvidence[]): Promise<RecordedTest[]> {
    const { store, scrub } = this.known;
    const passes = tests.flatMap(({ suite, status }, at) => {
      const notes = batch[at]?.notes;
      return notes && status === "passed" ? [{ suite, notes }] : [];
    });
    const bySuite = [...groupBy(passes, ({ suite }) => suite)];
    const runs = bySuite.map(([suite, some]) => ({ suite, locatorNotes: some.map(({ notes }) => notes) }));
    await keepSightings(store, runs, scrub);
    const marked: RecordedTest[] = [];
    for (const [at, test] of tests.entries())
      marked.push(test.status === "failed" ? await withBreakage(store, test, batch[at] ?? {}) : test);
    return marked;
  }

  private async add(batch: CaseWithEvidence[], places: Places, seen: Tally, isBlob = false): Promise<void> {
    this.from.signal.throwIfAborted();
    if (this.recorder.tests.total + batch.length > MAX_CASES) {
      const problem = `The reports hold over ${MAX_CASES / 1e6} million cases.`;
      throw new Refusal("TOO_MANY_CASES", { problem, remedy: "Import them as several runs." });
    }
    const named = batch.map((one) => this.toTest(one, places, isBlob));
    const tests = await this.known.twins.inImport(await this.withNotes(named, batch));
    if (tests.length > 0) await this.recorder.addTests(tests);
    for (const test of tests) {
      seen.failure ||= countsAsFailure(test);
      seen.durationMs += test.durationMs;
    }
  }

  private endReport(name: string, doubt: Doubt | null, seen: Tally): void {
    this.hasCertainFailure ||= seen.failure && !doubt;
    this.addSuite(name, doubt, seen.durationMs);
  }

  async readBlob({ file, name, isSweptUp }: FoundReport): Promise<void> {
    this.from.progress(`reading ${name}`);
    const places = placesOf(this.repo.root, file);
    const seen: Tally = { failure: false, durationMs: 0 };
    const { doubt, shard, commit, isOtherZip } = await readBlob(file, {
      places,
      attachments: this.attachments,
      signal: this.from.signal,
      add: (batch) => {
        for (const { found } of batch) this.known.toldTwice?.noteInBlob(found);
        return this.add(batch, places, seen, true);
      },
    });
    if (isOtherZip && isSweptUp) {
      if (path.basename(file) !== "trace.zip") this.note("not-a-report", `${name} was passed over. ${doubt?.message}`);
      return;
    }
    if (shard) this.shards.push(shard);
    if (commit && isCommitHash(commit)) this.commits.push(commit);
    this.endReport(name, doubt, seen);
  }

  async readJunit({ file, name, isSweptUp }: FoundReport): Promise<void> {
    const document = new JunitDocument(true);
    const places = placesOf(this.repo.root, file);
    const seen = { failure: false, durationMs: 0, standIn: undefined as JunitCase | undefined };
    const outcome = await streamJunit(file, document, async (batch) => {
      this.from.progress(`reading ${name}: ${document.cases} cases`);
      seen.standIn ??= batch.find(({ standIn }) => standIn);
      const cases: CaseWithEvidence[] = [];
      for (const found of document.cases > 0 ? batch : []) {
        if (this.known.toldTwice?.take(found)) continue;
        const { attachedPaths: named } = found;
        cases.push({ found, attachments: named.length > 0 ? await this.attachments.keep(file, named) : [] });
      }
      await this.add(cases, places, seen);
    });
    const { root, commit, attachments } = document.facts;
    if (isSweptUp && document.cases === 0 && NOT_A_REPORT.test(root ?? "")) {
      return this.note("not-a-report", `${name} was passed over: it is <${root}>, not a JUnit report.`);
    }
    await this.attachments.keep(file, attachments);
    if (commit) this.commits.push(commit);
    this.endReport(name, doubtOf(outcome, document, seen.standIn), seen);
  }

  /** A report that broke off proves nothing either way. A run in which nothing passed proves nothing too. */
  conclude(): Verdict {
    const gap = missingShards(this.shards);
    if (gap) this.addSuite("shards", gap);
    if (this.hasCertainFailure) return "red";
    if (this.suites.some(({ doubt }) => doubt)) return "inconclusive";
    if (this.recorder.tests.passed > 0) return "green";
    this.addSuite(IMPORTED_SUITE, { cause: "no-tests", message: "No test ran. Check the job that wrote the reports." });
    return "inconclusive";
  }
}
