import * as members from "../../members/members.ts";
import { commandLineOffice } from "../../members/office.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { storeOf } from "../../runs/records.ts";
import { shortId } from "../../runs/run-record.ts";
import { listMembers, listTokens } from "../../store/members.ts";
import type { Role } from "../../store/schema/members.ts";
import type { CommandOutcome } from "../outcome.ts";
import { listing, localTime } from "../terminal.ts";

const shownOnce = (token: string): string => `This token is shown once:\n\n  ${token}\n`;

export async function membersCommand(from: Invocation): Promise<CommandOutcome> {
  const all = await listMembers(await storeOf(from));
  const rows = all.map(({ name, role, createdAt }) => [name, role, localTime(createdAt)]);
  const none = "No members yet. `fairgreen members add NAME --role ROLE` adds one.";
  return {
    json: { members: all },
    text: () => listing(["NAME", "ROLE", "ADDED"], rows, none),
  };
}

export async function addCommand(from: Invocation, name: string, { role }: { role: Role }): Promise<CommandOutcome> {
  const member = await members.addMember(await commandLineOffice(from), name, role);
  return { json: member, text: () => `Added ${member.name} as ${role}. ${shownOnce(member.token)}` };
}

export async function roleCommand(from: Invocation, name: string, role: Role): Promise<CommandOutcome> {
  const member = await members.changeRole(await commandLineOffice(from), name, role);
  return { json: member, text: () => `${member.name} now has the role ${role}.` };
}

export async function removeCommand(from: Invocation, name: string): Promise<CommandOutcome> {
  const member = await members.removeMember(await commandLineOffice(from), name);
  return { json: member, text: () => `Removed ${member.name}, and revoked their tokens.` };
}

export async function tokensCommand(from: Invocation): Promise<CommandOutcome> {
  const { store, caller } = await commandLineOffice(from);
  const tokens = await listTokens(store, caller);
  const rows = tokens.map(({ id, member, label, createdAt, lastUsedAt }) => {
    return [shortId(id), member, localTime(createdAt), lastUsedAt ? localTime(lastUsedAt) : "never", label];
  });
  return {
    json: { tokens },
    text: () => listing(["TOKEN", "MEMBER", "MADE", "LAST USED", "LABEL"], rows, "No tokens."),
  };
}

export async function createCommand(
  from: Invocation,
  label: string,
  { member }: { member?: string },
): Promise<CommandOutcome> {
  const made = await members.createToken(await commandLineOffice(from), { label, member });
  return { json: made, text: () => `Made "${made.label}" for ${made.member}. ${shownOnce(made.token)}` };
}

export async function revokeCommand(from: Invocation, id: string): Promise<CommandOutcome> {
  const token = await members.revokeToken(await commandLineOffice(from), id);
  return { json: token, text: () => `Revoked "${token.label}" of ${token.member}.` };
}
