import { z } from "zod";
import { Verdict } from "../runs/shapes.ts";
import { FailureLabel, isEstimate } from "../store/shapes.ts";

/** Patches that behave alike, or diagnoses that name the same place. The first group won. */
const Vote = z.object({
  on: z.enum(["patch", "plan"]),
  samples: z.int(),
  /** How the samples were told apart. */
  basis: z.string(),
  groups: z.array(z.object({ votes: z.int(), choice: z.string() })),
});
export type Vote = z.infer<typeof Vote>;

const delivery = { branch: z.string(), url: z.string().nullable().describe("Its pull request") };

const Issue = z.object({
  id: z.string(),
  title: z.string(),
  tests: z.array(z.object({ suite: z.string(), file: z.string().nullable(), name: z.string() })),
  outcome: z.string(),
  /** The last fixer that worked on it. */
  fixer: z.string().nullable(),
  reason: z.string(),
  turns: z.int(),
  spentUsd: z.number(),
  /** An outside agent spent more than `spentUsd`, and did not say how much. */
  spendUnknown: z.literal(true).optional(),
  /** The diff that was applied. */
  patch: z.string().nullable(),
  review: z
    .object({
      firstLook: z.object({ signs: z.array(z.string()), answer: z.string().nullable() }).optional(),
      reading: z
        .object({ by: z.string(), state: z.enum(["no-objection", "objected", "not-read"]), detail: z.string() })
        .optional(),
    })
    .optional()
    .describe("Weaker signs with the agent's answer, and what the second reader said"),
  candidates: z.array(z.object({ description: z.string(), patch: z.string() })),
  notes: z.array(z.string()).optional(),
  /** One for each attempt that failed. */
  labels: z.array(z.object({ label: FailureLabel, evidence: z.string() })).optional(),
  vote: Vote.optional(),
  /** Where a queued session put the fix. */
  delivery: z.object(delivery).optional(),
});
export type ShownIssue = z.infer<typeof Issue>;

const sessionFacts = {
  id: z.string(),
  state: z.string().describe("`running`, `ended` or `interrupted`"),
  startedAt: z.string(),
  run: z.string().describe("The run that it started from"),
  verdict: Verdict,
  spentUsd: z.number(),
  budgetUsd: z.number(),
  committedUsd: z.number().describe("Charges, plus the reservations of calls in flight"),
  spendUnknown: z.literal(true).optional(),
  isEstimate,
  finalRun: z.string(),
  stoppedBy: z.object({ code: z.string(), message: z.string() }).nullable(),
  stopRequestedBy: z.string().nullable(),
  restarts: z.int().describe("How often its work was cut off and begun again"),
  queued: z
    .object({
      requestedBy: z.string(),
      schedule: z.string().nullable(),
      base: z.string().nullable(),
      branch: z.string().nullable(),
    })
    .optional(),
};

export const SessionSummary = z
  .object({
    ...sessionFacts,
    state: z.string().describe("Also `queued` or `parked`, until its tests have been run"),
    verdict: Verdict.nullable(),
    title: z.string().nullable().describe("Of the first issue that it fixed, or else of its first"),
    issues: z.object({ total: z.int(), fixed: z.int() }),
    deliveries: z.array(z.object({ title: z.string(), ...delivery })),
  })
  .meta({ id: "SessionSummary" });

export const Session = z
  .object({
    ...sessionFacts,
    issues: z.array(Issue),
    isWaiting: z.boolean().describe("Its fix has not been taken yet"),
    applied: z.object({ at: z.string(), actor: z.string() }).nullable(),
  })
  .meta({ id: "Session" });

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; position: z.ZodInt; at: z.ZodString; issue: z.ZodInt } & Shape> {
  return z.object({ type: z.literal(type), position: z.int(), at: z.string(), issue: z.int(), ...shape });
}

const text = z.string();

export const SessionEvent = z.discriminatedUnion("type", [
  event("started", { fixer: text, title: text }),
  event("progress", { step: text }),
  event("turn", { turn: z.int(), said: text, actions: z.array(text), unsettledUsd: z.number().nullish() }),
  event("result", { turn: z.int(), action: text, output: text }),
  event("refused", { rule: text, reason: text }),
  event("pinned", { turn: z.int() }),
  event("checked", { summary: text }),
  event("note", { text }),
  event("unpriced", { text }),
  event("labelled", { label: FailureLabel, evidence: text }),
  event("voted", { vote: Vote }),
  event("ended", { fixer: text, outcome: text, reason: text }),
]);
