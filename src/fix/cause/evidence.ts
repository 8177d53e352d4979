import { groupBy, unique } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import { readTexts } from "../../repo/trees.ts";
import { type ExecutedLine, executedLines } from "../coverage/executed-lines.ts";
import type { FixTask } from "../fixer.ts";
import { type Culprit, findCulprit } from "./last-green.ts";

const MAX_LINES = 60;
const MAX_LINE_LENGTH = 200;
const MAX_PATCH_LENGTH = 8000;

/** What is known of an issue's cause before a model is paid to look. */
export interface Evidence {
  text: string;
  culprit: Culprit | null;
}

async function executedText({ context, tree }: FixTask, executed: ExecutedLine[]): Promise<string> {
  const byFile = groupBy(executed.slice(0, MAX_LINES), ({ file }) => file);
  const texts = await readTexts(context.repo, tree, [...byFile.keys()]);
  const listings = [...byFile].map(([file, lines]) => {
    const source = texts.get(file)?.split(/\r?\n/) ?? [];
    const numbers = unique(lines.map(({ line }) => line)).sort((a, b) => a - b);
    return [`${file}:`, ...numbers.map((line) => `${line}\t${source[line - 1]?.slice(0, MAX_LINE_LENGTH)}`)].join("\n");
  });
  return listings.length > 0
    ? ["The failing tests execute these statements, in the likeliest files first:", ...listings].join("\n")
    : "";
}

function culpritName({ commit }: Culprit): string {
  return commit ? `commit ${commit.hash} (${commit.subject})` : "the uncommitted changes";
}

function culpritText(culprit: Culprit): string {
  const warning = "Somebody wanted this change. Keep what it set out to do, and do not simply revert it.";
  return `The tests passed until ${culpritName(culprit)}. ${warning}\n${clip(culprit.patch, MAX_PATCH_LENGTH)}`;
}

async function gatherEvidence(task: FixTask): Promise<Evidence> {
  task.context.progress("finding the lines that the failing tests execute");
  const executed = await executedText(task, await task.inTurn(() => executedLines(task.context, task)));
  const culprit = await findCulprit(task);
  if (culprit) task.emit({ type: "note", text: `The tests passed until ${culpritName(culprit)}.` });
  return { text: [executed, culprit && culpritText(culprit)].filter(Boolean).join("\n\n"), culprit };
}

/** Gathers an issue's evidence once for each tree, so that its samples all start from the same. */
export function evidenceFinder(): (task: FixTask) => Promise<Evidence> {
  const known = new Map<string, Evidence>();
  return async (task) => {
    const key = `${task.issue.id} ${task.tree}`;
    const evidence = known.get(key) ?? (await gatherEvidence(task));
    known.set(key, evidence);
    return evidence;
  };
}
