import { z } from "zod";
import {
  openRunFile,
  pageOfResults,
  pageOfRuns,
  pageOfTests,
  showRun,
  testHealth,
  verdictsByDay,
} from "../../commands/views/runs.ts";
import { importUpload } from "../../import/upload.ts";
import { acceptRun } from "../../runs/accept.ts";
import * as shape from "../../runs/shapes.ts";
import { TestRankings } from "../../store/shapes.ts";
import { rankTests } from "../../store/test-rankings.ts";
import { untrustedFile } from "../files.ts";
import { DAYS, get, NEXT, named, PAGE, POSITION, paged, post, REASON } from "../route.ts";
import { receiveUpload } from "../upload.ts";

export const RUN_ROUTES = {
  listRuns: get("/runs", {
    summary: "List the runs, newest first",
    query: z.object({ ...PAGE, verdict: shape.Verdict.optional(), branch: z.string().optional() }),
    reply: z.object({ runs: z.array(shape.RunSummary), next: NEXT }),
    handle: async ({ store, query }) => named("runs", await pageOfRuns(store, paged(query))),
  }),
  countVerdicts: get("/verdicts", {
    summary: "Count each day's verdicts",
    query: DAYS,
    reply: z.object({ days: z.array(shape.VerdictDay) }),
    handle: async ({ store, query }) => ({ days: await verdictsByDay(store, query.days) }),
  }),
  getRun: get("/runs/{id}", {
    summary: "Show a run, or the `latest`",
    reply: shape.RunDetail,
    handle: ({ store, id }) => showRun(store, id),
  }),
  listRunTests: get("/runs/{id}/tests", {
    summary: "List a run's tests",
    query: z.object({
      limit: PAGE.limit,
      cursor: POSITION.optional(),
      status: z.enum([...shape.TestStatus.options, "flaky"]).optional(),
      search: z.string().optional(),
    }),
    reply: z.object({ tests: z.array(shape.Test), next: NEXT }),
    handle: async ({ store, id, query }) => named("tests", await pageOfTests(store, id, query)),
  }),
  getRunFile: get("/runs/{id}/files/{file}", {
    summary: "Download a file of a run",
    reply: "application/octet-stream",
    async handle({ store, id, http }) {
      const name = http.req.param("file") ?? "";
      return untrustedFile(name, await openRunFile(store, id, name));
    },
  }),
  acceptRun: post("/runs/{id}/accept", "reviewer", {
    summary: "Accept a suspect run's findings",
    body: z.strictObject({ reason: REASON }),
    reply: shape.RunDetail,
    handle: async ({ store, from, id, body }) => showRun(store, (await acceptRun(from, id, body.reason)).id),
  }),
  rankTests: get("/tests/rankings", {
    summary: "List the flakiest and the slowest tests of the latest runs",
    reply: TestRankings,
    handle: ({ store }) => rankTests(store),
  }),
  getTestHistory: get("/tests/history", {
    summary: "Show a test's results and flake rate",
    query: z.object({ ...PAGE, suite: z.string(), test: z.string().describe("The test's id") }),
    reply: z.object({ results: z.array(shape.PastResult), next: NEXT, health: shape.TestHealth }),
    async handle({ store, query: { suite, test: id, ...page } }) {
      const results = named("results", await pageOfResults(store, { suite, id }, paged(page)));
      return { ...results, health: await testHealth(store, { suite, id }) };
    },
  }),
};

const binary = z.string().meta({ format: "binary" });

export const IMPORT_ROUTES = {
  importReports: post("/imports", "developer", {
    status: 201,
    summary: "Record JUnit reports as one run",
    query: z.object({ commit: z.string().max(255).optional(), branch: z.string().max(255).optional() }),
    upload: {
      "application/xml": binary,
      "multipart/form-data": z.object({ report: z.array(binary), attachment: z.array(binary).optional() }),
    },
    reply: shape.Run,
    handle: ({ from, query, http }) => receiveUpload(http.req.raw, (files) => importUpload(from, { ...query, files })),
  }),
};
