import { Readable } from "node:stream";
import { z } from "zod";
import { recentDays } from "../../base/time.ts";
import { auditCsv, pageOfAudit } from "../../commands/views/audit.ts";
import { AiLogEntry, AuditEntry, DailyCost, FailureSummary } from "../../store/shapes.ts";
import { costByDay, pageAiLog } from "../../store/spending/log.ts";
import { summarizeFailures } from "../../store/triage/attempts.ts";
import { untrustedFile } from "../files.ts";
import { DAYS, get, NEXT, named, PAGE, paged } from "../route.ts";

const TIME = z.union([z.iso.date(), z.iso.datetime()]).optional();

const AUDIT_FILTER = {
  search: z.string().optional().describe("A part of the name, the action, the subject or the reason"),
  actor: z.string().optional(),
  action: z.string().optional().describe("How it begins"),
  since: TIME,
  until: TIME,
};

export const LOG_ROUTES = {
  listAiLog: get("/ai/log", {
    summary: "List the AI's tasks, and those that were refused",
    query: z.object({ ...PAGE, kind: z.literal("refusal").optional(), session: z.string().optional() }),
    reply: z.object({ entries: z.array(AiLogEntry), next: NEXT }),
    handle: async ({ store, query }) =>
      named("entries", await pageAiLog(store, { ...paged(query), refusalsOnly: query.kind === "refusal" })),
  }),
  listAiCosts: get("/ai/costs", {
    summary: "Sum the cost by day and model",
    query: DAYS,
    reply: z.object({ costs: z.array(DailyCost) }),
    handle: async ({ store, query }) => ({ costs: await costByDay(store, { since: recentDays(query.days)[0] }) }),
  }),
  getAiFailures: get("/ai/failures", {
    summary: "Show why attempts failed",
    query: z.object({ limit: PAGE.limit }),
    reply: FailureSummary,
    handle: ({ store, query }) => summarizeFailures(store, query.limit),
  }),
  listAudit: get("/audit", {
    summary: "List who decided what, newest first",
    query: z.object({ ...PAGE, ...AUDIT_FILTER }),
    reply: z.object({ entries: z.array(AuditEntry), next: NEXT }),
    handle: async ({ store, query }) => named("entries", await pageOfAudit(store, paged(query))),
  }),
  exportAudit: get("/audit/export", {
    summary: "Download the audit log as CSV",
    query: z.object(AUDIT_FILTER),
    reply: "application/octet-stream",
    handle: async ({ store, query }) => untrustedFile("audit.csv", Readable.from(auditCsv(store, query))),
  }),
};
