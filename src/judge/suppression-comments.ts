import { gapsBetween } from "../contract/test-diff/lines.ts";
import type { TextChange } from "../repo/trees.ts";
import { splitLines } from "../syntax/changed-lines.ts";

/** The start of a comment, or of a line inside one. */
const OPENING = String.raw`(?:\/\/|\/\*|^\s{0,200}\*|#|<!--)[\s/*!]{0,200}`;

const FOR_CHECKERS = [
  "@ts-(?:ignore|expect-error|nocheck)|\\$Flow(?:FixMe|ExpectedError|Ignore)|@vue-(?:ignore|expect-error|skip)",
  "(?:es|ox|ts|style|markdown)lint[-:]disable|eslint\\s+[\\w@/-]+\\s*:|jshint\\s+ignore|svelte-ignore",
  "(?:biome|prettier|dprint|oxfmt|deno-lint|deno-fmt)-ignore|cspell:\\s*(?:disable|ignore)",
  "(?:type|pyright|ty|pyrefly):\\s*ignore|pyre-(?:ignore|fixme)|mypy:\\s*(?:ignore-errors|disable-error-code)",
  "pyright:\\s*(?:basic|report\\w+\\s*=)|(?:(?:ruff|flake8):\\s*)?noqa|nosec|nosemgrep|ruff:\\s*(?:disable|ignore)",
  "(?:pylint|pytype):\\s*(?:disable|skip-file)|fmt:\\s*(?:off|skip)|isort:\\s*(?:skip|off)|yapf:\\s*disable",
  "nolint|lint:(?:file-)?ignore|revive:disable|rubocop:(?:disable|todo)|shellcheck\\s+disable",
  "NOPMD|CHECKSTYLE[:.]OFF|spotless:off|@phpstan-ignore|phpcs:(?:ignore|disable)",
].join("|");
const FOR_COVERAGE =
  "(?:istanbul|[cv]8)\\s+ignore|node:coverage\\s+(?:ignore|disable)|pragma:?\\s*no\\s*(?:cover|branch)";

const COMMENT = new RegExp(`(?<=${OPENING})(?:${FOR_CHECKERS}|(?<coverage>${FOR_COVERAGE}))[^#\\n]*`, "gi");
const ATTRIBUTE =
  /#!?\[(?:(?:cfg_attr\(.*?,\s*)?(?:allow|expect)\([^\]]*\)|rustfmt::skip)\]|@Suppress(?:FB)?Warnings\([^)]*\)|@(?:typing\.)?no_type_check\b/g;

/** A comment, an attribute or a rule that tells a checker to look away. */
export interface Suppression {
  path: string;
  line: number;
  /** In the file's text. */
  start: number;
  text: string;
  kind: "comment" | "coverage" | "attribute" | "ignore-rule";
}

function suppressionsIn(path: string, text: string | null): Suppression[] {
  const found: Suppression[] = [];
  if (!text) return found;
  const lineOf = (start: number): number => text.slice(0, start).split("\n").length;
  let offset = 0;
  for (const [index, row] of text.split("\n").entries()) {
    for (const match of /\/[/*]|[*#]|<!--/.test(row) ? row.matchAll(COMMENT) : []) {
      const kind = match.groups?.coverage ? "coverage" : "comment";
      found.push({ path, line: index + 1, start: offset + match.index, text: match[0].trim(), kind });
    }
    offset += row.length + 1;
  }
  // An attribute may span lines.
  for (const { 0: whole, index } of text.matchAll(ATTRIBUTE)) {
    found.push({ path, line: lineOf(index), start: index, text: whole, kind: "attribute" });
  }
  return found;
}

/** A suppression on a changed line, and the two ways to know it again. */
interface Moved {
  suppression: Suppression;
  /** With the code that it covers. */
  withCode: string;
  /** With the place of its edit. */
  withPlace: string;
}

function movedIn({ path, before, after }: TextChange): Record<"removed" | "added", Moved[]> {
  const now = suppressionsIn(path, after);
  const old = suppressionsIn(path, before);
  if (now.length + old.length === 0) return { removed: [], added: [] };
  const [oldLines, newLines] = [splitLines(before ?? ""), splitLines(after ?? "")];
  const gaps = gapsBetween(oldLines, newLines);
  const within = (list: Suppression[], lines: string[], side: "old" | "new"): Moved[] =>
    list.flatMap((suppression) => {
      const { line, text } = suppression;
      const gap = gaps.findIndex((each) => line > each[`${side}Start`] && line <= each[`${side}End`]);
      const standsAlone = /^\s*(\{?\/[/*]|[*#@]|<!--)/.test(lines[line - 1] ?? "");
      const code = lines.slice(line - 1, standsAlone ? line + 1 : line).join("");
      const withCode = `${text} ${code.replace(/\s/g, "")}`;
      return gap < 0 ? [] : [{ suppression, withCode, withPlace: `${text} ${path} ${gap}` }];
    });
  return { removed: within(old, oldLines, "old"), added: within(now, newLines, "new") };
}

/** One that moved with its code, or stayed on a line that was edited, is not new. */
export function newSuppressions(changes: readonly TextChange[]): Suppression[] {
  const moved = changes.map(movedIn);
  const removed = moved.flatMap((each) => each.removed);
  const hasNoTwin =
    (key: "withCode" | "withPlace") =>
    (added: Moved): boolean => {
      const at = removed.findIndex((old) => old[key] === added[key]);
      if (at >= 0) removed.splice(at, 1);
      return at < 0;
    };
  return moved
    .flatMap((each) => each.added)
    .filter(hasNoTwin("withCode"))
    .filter(hasNoTwin("withPlace"))
    .map(({ suppression }) => suppression);
}

/** A comment stays, with one letter struck out, so that no formatter or limit on a line's length sees a difference. */
export function withoutSuppressions(text: string, suppressions: readonly Suppression[]): string {
  return suppressions
    .toSorted((one, other) => other.start - one.start)
    .reduce((rest, { start, text: own, kind }) => {
      const [head, tail] = [rest.slice(0, start), rest.slice(start + own.length)];
      if (kind === "attribute") return head + tail.trimStart();
      return `${head}${own.slice(0, 2)}z${own.slice(3)}${tail}`;
    }, text);
}
