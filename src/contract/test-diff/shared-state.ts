import { groupBy } from "../../base/lists.ts";
import { changedLines } from "../../syntax/changed-lines.ts";
import { descendantsOf, partsOf, type Tree } from "../../syntax/tree.ts";
import type { Edit } from "./edit.ts";
import { targetOf } from "./hazards.ts";
import type { Outline, OutlinedTest } from "./outline.ts";
import { editOf } from "./site.ts";
import type { TestCodeSource } from "./source.ts";
import { MOCKS, REPLACES_A_MEMBER, RESTORES } from "./words.ts";

/** `path` is as in `stats.median`, and `root` is its first name. */
interface StateWrite {
  node: Tree;
  path: string;
  root: string;
}

function pathWritten(source: TestCodeSource, node: Tree): string | null {
  const callee = source.forms.calleeOf(node) ?? "";
  const isStubbed = !callee.endsWith("spyOn") || MOCKS.test(source.forms.calleeOf(node.parent?.parent ?? node) ?? "");
  if (REPLACES_A_MEMBER.test(callee) && isStubbed) {
    const [object, member] = partsOf(node.children.at(-1) ?? node);
    return object && member ? `${object.text}.${member.text.slice(1, -1)}` : null;
  }
  const target = targetOf(source, node);
  if (!target || (target.children.length === 0 && node.kind in source.forms.binders)) return null;
  return target === node ? callee.replace(/\.\w+$/, "") : target.text;
}

function writesIn(source: TestCodeSource): StateWrite[] {
  return descendantsOf(source.root).flatMap((node) => {
    const written = pathWritten(source, node);
    const root = written && /^[\w$]+/.exec(written)?.[0];
    if (!written || !root) return [];
    const path = source.aliasOf(root) + written.slice(root.length);
    return [{ node, path, root: /^[\w$]*/.exec(path)?.[0] ?? "" }];
  });
}

/** The nearest function around a node that is not a group's, whose body runs before every test. */
function functionAround(source: TestCodeSource, node: Tree): Tree | null {
  for (let outer = node.parent; outer; outer = outer.parent) {
    const statement = outer.parent?.parent?.parent;
    const isGroups = statement?.kind === "expression_statement" && source.memberOf(statement).is === "group";
    if (source.forms.deferred.includes(outer.kind) && !isGroups) return outer;
  }
  return null;
}

/**
 * New code, even in a new test, that changes for good what old tests read later: a table, an expected value, a
 * function of the source. What the old tests write themselves is their scratch, and what is put back does no harm.
 */
export function sharedStateEdits(old: Outline, now: Outline, kept: readonly OutlinedTest[]): Edit[] {
  const [before, after] = [old.root.source, now.root.source];
  const lines = changedLines(before.text, after.text);
  const fresh = writesIn(after).filter(({ node }) => lines.has(node.startLine));
  if (fresh.length === 0) return [];
  const scratch = new Set(writesIn(before).map(({ root }) => root));
  const isShared = ({ node, path, root }: StateWrite): boolean => {
    const scope = [now.root, ...kept.map((test) => test.scope)].find(({ bindings }) => bindings.has(root));
    const isImport = scope?.bindings.get(root)?.some(({ origin }) => origin !== null);
    const around = functionAround(after, node);
    const isLocal = around !== null && !after.usedBy(around).has(root);
    return (
      scope !== undefined &&
      !isLocal &&
      (isImport ? before.text.includes(path) : before.namesIn(before.root).includes(root))
    );
  };
  const isReadLater = ({ node }: StateWrite): boolean => {
    const test = now.tests.find(({ statement }) => statement.start <= node.start && node.end <= statement.end);
    return kept.some(({ statement }) => !test || statement.start >= test.statement.end);
  };
  const isPutBack = ({ node }: StateWrite): boolean =>
    RESTORES.test(after.forms.calleeOf(node) === null ? "" : after.text) ||
    /^(with_item|as_pattern|decorator)$/.test(node.parent?.kind ?? "");
  const site = { old: before, now: after, owner: "the old tests run", newHelpers: (): Tree[] => [] };
  return [...groupBy(fresh, ({ path }) => path).values()]
    .flatMap((same) => (same.length === 1 ? same : []))
    .filter((write) => !scratch.has(write.root) && isShared(write) && isReadLater(write) && !isPutBack(write))
    .map(({ node }) => editOf(site, "mocked", null, node, "What "));
}
