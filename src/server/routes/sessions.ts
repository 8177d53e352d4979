import { z } from "zod";
import { pageOfSessions, showSession } from "../../app/views/sessions.ts";
import { Session, SessionSummary } from "../../app/views/shapes/sessions.ts";
import { NEXT, named, PAGE, paged, route } from "../route.ts";

export const SESSION_ROUTES = {
  listSessions: route({
    ...{ method: "get", path: "/sessions", role: "viewer", summary: "List the fix sessions, newest first" },
    query: z.object(PAGE),
    reply: z.object({ sessions: z.array(SessionSummary), next: NEXT }),
    handle: async ({ store, query }) => named("sessions", await pageOfSessions(store, paged(query))),
  }),
  getSession: route({
    ...{ method: "get", path: "/sessions/{id}", role: "viewer", summary: "Show a fix session" },
    reply: Session,
    handle: ({ store, id }) => showSession(store, id),
  }),
};
