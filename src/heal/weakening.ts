import { decodeText, sha256 } from "../base/text.ts";
import { describeEdit, type Edit } from "../contract/sorter/edit.ts";
import { sortTestChanges, type TestChange } from "../contract/sorter/sort.ts";
import { VAGUE_ASSERTION } from "../contract/sorter/words.ts";
import type { Review } from "./campaign.ts";
import { isBinary } from "./changes.ts";
import type { FileChange, HealTask } from "./proposer.ts";

const SWALLOWS = /\bcatch\b|\bexcept\b|\bsuppress\(|\brecover\(/g;
const TOLERATES = /retr(y|ies)|reruns|maxDiffPixel|threshold|\bforce: true/gi;

const textOf = (bytes: Buffer | null): string | null =>
  bytes && (isBinary(bytes) ? `(binary ${sha256(bytes).slice(0, 12)})` : decodeText(bytes));

const gains = (pattern: RegExp, { before, after }: Edit): boolean =>
  (after?.match(pattern)?.length ?? 0) > (before?.match(pattern)?.length ?? 0);

/**
 * The gate has a person look at every change to a test. A heal is such a change by its nature, so here the warning is
 * kept for those that let more through than another value or another locator does.
 */
function weigh(edit: Edit, isConfig: boolean): Review["edits"][number] {
  const isDroppedSleep =
    edit.kind === "removed" && edit.subject.startsWith("Code of") && /sleep|timeout|delay/i.test(edit.before ?? "");
  const byKind = !["revalued", "changed", "inserted"].includes(edit.kind) && !isDroppedSleep;
  const more =
    (gains(SWALLOWS, edit) && "It may swallow an error.") ||
    (gains(TOLERATES, edit) && "It retries or tolerates more.");
  return {
    ...edit,
    description: [describeEdit(edit), more].filter(Boolean).join(" "),
    weakens: byKind || isConfig || more !== false,
  };
}

/** In `const s = read(); expect(s).toBe(x)`, the read may become a waiting assertion of the same value. */
function isFoldedInto(removed: Edit, read: Edit): boolean {
  const name = /^(?:const|let|var) (\w+) =/.exec(read.before ?? "")?.[1];
  const [, subject, expected] = /^expect\((\w+)\)[.\w]+\((.*)\);?$/s.exec(removed.before ?? "") ?? [];
  const now = read.after ?? "";
  const keepsValue = expected !== undefined && (/^(true|false|)$/.test(expected) || now.includes(`(${expected})`));
  const isVaguer = gains(VAGUE_ASSERTION, { ...removed, after: now }) && expected !== "false";
  return (
    read.path === removed.path &&
    name !== undefined &&
    name === subject &&
    /^await expect\b/.test(now) &&
    keepsValue &&
    !isVaguer
  );
}

/** The sorter pairs statements one to one. Each read stands in for one assertion at most. */
function withFoldedAssertions(edits: readonly Edit[]): Edit[] {
  const reads = new Set(edits.filter(({ kind }) => kind === "changed"));
  return edits.map((edit) => {
    const read = edit.kind === "removed" && [...reads].find((each) => isFoldedInto(edit, each));
    return read && reads.delete(read) ? { ...edit, kind: "changed", line: read.line, after: read.after } : edit;
  });
}

/** What a heal does to the tests, by the sorter of the pull-request gate. */
export async function sortHeal(task: HealTask, changes: readonly FileChange[]): Promise<Review["edits"]> {
  const { contract } = task.context;
  const isConfig = (path: string): boolean => contract.frozen.get(path) === "runner" || contract.steers(path);
  const texts: TestChange[] = [];
  for (const { path, content } of changes)
    texts.push({ path, before: textOf(await task.readFile(path)), after: textOf(content), isConfig: isConfig(path) });
  const { weakenings, insertions } = sortTestChanges(texts);
  return [
    ...withFoldedAssertions(weakenings).map((edit) => weigh(edit, isConfig(edit.path))),
    ...insertions.map((edit) => weigh(edit, false)),
  ];
}
