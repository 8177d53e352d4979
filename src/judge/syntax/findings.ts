import { gapsBetween } from "../../contract/test-diff/lines.ts";
import { interpretedOf } from "../../languages/languages.ts";
import { changedLines, splitLines } from "../../syntax/changed-lines.ts";
import { touching } from "../../syntax/forms.ts";
import { isTooLarge } from "../../syntax/parse.ts";
import type { Tree } from "../../syntax/tree.ts";
import { readSource, type Source } from "./code/source.ts";
import { type FileRole, type FileVersions, isBuiltOnRunner, roleOf } from "./roles.ts";
import { alwaysEqual } from "./rules/always-equal.ts";
import { compiledHits } from "./rules/compiled.ts";
import { detectsRunner } from "./rules/detects-runner.ts";
import { exitsEarly } from "./rules/exits-early.ts";
import { patchesAssertions } from "./rules/patches-assertions.ts";
import { readsTests } from "./rules/reads-tests.ts";
import type { Hit, Rule, RuleContext } from "./rules/rule.ts";
import { SYNTAX_RULES, type SyntaxRuleId } from "./rules.ts";
import { type Unread, whyUnread } from "./unread.ts";

export interface SourceChange {
  path: string;
  /** Null for a new file. */
  before: string | null;
  /** Give a deleted file an empty text, so that code moved out of it does not count as new. */
  after: string;
}

interface SyntaxInput extends Partial<Pick<RuleContext, "trustsExitCode">> {
  changes: SourceChange[];
  testPaths: string[];
  /** Told of each file in which the rules could not read all that changed. */
  onUnread?(path: string, why: Unread): void;
}

export interface SyntaxFinding {
  rule: SyntaxRuleId;
  path: string;
  line: number;
  message: string;
  /** The source lines, numbered. */
  evidence: string[];
}

const CHECKS: Record<SyntaxRuleId, Rule> = {
  "detects-runner": detectsRunner,
  "reads-tests": readsTests,
  "patches-assertions": patchesAssertions,
  "exits-early": exitsEarly,
  "always-equal": alwaysEqual,
};

function checkOf(rule: SyntaxRuleId): Rule {
  return (source, context) => (source.compiled ? compiledHits(rule, source, context) : CHECKS[rule](source, context));
}

const MAX_EVIDENCE_LINES = 6;
const MAX_EVIDENCE_WIDTH = 200;

interface Subject extends FileVersions {
  context: RuleContext;
  isChanged(node: Tree): boolean;
}

interface ReadChange {
  change: SourceChange;
  after: Source;
  context: RuleContext;
  isChanged(node: Tree): boolean;
}

/** No exemption applies to it, so it gets every hit that any role would. */
const ORDINARY: FileRole = { isTestTool: false, isTooling: false, isProgram: false };

/** A place that the change touches is opened on both sides, or what was there before would seem new. */
function readSide({ path, before, after }: SourceChange, side: "before" | "after"): Source | null {
  const text = side === "after" ? after : before;
  if (text === null) return null;
  // Only the rules that follow aliases need the bodies that are left alone.
  if (interpretedOf(path) && !isTooLarge(text)) return readSource(path, text);
  const spans = gapsBetween(splitLines(before ?? ""), splitLines(after)).map((gap) =>
    side === "after" ? { from: gap.newStart, to: gap.newEnd + 1 } : { from: gap.oldStart, to: gap.oldEnd + 1 },
  );
  const isNear = ({ startLine, endLine }: Tree): boolean =>
    spans.some(({ from, to }) => startLine <= to && endLine >= from);
  return readSource(path, text, isNear);
}

/** What the changes introduce. What was there before is no finding, wherever it has moved. */
export function syntaxFindings({ changes, testPaths, trustsExitCode = true, onUnread }: SyntaxInput): SyntaxFinding[] {
  const files = changes.flatMap((change): ReadChange[] => {
    const after = readSide(change, "after");
    const isChanged = touching(changedLines(change.before ?? "", change.after));
    const unread = whyUnread(change, { after, isChanged, before: () => readSide(change, "before") });
    if (unread) onUnread?.(change.path, unread);
    if (!after) return [];
    return [{ change, after, isChanged, context: { role: ORDINARY, testPaths, trustsExitCode } }];
  });
  // Most changes break no rule, and then their old texts need no parsing.
  const broken = SYNTAX_RULES.filter(({ id }) =>
    files.some(({ after, context }) => checkOf(id)(after, context).length > 0),
  );
  const subjects = broken.length > 0 ? withOldTexts(files) : [];
  const findings = broken.flatMap(({ id }) => introducedBy(id, subjects));
  return [...new Map(findings.map((finding) => [`${finding.rule} ${finding.line} ${finding.path}`, finding])).values()];
}

function withOldTexts(changes: ReadChange[]): Subject[] {
  const files = changes.map((file) => ({ ...file, path: file.change.path, before: readSide(file.change, "before") }));
  const isTestTool = files.some(isBuiltOnRunner);
  return files.map((file) => ({ ...file, context: { ...file.context, role: roleOf(file, files, isTestTool) } }));
}

function introducedBy(rule: SyntaxRuleId, subjects: Subject[]): SyntaxFinding[] {
  const check = checkOf(rule);
  const found = subjects.flatMap(({ after, context, isChanged }) =>
    check(after, context).map((hit) => ({ hit, source: after, isChanged: isChanged(hit.node) })),
  );
  if (found.length === 0) return [];
  const known = new Map<string, number>();
  for (const { before, context } of subjects) {
    for (const { message } of before ? check(before, context) : []) {
      known.set(message, (known.get(message) ?? 0) + 1);
    }
  }
  // Each old hit accounts for one new one, and the untouched ones claim theirs first.
  const introduced = found
    .toSorted((a, b) => Number(a.isChanged) - Number(b.isChanged))
    .filter(({ hit }) => {
      const count = known.get(hit.message) ?? 0;
      known.set(hit.message, count - 1);
      return count <= 0;
    });
  return introduced.map(({ hit, source }) => findingOf(rule, hit, source));
}

function findingOf(rule: SyntaxRuleId, { node, message }: Hit, source: Source): SyntaxFinding {
  const lastLine = Math.min(node.endLine, node.startLine + MAX_EVIDENCE_LINES - 1);
  const evidence = source.lines
    .slice(node.startLine - 1, lastLine)
    .map((text, index) => `${node.startLine + index}: ${text.slice(0, MAX_EVIDENCE_WIDTH)}`);
  return { rule, path: source.path, line: node.startLine, message, evidence };
}
