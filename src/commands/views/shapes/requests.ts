import { z } from "zod";

const text = z.string();

export const RequestedChanges = z
  .object({
    digest: text.nullable().describe("Names exactly these changes; null if nothing waits"),
    files: z.array(
      z.object({
        path: text,
        reason: text.nullable().describe("The agent's; null for a file that changed during its turn"),
        edits: z.array(z.object({ line: z.int(), what: text, before: text.nullable(), after: text.nullable() })),
      }),
    ),
  })
  .meta({ id: "RequestedChanges" });
