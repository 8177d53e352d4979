import { decodeText, sha256 } from "../base/text.ts";
import { describeEdit, type Edit } from "../contract/test-diff/edit.ts";
import { sortTestChanges, type TestChange } from "../contract/test-diff/sort.ts";
import { readTree } from "../syntax/read-tree.ts";
import { isScript, withReplacements } from "./assertions.ts";
import { isBinary } from "./line-merge.ts";
import type { FileChange, HealTask } from "./proposer.ts";
import { heldReadsIn, SLEEP } from "./races/rewrite.ts";
import type { HealReview } from "./shapes.ts";

const SWALLOWS = /\bcatch\b|\bexcept\b|\bsuppress\(|\brecover\(/g;
const TOLERATES = /retr(y|ies)|reruns|maxDiffPixel|threshold|\bforce: true/gi;

const WAITS =
  /\.(to(Have(Text|Value|Count|URL|Title|Attribute|Screenshot)|ContainText|Be(Visible|Hidden|Enabled|Disabled|Checked))|resolves|rejects)\b/;
const EXPECTS_A_VALUE = /\)\.to\w+\(\s*["'`\d[]/;
const EXPECTS_NO_VALUE = /\.toBe(Visible|Attached|Enabled|InViewport)\((\{[^)]*)?\);?$/;
const EXPECTS_A_PATTERN = /\.to\w+\(\s*(\/|new RegExp)/g;

const textOf = (bytes: Buffer | null): string | null =>
  bytes && (isBinary(bytes) ? `(binary ${sha256(bytes).slice(0, 12)})` : decodeText(bytes));

const gains = (pattern: RegExp, { before, after }: Edit): boolean =>
  (after?.match(pattern)?.length ?? 0) > (before?.match(pattern)?.length ?? 0);

const isDroppedSleep = ({ kind, statement, before }: Edit): boolean =>
  kind === "removed" && statement === "code" && (SLEEP.test(before ?? "") || /sleep|timeout|delay/i.test(before ?? ""));

/** `.not` is vague before a value. Before a state, such as checked, it says as much as `toBe(false)` did. */
const isDeniedState = ({ kind, before, after }: Edit): boolean =>
  kind === "loosened" &&
  /\.is[A-Z]\w+\(\)\)(\.not\.toBe\(true\)|\.toBe\(false\));?$/.test(before ?? "") &&
  /^await expect\(.*\.not\.toBe(Checked|Editable|Visible|Hidden|Enabled|Disabled)\(/s.test(after ?? "");

/** What a change lets through, although the test diff finds only other code or other values in it. */
function leniencyOf(edit: Edit): string | null {
  const [before, after] = [edit.before ?? "", edit.after ?? ""];
  if (gains(SWALLOWS, edit)) return "It may swallow an error.";
  if (gains(TOLERATES, edit)) return "It retries or tolerates more.";
  if (edit.statement !== "assertion" || !["changed", "revalued"].includes(edit.kind)) return null;
  if (
    /^expect\.poll/.test(after) ||
    (/^await expect/.test(before) && /^expect\((?!await)/.test(after) && WAITS.test(after))
  )
    return "Nothing awaits it.";
  if (EXPECTS_A_VALUE.test(before) && EXPECTS_NO_VALUE.test(after)) return "It no longer checks the value.";
  return gains(EXPECTS_A_PATTERN, edit) ? "A pattern takes the place of the value." : null;
}

/**
 * The gate has a person look at every change to a test. A heal is such a change by its nature, so here the warning is
 * kept for those that let more through than another value or another locator does.
 */
function weigh(sorted: Edit, isConfig: boolean): HealReview["edits"][number] {
  const edit: Edit = isDeniedState(sorted) ? { ...sorted, kind: "changed" } : sorted;
  const byKind = !["revalued", "changed", "inserted"].includes(edit.kind) && !isDroppedSleep(edit);
  const leniency = leniencyOf(edit);
  const subject =
    isDroppedSleep(edit) && SLEEP.test(edit.before ?? "") ? edit.subject.replace("Code", "A sleep") : edit.subject;
  return {
    ...edit,
    description: [describeEdit({ ...edit, subject }), leniency].filter(Boolean).join(" "),
    weakens: byKind || isConfig || leniency !== null,
  };
}

/**
 * The test diff pairs statements one to one, and `const s = read(); expect(s).toBe(x)` may become one that waits. So the
 * old text is given to it with the same meaning in one statement, wherever the `const` is gone.
 */
function withReadsFolded(path: string, before: string | null, after: string | null): string | null {
  const root = before !== null && isScript(path) ? readTree(path, before) : null;
  if (!root || before === null || after === null) return before;
  const script = { path, text: before, root };
  const isGone = ({ text }: { text: string }): boolean => after.split(text).length < before.split(text).length;
  const foldings = heldReadsIn(script)
    .filter(isGone)
    .flatMap(({ folding }) => folding);
  return textOf(withReplacements(script, foldings).content);
}

/** What a heal does to the tests, by the test diff of the pull-request gate. */
export async function sortHeal(task: HealTask, changes: readonly FileChange[]): Promise<HealReview["edits"]> {
  const { contract } = task.context;
  const isConfig = (path: string): boolean => contract.frozen.get(path) === "runner" || contract.steers(path);
  const texts: TestChange[] = [];
  for (const { path, content } of changes) {
    const [before, after] = [textOf(await task.readFile(path)), textOf(content)];
    texts.push({ path, before: withReadsFolded(path, before, after), after, isConfig: isConfig(path) });
  }
  const { weakenings, insertions } = sortTestChanges(texts);
  return [
    ...weakenings.map((edit) => weigh(edit, isConfig(edit.path))),
    ...insertions.map((edit) => weigh(edit, false)),
  ];
}
