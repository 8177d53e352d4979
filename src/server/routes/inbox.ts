import { z } from "zod";
import { DISMISSIBLE, dismissItem, Inbox, readInbox } from "../../commands/views/inbox.ts";
import { decideReview, listReview } from "../../runs/review.ts";
import { BranchStanding, RequestedChanges, type Review } from "../../runs/shapes.ts";
import { readProjectStanding } from "../../runs/standing.ts";
import { get, NAME, post, REASON, requireOwnFiles, type ServerContext } from "../route.ts";

/** No agent works in the files of a shared server. */
function requestsAt({ repo, isShared }: ServerContext): Promise<Review> {
  return isShared ? Promise.resolve({ digest: null, files: [] }) : listReview(repo.root);
}

export const INBOX_ROUTES = {
  getStanding: get("/standing", {
    summary: "Show how each branch stands, by the latest word on each test",
    reply: z.object({ branches: z.array(BranchStanding) }),
    handle: async ({ store }) => ({ branches: (await readProjectStanding(store)).branches }),
  }),
  getInbox: get("/inbox", {
    summary: "List what needs a person now",
    reply: z.object({ ...Inbox.shape, requests: RequestedChanges }),
    handle: async (call) => ({ ...(await readInbox(call)), requests: await requestsAt(call) }),
  }),
  getReview: get("/review", {
    summary: "List the changes to tests that an agent asks for, in the files of a laptop's server",
    reply: RequestedChanges,
    handle: requestsAt,
  }),
  answerReview: post("/review", "reviewer", {
    summary: "Approve or undo exactly the changes that were shown",
    body: z.strictObject({ answer: z.enum(["approve", "undo"]), digest: NAME }),
    reply: z.object({ files: z.array(z.string()), savedIn: z.string().nullable() }),
    async handle(call) {
      requireOwnFiles(call, "Run `fairgreen review` where the agent works.");
      return decideReview(call.from, call.body);
    },
  }),
  dismissItem: post("/inbox/dismiss", "reviewer", {
    summary: "Take an item out of the inbox as it is",
    body: z.strictObject({ kind: z.enum(DISMISSIBLE), id: NAME, reason: REASON.optional() }),
    reply: z.object({ id: z.string() }),
    handle: ({ from, body }) => dismissItem(from, body),
  }),
};
