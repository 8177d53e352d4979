import path from "node:path";
import { z } from "zod";
import { version } from "../../../package.json";
import { isTeamMode } from "../../members/access.ts";
import { addMember, changeRole, createToken, removeMember, revokeToken } from "../../members/members.ts";
import { listMembers, listTokens } from "../../store/members.ts";
import { Member, NewMember, NewToken, Role, Token } from "../../store/shapes.ts";
import { get, patch, post, remove } from "../route.ts";

const Me = z.object({
  name: z.string(),
  role: Role,
  member: z.string().nullable().describe("The member's id; null for the local user"),
  project: z.string(),
  teamMode: z.boolean(),
  healsGoTo: z.enum(["checkout", "branch"]),
  version: z.string(),
});

export const MEMBER_ROUTES = {
  getMe: get("/me", {
    summary: "Show whose token this is",
    reply: Me,
    handle: async ({ caller, repo, isShared }) => ({
      ...caller,
      project: path.basename(repo.root),
      teamMode: isTeamMode(),
      healsGoTo: isShared ? ("branch" as const) : ("checkout" as const),
      version,
    }),
  }),
  listMembers: get("/members", {
    summary: "List the members",
    reply: z.object({ members: z.array(Member) }),
    handle: async ({ store }) => ({ members: await listMembers(store) }),
  }),
  addMember: post("/members", "admin", {
    summary: "Add a member, with a first token",
    status: 201,
    body: z.strictObject({ name: z.string(), role: Role }),
    reply: NewMember,
    handle: (call) => addMember(call, call.body.name, call.body.role),
  }),
  changeRole: patch("/members/{id}", "admin", {
    summary: "Change a member's role",
    body: z.strictObject({ role: Role }),
    reply: Member,
    handle: (call) => changeRole(call, call.id, call.body.role),
  }),
  removeMember: remove("/members/{id}", "admin", {
    summary: "Remove a member and their tokens",
    reply: Member,
    handle: (call) => removeMember(call, call.id),
  }),
  listTokens: get("/tokens", {
    summary: "List your tokens; for an admin, everyone's",
    reply: z.object({ tokens: z.array(Token) }),
    handle: async ({ store, caller }) => ({ tokens: await listTokens(store, caller) }),
  }),
  createToken: post("/tokens", "viewer", {
    status: 201,
    summary: "Make a token for yourself; an admin may name another member",
    body: z.strictObject({ label: z.string(), member: z.string().optional().describe("An id or a name") }),
    reply: NewToken,
    handle: (call) => createToken(call, call.body),
  }),
  revokeToken: remove("/tokens/{id}", "viewer", {
    summary: "Revoke a token of yours; an admin may revoke any",
    reply: Token,
    handle: (call) => revokeToken(call, call.id),
  }),
};
