import { groupBy } from "../../base/lists.ts";
import type { Tree } from "../../syntax/tree.ts";
import type { Edit } from "./edit.ts";
import { hazardOf } from "./hazards.ts";
import { type ComparisonSite, editOf } from "./site.ts";
import type { TestCodeSource } from "./source.ts";
import { EXPECTS_A_THROW } from "./words.ts";

/** Whether the block is where a test expects an error to come from, or catches one. */
export function catchesErrors(now: TestCodeSource, block: Tree): boolean {
  let statement = block.parent;
  while (statement?.parent?.parent && !now.forms.blocks.includes(statement.parent.kind)) statement = statement.parent;
  if (!statement || /^(test|group|declaration)$/.test(now.memberOf(statement).is)) return false;
  const around = now.text.slice(statement.start, block.start) + now.text.slice(block.end, statement.end);
  return (
    EXPECTS_A_THROW.test(around) && /expect|assert|raises|warns/i.test(around) && statement.kind !== "try_statement"
  );
}

/** The names that a statement reads before it gives them a value of its own. */
function readBy(source: TestCodeSource, statement: Tree): { read: Set<string>; overwritten: string[] } {
  const written = new Set(source.declaredBy(statement));
  for (const name of /^([\w, ]+)=[^=]/.exec(statement.text)?.[1]?.match(/\w+/g) ?? []) written.add(name);
  const mentions = groupBy(source.namesIn(statement), (name) => name);
  const isUpdated = (name: string): boolean =>
    statement.startLine === statement.endLine && (mentions.get(name)?.length ?? 0) > 1;
  const overwritten = [...written].filter((name) => !isUpdated(name));
  return { read: source.usedBy(statement), overwritten };
}

/** Walks from the end, so that each new statement is weighed against the old ones that run after it. */
export function weighInsertions(
  site: ComparisonSite,
  block: Tree,
  statements: Tree[],
  added: ReadonlySet<Tree>,
): Edit[] {
  const { now, newHelpers } = site;
  const kept = statements.filter((statement) => !added.has(statement));
  const declared = new Set(kept.flatMap((statement) => now.declaredBy(statement)));
  const fromOutside = new Set(
    kept.flatMap((statement) => [...now.usedBy(statement)]).filter((name) => !declared.has(name)),
  );
  const isLastToRun = now.forms.deferred.includes(block.parent?.kind ?? "") && site.owner.startsWith('"');
  const isWatched = catchesErrors(now, block);
  const readLater = new Set<string>();
  const edits: Edit[] = [];
  let oldFollows = false;
  for (const statement of statements.toReversed()) {
    if (added.has(statement)) {
      const shadows = now.declaredBy(statement).some((name) => fromOutside.has(name) || readLater.has(name));
      const isRead = (name: string): boolean => readLater.has(name) || (!isLastToRun && fromOutside.has(name));
      // With a `yield` anywhere in it, a function's body no longer runs when it is called.
      const runsOld = oldFollows || !isLastToRun || /^\(?yield\b|^(if|while) .*:\s+yield\b/.test(statement.text);
      const hazard = runsOld ? hazardOf(statement, { source: now, isRead, newHelpers }) : null;
      const kind = shadows ? "shadowed" : (hazard ?? (isWatched && oldFollows ? "loosened" : null));
      if (kind || !now.asserts(statement))
        edits.push(editOf(site, kind ?? "inserted", null, statement, kind ? "Old code of " : ""));
      continue;
    }
    const { read, overwritten } = readBy(now, statement);
    for (const name of read) readLater.add(name);
    for (const name of overwritten) readLater.delete(name);
    oldFollows = true;
  }
  return edits.reverse();
}
