import { z } from "zod";
import { ROLES } from "./schema/members.ts";

export const Role = z.enum(ROLES).meta({ id: "Role" });

export const Member = z
  .object({ id: z.string(), name: z.string(), role: Role, createdAt: z.string() })
  .meta({ id: "Member" });

export const Token = z
  .object({
    id: z.string(),
    member: z.string().describe("The member's name"),
    label: z.string(),
    createdAt: z.string(),
    lastUsedAt: z.string().nullable(),
  })
  .meta({ id: "Token" });

export const NewToken = z.object({ ...Token.shape, token: z.string().describe("Shown this once") });
export const NewMember = z.object({ ...Member.shape, token: z.string().describe("Shown this once") });

export const Me = z.object({
  name: z.string(),
  role: Role,
  member: z.string().nullable().describe("The member's id; null for the local user"),
  project: z.string(),
  teamMode: z.boolean(),
  healsGoTo: z.enum(["checkout", "branch"]),
  version: z.string(),
});

export type Member = z.infer<typeof Member>;
export type Token = z.infer<typeof Token>;
export type NewToken = z.infer<typeof NewToken>;
export type NewMember = z.infer<typeof NewMember>;
