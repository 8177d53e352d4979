import { Refusal } from "../base/refusal.ts";
import { appendAudit } from "../store/audit.ts";
import {
  anyAdminHasToken,
  type Caller,
  deleteMember,
  deleteToken,
  insertMember,
  insertToken,
  listMembers,
  listTokens,
  lockMembers,
  nameKeyOf,
  setRole,
} from "../store/members.ts";
import type { Role } from "../store/schema/members.ts";
import type { Member, NewMember, NewToken, TokenView } from "../store/shapes.ts";
import { inTransaction, newId, now, type Store } from "../store/store.ts";
import { isTeamMode, requireRole } from "./access.ts";

/** `isFounder`: no token was shown, because no admin of the team has one yet. */
export interface Office {
  store: Store;
  caller: Caller;
  isFounder?: boolean;
}

const MAX_NAME_LENGTH = 100;

function cleanName(text: string, what: string): string {
  const name = text.trim();
  if (name !== "" && name.length <= MAX_NAME_LENGTH && !/\p{C}/u.test(name)) return name;
  throw new Refusal("NAME_INVALID", {
    problem: `${what} is one line of 1 to ${MAX_NAME_LENGTH} visible characters.`,
    remedy: "Choose another.",
  });
}

async function findMember(store: Store, idOrName: string): Promise<Member> {
  const key = nameKeyOf(idOrName);
  const member = (await listMembers(store)).find(({ id, name }) => id === idOrName || nameKeyOf(name) === key);
  if (member) return member;
  throw new Refusal("MEMBER_NOT_FOUND", {
    problem: `There is no member "${idOrName}".`,
    remedy: "`fairgreen members` lists them.",
  });
}

/** One change at a time in a project, so that two admins cannot each remove the other. It is logged or undone. */
function change<T>(
  { store, caller, isFounder }: Office,
  work: (locked: Store, log: (action: string, subject: string, reason?: string) => Promise<void>) => Promise<T>,
): Promise<T> {
  return inTransaction(store, async (locked) => {
    await lockMembers(locked);
    const hadAdmin = await anyAdminHasToken(locked);
    const result = await work(locked, (action, subject, reason) =>
      appendAudit(locked, { actor: caller.name, action, subject, reason: reason ?? null }),
    );
    const hasAdmin = await anyAdminHasToken(locked);
    if (isTeamMode() && hadAdmin && !hasAdmin) {
      throw new Refusal("LAST_ADMIN", {
        problem: "That would leave the team with no admin who can sign in.",
        remedy: "First make another admin, or another token for this one.",
      });
    }
    if (!isFounder || (!hadAdmin && hasAdmin)) return result;
    throw new Refusal("TOKEN_MISSING", {
      problem: "Without a token, only the team's first admin can be made.",
      remedy: "Run `fairgreen members add NAME --role admin`, and set FAIRGREEN_TOKEN to the token that it prints.",
    });
  });
}

export function addMember(office: Office, given: string, role: Role): Promise<NewMember> {
  requireRole(office.caller, "admin");
  const member = { id: newId(), name: cleanName(given, "A name"), role, createdAt: now() };
  return change(office, async (store, log) => {
    const { name } = member;
    if (!(await insertMember(store, member))) {
      throw new Refusal("MEMBER_EXISTS", {
        problem: `${name} is a member already.`,
        remedy: "`fairgreen tokens create --member NAME` makes them a new token.",
      });
    }
    await log("add member", name, role);
    return { ...member, token: (await insertToken(store, member, "first token")).token };
  });
}

export function changeRole(office: Office, idOrName: string, role: Role): Promise<Member> {
  requireRole(office.caller, "admin");
  return change(office, async (store, log) => {
    const member = await findMember(store, idOrName);
    await setRole(store, member.id, role);
    await log("change role", member.name, `${member.role} to ${role}`);
    return { ...member, role };
  });
}

/** Their tokens go with them. The audit log keeps their name. */
export function removeMember(office: Office, idOrName: string): Promise<Member> {
  requireRole(office.caller, "admin");
  return change(office, async (store, log) => {
    const member = await findMember(store, idOrName);
    await deleteMember(store, member.id);
    await log("remove member", member.name);
    return member;
  });
}

/** For the caller, unless an admin names another member. */
export function createToken(office: Office, request: { member?: string; label: string }): Promise<NewToken> {
  const { caller } = office;
  const label = cleanName(request.label, "A label");
  return change(office, async (store, log) => {
    const wanted = request.member ?? caller.member;
    if (wanted === null) {
      throw new Refusal("MEMBER_MISSING", {
        problem: "A token belongs to a member.",
        remedy: "Name one, or add one with `fairgreen members add NAME --role ROLE`.",
      });
    }
    const owner = await findMember(store, wanted);
    if (owner.id !== caller.member) requireRole(caller, "admin");
    await log("create token", owner.name, label);
    return insertToken(store, owner, label);
  });
}

/** `id` is the whole id, or its last eight digits or more. */
export function revokeToken(office: Office, id: string): Promise<TokenView> {
  return change(office, async (store, log) => {
    const token = (await listTokens(store, office.caller)).find((held) => id.length >= 8 && held.id.endsWith(id));
    if (!token) {
      throw new Refusal("TOKEN_NOT_FOUND", {
        problem: "No token that you may revoke has that id.",
        remedy: "`fairgreen tokens` lists them.",
      });
    }
    await deleteToken(store, token.id);
    await log("revoke token", token.member, token.label);
    return token;
  });
}
