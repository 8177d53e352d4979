import type { TestNotes } from "./playwright/runtime/locator-notes.ts";

/** A place in one of the project's files. The path is from the repository's root. */
export interface Frame {
  file: string;
  line: number;
  function?: string;
}

export interface Failure {
  /**
   * `assertion` and `error` happen inside a test. The rest keep tests from ending: a file that cannot be loaded,
   * a hang, a process that exits early, a failed `setup`.
   */
  kind: "assertion" | "error" | "load" | "hang" | "exit" | "build";
  /** Without colours, a stack or the room's path. */
  message: string;
  /** The failing line of the test, as far as the runner tells. */
  file: string | null;
  line: number | null;
  expected?: string;
  actual?: string;
  /** Innermost first, without frames of the runtime or of dependencies. */
  stack: Frame[];
}

/** A file that a test left as evidence. */
export interface Attachment {
  /** As the runner or the test called it. */
  name: string;
  /** `page` is the failing page as text. `expected`, `actual` and `diff` are the sides of a failed comparison. */
  kind: "screenshot" | "trace" | "video" | "page" | "expected" | "actual" | "diff" | "other";
  /** Its name in a recorded run's folder, and in `SuiteRun.files`. */
  file: string;
  /** Of an `expected` one: the snapshot file, from the repository's root. */
  baseline?: string;
}

export interface TestResult {
  /** Unique in its suite and the same in every run: the file, the name, and a count where names repeat. */
  id: string;
  /** From the repository's root; null where the report does not say. */
  file: string | null;
  /** The titles from the outermost group to the test, joined with " > ". */
  name: string;
  status: "passed" | "failed" | "skipped";
  /** Why it was skipped, where the runner tells. One line. */
  skipReason?: string;
  durationMs: number;
  /** Passed only on the runner's own retry. */
  flaky?: true;
  /** Why the try before that retry failed. */
  failedTry?: Failure;
  /** A person put it in quarantine until this ISO time, so that its failure does not turn the verdict red. */
  quarantinedUntil?: string;
  /** Of a failed test in quarantine: what was found of the tests behind it, as a sentence for the note. */
  behindIt?: string;
  /** Not a test that the project wrote: it stands for a file, a hook or a build that failed, or a hang. Always `failed`. */
  standIn?: true;
  failure?: Failure;
  /** Of a recorded failure: what showed a broken product, such as `undefined` on the page. A sentence. */
  breakage?: string;
  /** Of an imported failure: the cause under which it is known already. */
  cause?: { signature: string; title: string };
  attachments?: Attachment[];
}

/** Why a suite's results cannot be relied on. */
export interface Doubt {
  cause: "no-start" | "timeout" | "no-tests" | "unreadable" | "disagreement";
  /** What happened, then what to do about it. */
  message: string;
}

export interface SuiteRun {
  suite: string;
  tests: TestResult[];
  doubt: Doubt | null;
  /** The runner did not reach its own end, so there may be more tests than these. */
  brokeOff?: boolean;
  exitCode: number | null;
  /** Each command as it was run, the set-up included. */
  commands: string[][];
  output: string;
  /** The bytes of its tests' attachments. */
  files?: Map<string, Buffer>;
  /** What the locators of browser tests matched. */
  locatorNotes?: TestNotes[];
  durationMs: number;
}
