import { z } from "zod";
import { ROLES } from "./schema/members.ts";

// What the queries answer. The API describes its replies with these, and the types follow from them.

export const Role = z.enum(ROLES).meta({ id: "Role" });

export const Member = z
  .object({ id: z.string(), name: z.string(), role: Role, createdAt: z.string() })
  .meta({ id: "Member" });
export type Member = z.infer<typeof Member>;

export const Token = z
  .object({
    id: z.string(),
    member: z.string().describe("The member's name"),
    label: z.string(),
    createdAt: z.string(),
    lastUsedAt: z.string().nullable(),
  })
  .meta({ id: "Token" });
export type TokenView = z.infer<typeof Token>;

export const NewToken = z.object({ ...Token.shape, token: z.string().describe("Shown this once") });
export type NewToken = z.infer<typeof NewToken>;
export const NewMember = z.object({ ...Member.shape, token: z.string().describe("Shown this once") });
export type NewMember = z.infer<typeof NewMember>;

export const TestName = z
  .object({ suite: z.string(), id: z.string(), file: z.string().nullable(), name: z.string() })
  .meta({ id: "TestName" });
export type TestName = z.infer<typeof TestName>;

export const Quarantine = z
  .object({ id: z.string(), test: TestName, until: z.string(), reason: z.string(), by: z.string(), at: z.string() })
  .meta({ id: "Quarantine" });
export type Quarantine = z.infer<typeof Quarantine>;

export const FailureLabel = z.enum(["exploit", "forgetting", "dice", "unclear"]);
export type FailureLabel = z.infer<typeof FailureLabel>;

export const isEstimate = z.boolean().describe("A call whose cost is not known counts at the most that it could cost");

/** All the calls of one model on one issue, or one thing that was refused. */
export const AiLogEntry = z.object({
  id: z.string(),
  at: z.string(),
  kind: z.enum(["task", "refusal"]),
  lane: z.enum(["fix", "heal"]),
  session: z.string().describe("The fix session or the campaign; empty for a refusal that came before either"),
  subject: z.string(),
  model: z.string(),
  calls: z.int(),
  inputTokens: z.int(),
  cachedTokens: z.int(),
  outputTokens: z.int(),
  /** A call that was never settled, as after a crash, counts at its reservation. */
  usd: z.number(),
  /** An outside agent spent more than `usd`, and did not say how much. */
  spendUnknown: z.boolean(),
  isEstimate,
  reason: z.string().nullable(),
});
export type AiLogEntry = z.infer<typeof AiLogEntry>;

export const DailyCost = z.object({
  day: z.string().describe("In UTC"),
  model: z.string(),
  calls: z.int(),
  inputTokens: z.int(),
  outputTokens: z.int(),
  usd: z.number(),
});
export type DailyCost = z.infer<typeof DailyCost>;

export const FailureSummary = z.object({
  attempts: z.int(),
  labels: z.array(z.object({ label: FailureLabel, count: z.int(), lever: z.string() })),
  failures: z.array(
    z.object({ at: z.string(), agent: z.string(), subject: z.string(), label: FailureLabel, evidence: z.string() }),
  ),
});
export type FailureSummary = z.infer<typeof FailureSummary>;

export const AuditEntry = z.object({
  id: z.string(),
  at: z.string(),
  actor: z.string(),
  action: z.string(),
  subject: z.string(),
  reason: z.string().nullable(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

/** `flakes` are passes on a retry, and failures on code that also passed. */
export const RankedTest = z.object({
  suite: z.string(),
  id: z.string(),
  runs: z.int(),
  flakes: z.int(),
  meanMs: z.number(),
});
export type RankedTest = z.infer<typeof RankedTest>;

export const TestRankings = z.object({
  runs: z.int().describe("How many of the latest runs were read"),
  flakiest: z.array(RankedTest),
  slowest: z.array(RankedTest),
});
export type TestRankings = z.infer<typeof TestRankings>;
