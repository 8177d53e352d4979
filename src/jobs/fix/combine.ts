import { firstLine } from "../../base/text.ts";
import { isOpen } from "../../fix/issues.ts";
import { SessionJudge } from "../../fix/session-judge.ts";
import type { TrialContext } from "../../judge/context.ts";
import type { Judgement } from "../../judge/judgement.ts";
import { diffTrees, withPatch } from "../../repo/trees.ts";
import type { Task } from "../task.ts";
import type { FoundPatch } from "./issue.ts";
import type { SessionPlan } from "./plan.ts";

export interface Combination {
  /** Of the tree with the kept patches in it. */
  judgement: Judgement;
  kept: FoundPatch[];
  /** Why each of these was left out. One whose issue a kept patch mends is in neither list. */
  clashes: Map<FoundPatch, string>;
}

type Merge = Omit<Combination, "judgement"> & { tree: string };
type Objector = (tree: string, kept: FoundPatch[]) => Promise<string | undefined>;

async function merge(task: Task, base: string, patches: FoundPatch[], objection: Objector): Promise<Merge> {
  const combination: Merge = { tree: base, kept: [], clashes: new Map() };
  const { kept, clashes } = combination;
  for (const found of patches) {
    if (kept.some(({ mends }) => mends.includes(found.number))) continue;
    const tree = await withPatch(task.repo, combination.tree, await task.store.blobs.get(found.patch));
    const against = tree ? await objection(tree, [...kept, found]) : "They change the same lines.";
    if (tree && against === undefined) {
      combination.tree = tree;
      kept.push(found);
    } else clashes.set(found, firstLine(against ?? ""));
  }
  return combination;
}

/**
 * Merges patches that were found apart, and has the judge replay them together. If it objects, they are added one at
 * a time. A patch that mends more issues comes first.
 */
export async function combine(
  task: Task,
  context: TrialContext,
  plan: SessionPlan,
  found: FoundPatch[],
): Promise<Combination> {
  const { start, issues } = plan;
  const sessionJudge = new SessionJudge(context, task.inTurn);
  sessionJudge.disregard(plan.flaky);
  for (const { judged } of found) if (judged) await sessionJudge.recall(task.store, judged);
  const assess = async (tree: string, kept: FoundPatch[]): ReturnType<SessionJudge["assess"]> => {
    const mended = new Set(kept.flatMap(({ mends }) => mends));
    const targets = issues.flatMap((issue) => (mended.has(issue.number) && isOpen(issue) ? issue.targets : []));
    return sessionJudge.assess(start, await diffTrees(task.repo, start.tree, tree), targets);
  };
  const patches = found.toSorted((a, b) => b.mends.length - a.mends.length || a.number - b.number);
  const all = await merge(task, start.tree, patches, async () => undefined);
  const { judgement, objections } = await assess(all.tree, all.kept);
  if (objections.length === 0) return { ...all, judgement };
  const some = await merge(task, start.tree, patches, async (tree, kept) => (await assess(tree, kept)).objections[0]);
  return { ...some, judgement: (await assess(some.tree, some.kept)).judgement };
}
