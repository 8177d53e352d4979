import { Readable } from "node:stream";
import { z } from "zod";
import { auditCsv, pageOfAudit } from "../../commands/views/audit.ts";
import { recentDays } from "../../commands/views/page.ts";
import { AiLogEntry, AuditEntry, DailyCost, FailureSummary } from "../../commands/views/shapes/sessions.ts";
import { costByDay, pageAiLog } from "../../store/spending/log.ts";
import { summarizeFailures } from "../../store/triage/attempts.ts";
import { untrustedFile } from "../files.ts";
import { DAYS, NEXT, named, PAGE, paged, route } from "../route.ts";

const TIME = z.union([z.iso.date(), z.iso.datetime()]).optional();

const AUDIT_FILTER = {
  search: z.string().optional().describe("A part of the name, the action, the subject or the reason"),
  actor: z.string().optional(),
  action: z.string().optional().describe("How it begins"),
  since: TIME,
  until: TIME,
};

export const LOG_ROUTES = {
  listAiLog: route({
    method: "get",
    path: "/ai/log",
    role: "viewer",
    summary: "List the AI's tasks, and those that were refused",
    query: z.object({ ...PAGE, kind: z.literal("refusal").optional(), session: z.string().optional() }),
    reply: z.object({ entries: z.array(AiLogEntry), next: NEXT }),
    handle: async ({ store, query }) =>
      named("entries", await pageAiLog(store, { ...paged(query), refusalsOnly: query.kind === "refusal" })),
  }),
  listAiCosts: route({
    method: "get",
    path: "/ai/costs",
    role: "viewer",
    summary: "Sum the cost by day and model",
    query: DAYS,
    reply: z.object({ costs: z.array(DailyCost) }),
    handle: async ({ store, query }) => ({ costs: await costByDay(store, { since: recentDays(query.days)[0] }) }),
  }),
  getAiFailures: route({
    method: "get",
    path: "/ai/failures",
    role: "viewer",
    summary: "Show why attempts failed",
    query: z.object({ limit: PAGE.limit }),
    reply: FailureSummary,
    handle: ({ store, query }) => summarizeFailures(store, query.limit),
  }),
  listAudit: route({
    method: "get",
    path: "/audit",
    role: "viewer",
    summary: "List who decided what, newest first",
    query: z.object({ ...PAGE, ...AUDIT_FILTER }),
    reply: z.object({ entries: z.array(AuditEntry), next: NEXT }),
    handle: async ({ store, query }) => named("entries", await pageOfAudit(store, paged(query))),
  }),
  exportAudit: route({
    method: "get",
    path: "/audit/export",
    role: "viewer",
    summary: "Download the audit log as CSV",
    query: z.object(AUDIT_FILTER),
    reply: "application/octet-stream",
    handle: async ({ store, query }) => untrustedFile("audit.csv", Readable.from(auditCsv(store, query))),
  }),
};
