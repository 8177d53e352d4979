import { plural } from "../../base/text.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { type Copied, copyHistory } from "../../runs/upkeep/copy.ts";
import { pruneNow } from "../../runs/upkeep/retention.ts";
import type { CommandOutcome } from "../outcome.ts";

function copyText({ tables, mergedClusters }: Copied): string {
  const some = (table: string, noun: string): string => plural(tables[table]?.copied ?? 0, noun);
  const what = [some("runs", "run"), some("fix_sessions", "fix session"), some("campaigns", "campaign")].join(", ");
  const present = tables.runs?.present ?? 0;
  return [
    `Copied ${what} and ${some("audit", "audit record")}, with their evidence. This clone keeps its own copy.`,
    ...(present > 0 ? [`The team had ${plural(present, "run")} already.`] : []),
    ...(mergedClusters > 0 ? [`Joined ${plural(mergedClusters, "cluster")} with the team's, whose labels stand.`] : []),
  ].join("\n");
}

export async function copyCommand(from: Invocation): Promise<CommandOutcome> {
  const copied = await copyHistory(from);
  return { json: copied, text: () => copyText(copied) };
}

export async function pruneCommand(from: Invocation, { days }: { days?: number }): Promise<CommandOutcome> {
  const pruned = await pruneNow(from, days);
  const megabytes = (pruned.freedBytes / 1e6).toFixed(1);
  return {
    json: pruned,
    text: () => `Dropped the evidence of ${plural(pruned.runs, "run")}, and freed ${megabytes} MB.`,
  };
}
