import type { SgNode } from "@ast-grep/napi";
import { languageOf } from "../../languages/languages.ts";
import { kindOf, parseSource } from "../../syntax/parse.ts";

export interface Token {
  /** A `cell` is a value in a data file, which may be a number too. */
  kind: "text" | "number" | "cell" | "name" | "sign" | "comment";
  spelling: string;
  line: number;
  /** Its offset in a file of code. */
  start: number;
}

/** Characters, less line breaks. */
const MAX_DATA_LENGTH = 200_000;

const CODE_TOKEN =
  /(?<number>0[xob]\w+|(?:\d[\d_]*(?:\.\d+)?|(?<![\w)\].])\.\d+)(?:e[+-]?\d+)?\w*)|(?<name>[\p{L}_$][\p{L}\d_$]*)|[=!]==?|[<>:]=|[=-]>|::|&&|\|\||\S/gu;
const DATA_TOKEN = /(?<text>"(?:[^"\\]|\\.)*")|(?<cell>(?:[^\s,;|:=<>[\]{}"]|:(?=\S)| (?=\S))+)|\S/g;
const KINDS = ["number", "name", "text", "cell"] as const;

function tokensOnLines(text: string, pattern: RegExp, firstLine: number, offset = 0): Token[] {
  let next = offset;
  return text.split("\n").flatMap((content, index) => {
    const lineStart = next;
    next += content.length + 1;
    return [...content.matchAll(pattern)].map((match): Token => {
      const kind = KINDS.find((one) => match.groups?.[one] !== undefined) ?? "sign";
      return { kind, spelling: match[0].trim(), line: firstLine + index, start: lineStart + match.index };
    });
  });
}

/** The cells of JSON, YAML, TOML, CSV and the like. */
function dataTokens(text: string): Token[] {
  const withoutComments = text.replace(/^[ \t]*(#|\/\/|- )/gm, "");
  return tokensOnLines(withoutComments, DATA_TOKEN, 1).filter(({ spelling }) => spelling !== "");
}

/** A string that is a statement is a docstring or a directive. The last one in a block of Rust has no such parent. */
function isProse(node: SgNode, lead: string): boolean {
  // Asking for a parent walks down from the root, so it is asked only where a statement can start.
  return (
    kindOf(node) === "comment" ||
    (/^\s*$|[;{]\s*$/.test(lead.slice(-40)) && node.parent()?.kind() === "expression_statement")
  );
}

/** The parser finds the strings and comments. What lies between them reads alike in every language. */
function codeTokens(root: SgNode, text: string, kinds: string[]): Token[] {
  const parts: Token[][] = [];
  let [at, line] = [0, 1];
  for (const node of root.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } })) {
    const range = node.range();
    const [start, end] = [range.start.index, range.end.index];
    if (start < at) continue;
    parts.push(tokensOnLines(text.slice(at, start), CODE_TOKEN, line, at));
    const kind = isProse(node, text.slice(Math.max(start - range.start.column, 0), start)) ? "comment" : "text";
    parts.push([{ kind, spelling: text.slice(start, end), line: range.start.line + 1, start }]);
    [at, line] = [end, range.end.line + 1];
  }
  return [...parts, tokensOnLines(text.slice(at), CODE_TOKEN, line, at)].flat();
}

/** A file in no language that is parsed is read as data. Null for one that is too large. */
export function tokensOf(path: string, text: string): Token[] | null {
  const forms = languageOf(path)?.forms;
  if (!forms) return text.replaceAll("\n", "").length > MAX_DATA_LENGTH ? null : dataTokens(text);
  const root = parseSource(path, text);
  return root && codeTokens(root, text, [...forms.texts, ...forms.comments]);
}
