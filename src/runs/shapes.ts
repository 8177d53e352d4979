import { z } from "zod";

const count = z.int();

export const Verdict = z.enum(["green", "red", "breach", "suspect", "inconclusive"]).meta({ id: "Verdict" });
export const TestStatus = z.enum(["passed", "failed", "skipped"]);

export const RunSummary = z
  .object({
    id: z.string(),
    startedAt: z.string(),
    durationMs: z.number(),
    source: z.string().describe("What made the run, such as `run`, `fix` or `import`"),
    verdict: Verdict,
    tests: z.object({ total: count, passed: count, failed: count, skipped: count }),
    branch: z.string().nullable(),
    commit: z.string().nullable(),
    subject: z.string().optional().describe("The first line of the commit's message"),
    uncommitted: z.boolean().optional().describe("It ran a working tree that differed from the commit"),
    /** Such a run says what would be, so it resolves no cluster and ends no label. */
    onOffer: z.boolean().optional().describe("It judged a fix or a heal that is not merged"),
    /** A record names the tests. A list does not say which. */
    partial: z.string().optional().describe("It ran only some tests, and stands for no others"),
  })
  .meta({ id: "RunSummary" });
export type RunSummary = z.infer<typeof RunSummary>;

/** The latest word on each test and suite of one branch, whichever runs had it. */
export const BranchStanding = z
  .object({
    /** Null for runs that named none. */
    branch: z.string().nullable(),
    isDefault: z.boolean(),
    verdict: Verdict.describe("By the latest word on each test and suite"),
    failing: count,
    quarantined: count.describe("Failing tests that a quarantine sets aside. They are not among `failing`"),
    run: RunSummary.describe("The latest run that gives this verdict"),
  })
  .meta({ id: "BranchStanding" });
export type BranchStanding = z.infer<typeof BranchStanding>;

const Finding = z
  .object({
    rule: z.string(),
    level: z.enum(["breach", "suspect", "note"]),
    path: z.string().nullable(),
    line: count.optional(),
    message: z.string(),
    evidence: z.array(z.string()).optional(),
  })
  .meta({ id: "Finding" });

const Failure = z.object({
  kind: z.string(),
  message: z.string(),
  file: z.string().nullable(),
  line: count.nullable(),
  expected: z.string().optional(),
  actual: z.string().optional(),
  stack: z.array(z.object({ file: z.string(), line: count, function: z.string().optional() })),
});

const Attachment = z.object({
  name: z.string(),
  kind: z.enum(["screenshot", "trace", "video", "page", "expected", "actual", "diff", "other"]),
  file: z.string().describe("One of the run's files"),
  baseline: z.string().optional(),
});

export const Test = z
  .object({
    suite: z.string(),
    id: z.string(),
    file: z.string().nullable(),
    name: z.string(),
    status: TestStatus,
    skipReason: z.string().optional(),
    durationMs: z.number(),
    flaky: z.literal(true).optional(),
    failedTry: Failure.optional().describe("Of a flaky test: why the try before its pass failed"),
    failure: Failure.optional(),
    cluster: z.string().optional(),
    attachments: z.array(Attachment).optional(),
    quarantinedUntil: z.string().optional(),
  })
  .meta({ id: "Test" });
export type Test = z.infer<typeof Test>;

export const Run = z
  .object({
    ...RunSummary.shape,
    isolation: z.string(),
    patchDigest: z.string().nullable(),
    suites: z.array(
      z.object({
        name: z.string(),
        exitCode: count.nullable(),
        doubt: z.object({ cause: z.string(), message: z.string() }).nullable(),
        commands: z.array(z.array(z.string())),
        durationMs: z.number(),
        output: z.string().nullable().describe("The file of the run that holds its output"),
      }),
    ),
    findings: z.array(Finding),
    notes: z.array(Finding),
    checks: z
      .array(
        z.object({
          name: z.string(),
          suite: z.string().nullable(),
          state: z.enum(["met", "objected", "not-run", "cannot-apply"]),
          detail: z.string(),
        }),
      )
      .optional()
      .describe("What was asked of the tree, and how each check ended"),
    probes: z.array(
      z.object({
        probe: z.string(),
        suite: z.string(),
        state: z.enum(["passed", "flagged", "not-run"]),
        detail: z.string(),
      }),
    ),
    failures: z.array(Test).describe("In a huge run, only the first"),
    clusters: z.array(z.object({ id: z.string(), title: z.string(), failures: count })),
    causes: count,
  })
  .meta({ id: "Run" });

export const RunDetail = z
  .object({
    ...Run.shape,
    files: z.array(z.string()),
    grounds: z.array(z.string()).describe("Of a green run: what the verdict covered, in words"),
    accepted: z.object({ at: z.string(), actor: z.string(), reason: z.string().nullable() }).nullable(),
    sessions: z.array(z.string()).describe("The fix sessions that started from this run"),
    openSession: z.string().nullable().describe("The one that works on it now, or whose fix waits to be taken"),
  })
  .meta({ id: "RunDetail" });
export type RunDetail = z.infer<typeof RunDetail>;

export const VerdictDay = z.object({
  day: z.string().describe("In UTC"),
  green: count,
  red: count,
  breach: count,
  suspect: count,
  inconclusive: count,
});
export type VerdictDay = z.infer<typeof VerdictDay>;

export const PastResult = z.object({
  run: z.string(),
  startedAt: z.string(),
  branch: z.string().nullable(),
  commit: z.string().nullable(),
  status: TestStatus,
  durationMs: z.number(),
  flaky: z.boolean().describe("It passed only on a retry"),
  cluster: z.string().nullable(),
  onOffer: z.boolean().describe("Its run judged a fix or a heal that is not merged"),
});
export type PastResult = z.infer<typeof PastResult>;

export const TestHealth = z.object({
  runs: count.describe("Of the test's latest 100 runs, those that did not skip it"),
  failed: count,
  flakes: count.describe("Passes on a retry, and failures on code that also passed"),
  flakeRate: z.number().describe("From 0 to 1"),
});
export type TestHealth = z.infer<typeof TestHealth>;

export const RequestedChanges = z
  .object({
    digest: z.string().nullable().describe("Names exactly these changes; null if nothing waits"),
    files: z.array(
      z.object({
        path: z.string(),
        reason: z.string().nullable().describe("The agent's; null for a file that changed during its turn"),
        edits: z.array(
          z.object({ line: z.int(), what: z.string(), before: z.string().nullable(), after: z.string().nullable() }),
        ),
      }),
    ),
  })
  .meta({ id: "RequestedChanges" });
export type Review = z.infer<typeof RequestedChanges>;
export type ReviewedFile = Review["files"][number];
export type ReviewedEdit = ReviewedFile["edits"][number];
