import { unique } from "../../base/lists.ts";
import { clip, decodeText, escapeRegExp } from "../../base/text.ts";
import { gapsBetween } from "../../contract/test-diff/lines.ts";
import { splitLines } from "../../syntax/changed-lines.ts";
import type { Tree } from "../../syntax/tree.ts";
import { isBinary } from "../line-merge.ts";
import type { FileChange, HealTask } from "../proposer.ts";
import type { HealReview, ProductChange } from "../shapes.ts";
import { presenceOf, rewordingsOf } from "./history.ts";
import { literalsHolding, literalsIn, type TestText, testSources } from "./literals.ts";
import { piecesOf, reworded } from "./pieces.ts";

const MAX_LISTED = 20;
const MAX_CODE_LENGTH = 200;

const ABSENCE =
  /\.toBeHidden\(|\.not\.to(Be(Visible|Attached|InViewport|InTheDocument)|(Have|Contain)Text|Contain|HaveURL)\(|\.toHave(Count|Length)\(0\)|\.toBe(Null|Falsy)\(|\.toBe\((0|false)\)|\.isHidden\(|["'](hidden|detached|not\.exist)["']|\bok\(!|doesNotMatch\(|assertNotIn|not in\b/;

/** The lines that a heal takes out of the tests, and those that it puts in. */
export async function linesChanged(
  task: HealTask,
  changes: readonly FileChange[],
): Promise<{ removed: string; added: string }> {
  const linesOf = (bytes: Buffer | null): string[] => (bytes && !isBinary(bytes) ? splitLines(decodeText(bytes)) : []);
  const [removed, added]: [string[], string[]] = [[], []];
  for (const { path, content } of changes) {
    const [old, now] = [linesOf(await task.readFile(path)), linesOf(content)];
    for (const { oldStart, oldEnd, newStart, newEnd } of gapsBetween(old, now)) {
      removed.push(old.slice(oldStart, oldEnd).join("\n"));
      added.push(now.slice(newStart, newEnd).join("\n"));
    }
  }
  return { removed: removed.join("\n"), added: added.join("\n") };
}

/** The commits and hunks that made, in the product, the change that a heal makes in the tests. */
export async function productChangesBehind(task: HealTask, changes: readonly FileChange[]): Promise<ProductChange[]> {
  const { removed, added } = await linesChanged(task, changes);
  const kept = new Set(piecesOf(added));
  const lost = unique(piecesOf(removed)).filter((piece) => !kept.has(piece));
  const behind = (await rewordingsOf(task, lost)).filter((rewording) =>
    lost.some((piece) => {
      const next = reworded(piece, rewording);
      return next !== null && added.replaceAll("\\", "").includes(next.replaceAll("\\", ""));
    }),
  );
  return unique(behind.map(({ change }) => change)).slice(0, MAX_LISTED);
}

function statementOf(node: Tree): Tree {
  return !node.parent || /statement|declaration|definition/.test(node.kind) ? node : statementOf(node.parent);
}

/** The literal is in such a check, or gives a name to what one is about. */
function feedsAbsenceCheck({ node, lead }: TestText, sources: ReadonlyMap<string, string>): boolean {
  if (ABSENCE.test(statementOf(node).text)) return true;
  const name = /(\w+)\s*(?:=|:|\(\)\s*\{)[^;]*$/.exec(lead)?.[1];
  const use = name && new RegExp(`\\b${escapeRegExp(name)}\\b.*(${ABSENCE.source})`);
  return Boolean(use && [...sources.values()].some((text) => use.test(text)));
}

/** A check that something is absent holds for ever once the product calls it something else. */
export async function deadChecksAfter(
  task: HealTask,
  changes: readonly FileChange[],
  tree: string,
): Promise<HealReview["deadChecks"]> {
  const sources = await testSources(task.context, tree);
  const lost: string[] = [];
  for (const { path } of changes.filter((change) => sources.has(change.path))) {
    const left = literalsIn(path, sources.get(path) ?? "").map(({ value }) => value);
    for (const { value } of literalsIn(path, (await task.readFile(path))?.toString() ?? "")) {
      const at = left.indexOf(value);
      if (at >= 0) left.splice(at, 1);
      else lost.push(/^(?:[#.]|\[[\w-]+=["']?)([\w-]+)["']?\]?$/.exec(value)?.[1] ?? value);
    }
  }
  const dead = new Map<string, NonNullable<HealReview["deadChecks"]>[number]>();
  for (const text of unique(lost)
    .filter((each) => /\p{L}{3}/u.test(each))
    .slice(0, MAX_LISTED)) {
    const left = literalsHolding(sources, text).filter((literal) => feedsAbsenceCheck(literal, sources));
    if (left.length === 0 || (await presenceOf(task, text)).anywhere) continue;
    for (const { file: path, line, node } of left)
      dead.set(`${path}:${line}`, { path, line, code: clip(statementOf(node).text, MAX_CODE_LENGTH) });
  }
  return [...dead.values()].slice(0, MAX_LISTED);
}
