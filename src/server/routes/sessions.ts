import { z } from "zod";
import { sessionDetail } from "../../commands/views/details.ts";
import { MAX_HINT_LENGTH } from "../../fix/fixers.ts";
import { listSessions, readSessionEvents, stopSession } from "../../fix/lifecycle/sessions.ts";
import { Session, SessionEvent, SessionSummary } from "../../fix/shapes.ts";
import { enqueueFix } from "../../jobs/enqueue.ts";
import { enqueueApply } from "../../jobs/fix/apply.ts";
import { patchOfSession } from "../../jobs/fix/collect.ts";
import { Job } from "../../jobs/shapes.ts";
import { untrustedFile } from "../files.ts";
import { get, NAME, NEXT, named, PAGE, POSITION, paged, post, requireOwnFiles } from "../route.ts";

export const SESSION_ROUTES = {
  listSessions: get("/sessions", {
    summary: "List the fix sessions, newest first",
    query: z.object({ ...PAGE, run: NAME.optional() }),
    reply: z.object({ sessions: z.array(SessionSummary), next: NEXT }),
    handle: async ({ store, query }) => named("sessions", await listSessions(store, paged(query))),
  }),
  startSession: post("/sessions", "developer", {
    keepsNothing: true,
    status: 202,
    summary: "Queue a fix session. The job's id is the session's. A run that is being fixed gives that session",
    body: z.strictObject({
      run: NAME.optional(),
      branch: NAME.optional(),
      retrySkipped: z.boolean().optional(),
      hint: z.string().max(MAX_HINT_LENGTH).optional().describe("What you know of the fault, for the model"),
      // On the command line any other word is a command to run.
      fixer: z.enum(["rules", "model"]).optional(),
    }),
    reply: Job,
    handle: ({ jobs, caller, body }) => enqueueFix(jobs, { ...body, by: caller.name }),
  }),
  getSession: get("/sessions/{id}", {
    summary: "Show a fix session",
    reply: Session,
    handle: ({ store, id }) => sessionDetail(store, id),
  }),
  listSessionEvents: get("/sessions/{id}/events", {
    summary: "List a session's turns and other events, oldest first",
    query: z.object({ limit: PAGE.limit, cursor: POSITION.optional() }),
    reply: z.object({
      events: z.array(SessionEvent),
      cursor: z.string().describe("Ask with it again, at once or later, for the events that follow"),
    }),
    async handle({ store, id, query: { cursor = "0", limit } }) {
      const events = await readSessionEvents(store, id, { after: Number(cursor), limit });
      return { events, cursor: String(events.at(-1)?.position ?? cursor) };
    },
  }),
  getSessionPatch: get("/sessions/{id}/patch", {
    summary: "Download a session's fixes as one patch",
    reply: "text/plain",
    handle: async ({ store, id }) => untrustedFile("fix.patch", await patchOfSession(store, id)),
  }),
  applySession: post("/sessions/{id}/apply", "developer", {
    status: 202,
    summary: "Judge a session's fixes on the files of a laptop's server, and write them there",
    reply: Job,
    async handle(call) {
      requireOwnFiles(call, "Download the patch, or run `fairgreen sessions apply ID` in your own clone.");
      return enqueueApply(call.jobs, call.id, call.caller.name);
    },
  }),
  stopSession: post("/sessions/{id}/stop", "developer", {
    keepsNothing: true,
    summary: "Stop a fix session",
    status: 202,
    reply: z.object({ id: z.string() }),
    handle: ({ store, id, caller }) => stopSession(store, id, caller.name),
  }),
};
