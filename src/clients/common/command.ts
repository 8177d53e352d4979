import * as z from "zod";
import type { ClientReport, Driver } from "../driver.ts";

const turnLine = z.object({
  type: z.literal("turn"),
  said: z.string().default(""),
  usd: z.number().nonnegative().optional(),
});

function read(event: unknown): ClientReport[] {
  const { said, usd } = turnLine.parse(event);
  return [
    { type: "usage", usage: { usd } },
    { type: "said", text: said },
    { type: "turn", actions: [] },
  ];
}

/** Any other program. It may report its turns and their cost, and need not. */
export const command: Driver = {
  args: () => [],
  read,
  gapInCap: "only what it prints as the `usd` of each turn is counted",
};
