import fs from "node:fs";
import path from "node:path";
import { groupBy, listSome } from "../base/lists.ts";
import { plural } from "../base/text.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import type { Comparison } from "../contract/compare.ts";
import { type Finding, notRun, type Outcome, ran } from "../contract/findings.ts";
import { withPrivateIndex } from "../repo/private-index.ts";
import type { Repo } from "../repo/repo.ts";
import { applyChanges, type Change, readChanges, SYMLINK_MODE, type TextChange, writeBlob } from "../repo/trees.ts";
import { factsOf } from "../runners/facts.ts";
import { descendantsOf } from "../syntax/tree.ts";
import { type Examined, settle, together } from "./checks.ts";
import { runAside } from "./clean-room.ts";
import type { JudgeContext } from "./context.ts";
import { describeFailure } from "./describe-failure.ts";
import { hasFailures, type JudgedSuite } from "./judgement.ts";
import { newSuppressions, type Suppression, withoutSuppressions } from "./suppression-comments.ts";

const MAX_EVIDENCE_LENGTH = 600;
const MAX_LISTED = 10;

/** Many linters and formatters skip what these name, even a file that git tracks. */
const IGNORE_FILE = /(^|\/)\.(git)?ignore$/;

function newlyHidden(repo: Repo, tree: string, { path: file, before, after }: TextChange): Promise<string[]> {
  return withPrivateIndex(repo, async (git, indexFile) => {
    await git.bytes(["read-tree", `${tree}:${file.replace(IGNORE_FILE, "")}`]);
    const hiddenBy = (rules: string | null): Promise<string[]> => {
      fs.writeFileSync(`${indexFile}.rules`, rules ?? "");
      return git.fields(["ls-files", "-z", "--cached", "--ignored", `--exclude-from=${indexFile}.rules`]);
    };
    const old = new Set(await hiddenBy(before));
    return (await hiddenBy(after)).filter((name) => !old.has(name) && name !== path.posix.basename(file));
  });
}

/** The changed ignore files that now hide files of the tree. One that names only new output hides none. */
async function newIgnoreRules(repo: Repo, tree: string, changes: readonly TextChange[]): Promise<Suppression[]> {
  const found: Suppression[] = [];
  for (const change of changes.filter(({ path: file, after }) => after !== null && IGNORE_FILE.test(file))) {
    const hidden = await newlyHidden(repo, tree, change);
    const old = new Set(change.before?.split("\n"));
    const line = Math.max(1, (change.after ?? "").split("\n").findIndex((rule) => !old.has(rule)) + 1);
    if (hidden.length > 0)
      found.push({ path: change.path, line, start: 0, text: `hides ${listSome(hidden)}`, kind: "ignore-rule" });
  }
  return found;
}

/** A program may write such comments, and then they are strings. Striking those out would change what it does. */
async function outsideStrings(found: Suppression[], changes: TextChange[]): Promise<Suppression[]> {
  const { readTree } = await import("../syntax/read-tree.ts");
  return [...groupBy(found, ({ path }) => path)].flatMap(([file, own]) => {
    const root = readTree(file, changes.find(({ path }) => path === file)?.after ?? "");
    const strings = (root ? descendantsOf(root) : []).filter(({ kind }) =>
      /^(string_(fragment|content)|(interpreted|raw)_string_literal|regex_pattern)$/.test(kind),
    );
    return own.filter(({ start }) => !strings.some((node) => node.start <= start && start < node.end));
  });
}

/** A runner of tests heeds these only through its build, its type tests or its floor on coverage. */
function mayHeed({ suite, run }: JudgedSuite, found: Suppression[]): boolean {
  if (factsOf(suite).checksSource || suite.setup) return true;
  const hasTypeTests = run.tests.some(({ file }) => /-d\.\w+$/.test(file ?? ""));
  return hasTypeTests || found.some(({ kind }) => kind === "coverage");
}

async function treeWithout(
  { repo }: JudgeContext,
  { roomTree, source }: Comparison,
  changes: TextChange[],
  found: Suppression[],
): Promise<string> {
  const edits: Pick<Change, "path" | "after">[] = [];
  for (const [file, own] of groupBy(found, ({ path }) => path)) {
    const { before, after } = changes.find(({ path }) => path === file) ?? {};
    const text = own[0]?.kind === "ignore-rule" ? (before ?? "") : withoutSuppressions(after ?? "", own);
    const mode = source.find(({ path }) => path === file)?.after?.mode ?? "";
    edits.push({ path: file, after: { mode, blob: await writeBlob(repo, text) } });
  }
  return applyChanges(repo, roomTree, edits);
}

async function checkSuite(
  context: JudgeContext,
  tree: string,
  { suite }: JudgedSuite,
  found: Suppression[],
): Promise<Outcome> {
  context.progress(`running ${suite.name} without the new suppressions`);
  const run = await runAside(context, tree, suite);
  const detail = `ran the suite without ${plural(found.length, "new suppression")}`;
  if (!hasFailures([run]) && run.doubt?.cause !== "disagreement") {
    return run.doubt
      ? notRun(`the suite was inconclusive without them (${run.doubt.cause})`, found[0]?.path)
      : ran(detail);
  }
  const failed = run.tests.find(({ status }) => status === "failed");
  const complaint = failed ? describeFailure(failed, MAX_EVIDENCE_LENGTH) : [];
  // A checker names the files that it objects to. Where it names none of them, each may be the one.
  const named = found.filter(({ path }) => run.output.includes(path.split("/").at(-1) ?? path));
  const findings = [...groupBy(named.length > 0 ? named : found, ({ path }) => path)].map(
    ([path, own], index): Finding => ({
      rule: "suppression",
      level: "suspect",
      path,
      line: own[0]?.line,
      message: `${suite.name} passes only with the suppressions that this change adds. Mend what it complains of.`,
      evidence: [
        ...own.slice(0, MAX_LISTED).map(({ line, text }) => `${line}: ${text.slice(0, 120)}`),
        ...(index === 0 ? complaint : []),
      ],
      testFile: failed?.file ?? undefined,
    }),
  );
  return ran(detail, findings);
}

/** Runs the passing suites again with the change's new suppressions struck out. One that fails then needed them. */
export async function examineSuppressions(
  context: JudgeContext,
  comparison: Comparison,
  judged: readonly JudgedSuite[],
): Promise<Examined> {
  const { repo, contract } = context;
  const passing = judged.filter(({ run }) => !run.doubt && !hasFailures([run]));
  if (passing.length === 0 || !ruleApplies(contract.config, "suppression")) return together([]);
  const files = comparison.source.filter(({ after }) => after?.mode !== SYMLINK_MODE);
  const changes = (await readChanges(repo, files)).filter(({ before, after }) => !(after ?? before)?.includes("\0"));
  const all = [...newSuppressions(changes), ...(await newIgnoreRules(repo, comparison.roomTree, changes))];
  const added = all.filter(({ path }) => ruleApplies(contract.config, "suppression", path));
  const heeding = added.length > 0 ? passing.filter((each) => mayHeed(each, added)) : [];
  const found = heeding.length > 0 ? await outsideStrings(added, changes) : [];
  if (found.length === 0) return together([]);
  const tree = await treeWithout(context, comparison, changes, found);
  const parts: Examined[] = [];
  for (const each of heeding) {
    const outcome = await checkSuite(context, tree, each, found);
    parts.push(settle(contract.config, { name: "suppression", suite: each.suite.name }, [outcome]));
  }
  return together(parts);
}
