import path from "node:path";
import { z } from "zod";
import { version } from "../../../package.json";
import { isTeamMode } from "../../members/access.ts";
import { addMember, changeRole, createToken, removeMember, revokeToken } from "../../members/members.ts";
import { Me, Member, NewMember, NewToken, Role, Token } from "../../store/member-shapes.ts";
import { listMembers } from "../../store/members.ts";
import { listTokens } from "../../store/tokens.ts";
import { route } from "../route.ts";

export const MEMBER_ROUTES = {
  getMe: route({
    method: "get",
    path: "/me",
    role: "viewer",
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
  listMembers: route({
    method: "get",
    path: "/members",
    role: "viewer",
    summary: "List the members",
    reply: z.object({ members: z.array(Member) }),
    handle: async ({ store }) => ({ members: await listMembers(store) }),
  }),
  addMember: route({
    method: "post",
    path: "/members",
    role: "admin",
    summary: "Add a member, with a first token",
    status: 201,
    body: z.strictObject({ name: z.string(), role: Role }),
    reply: NewMember,
    handle: (call) => addMember(call, call.body.name, call.body.role),
  }),
  changeRole: route({
    method: "patch",
    path: "/members/{id}",
    role: "admin",
    summary: "Change a member's role",
    body: z.strictObject({ role: Role }),
    reply: Member,
    handle: (call) => changeRole(call, call.id, call.body.role),
  }),
  removeMember: route({
    method: "delete",
    path: "/members/{id}",
    role: "admin",
    summary: "Remove a member and their tokens",
    reply: Member,
    handle: (call) => removeMember(call, call.id),
  }),
  listTokens: route({
    method: "get",
    path: "/tokens",
    role: "viewer",
    summary: "List your tokens; for an admin, everyone's",
    reply: z.object({ tokens: z.array(Token) }),
    handle: async ({ store, caller }) => ({ tokens: await listTokens(store, caller) }),
  }),
  createToken: route({
    method: "post",
    path: "/tokens",
    role: "viewer",
    status: 201,
    summary: "Make a token for yourself; an admin may name another member",
    body: z.strictObject({ label: z.string(), member: z.string().optional().describe("An id or a name") }),
    reply: NewToken,
    handle: (call) => createToken(call, call.body),
  }),
  revokeToken: route({
    method: "delete",
    path: "/tokens/{id}",
    role: "viewer",
    summary: "Revoke a token of yours; an admin may revoke any",
    reply: Token,
    handle: (call) => revokeToken(call, call.id),
  }),
};
