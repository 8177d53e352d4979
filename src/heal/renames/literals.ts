import { isUtf8 } from "node:buffer";
import { escapeRegExp } from "../../base/text.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { languageOf } from "../../languages/languages.ts";
import { readTree } from "../../syntax/read-tree.ts";
import { descendantsOf, type Tree } from "../../syntax/tree.ts";
import { readFiles } from "../changes.ts";
import type { LocatorEdit } from "../locators/rewrite.ts";
import { mayHeal } from "../scope.ts";

const HOLDS_TEXT = /^(string|template_string|(interpreted_)?string_literal|regex)$/;
const IS_TEXT = /^(string_fragment|string_content|\w+_literal_content|escape_sequence|regex_pattern)$/;
/** A role, a title and a module are no words of the product. */
const NOT_WORDS = /(\.getByRole|\b(test|it|describe)(\.\w+)*|\brequire|\bimport)\(\s*$|\b(from|import)\s*$/;
const PLAIN_PATTERN = /^(\^?)((?:\\[^\w]|[^\\.*+?()[\]{}|^$])+)(\$?)$/;

/** A run of plain text in a test's string, template or pattern. */
export interface TestText {
  file: string;
  line: number;
  value: string;
  /** The start of its line, up to its quote. */
  lead: string;
  node: Tree;
  /** The edit that gives it another value. */
  becoming(value: string): LocatorEdit;
}

/** The text of each piece of test-side code that can be parsed, and written back as it was. */
export async function testSources({ repo, contract }: JudgeContext, tree: string): Promise<Map<string, string>> {
  const files = [...contract.frozen.keys()].filter((file) => languageOf(file) && mayHeal(contract, file));
  const contents = await readFiles(repo, tree, files);
  return new Map(
    files.flatMap((file, index) => {
      const bytes = contents[index];
      return bytes && isUtf8(bytes) ? [[file, bytes.toString()]] : [];
    }),
  );
}

function runsOf(node: Tree): Pick<Tree, "start" | "end">[] {
  const runs: Pick<Tree, "start" | "end">[] = [];
  for (const { start, end } of node.children.filter(({ kind }) => IS_TEXT.test(kind))) {
    const last = runs.at(-1);
    if (last?.end === start) last.end = end;
    else runs.push({ start, end });
  }
  return runs;
}

/** The new text comes from the product, and must not be able to end the literal. */
function written(value: string, { kind, text }: Tree): string {
  return kind === "regex"
    ? escapeRegExp(value)
    : value.replace(/[\\"'`]|\$\{/g, (found) => {
        const isSpecial = found === "\\" || found === text.at(-1) || (found === "${" && kind === "template_string");
        return isSpecial ? `\\${found}` : found;
      });
}

export function literalsIn(file: string, text: string): TestText[] {
  const root = readTree(file, text);
  return (root ? descendantsOf(root) : [])
    .filter(({ kind }) => HOLDS_TEXT.test(kind))
    .flatMap((node) => {
      const lead = text.slice(text.lastIndexOf("\n", node.start) + 1, node.start);
      return (NOT_WORDS.test(lead) ? [] : runsOf(node)).flatMap(({ start, end }): TestText[] => {
        const raw = text.slice(start, end);
        const parts = node.kind === "regex" ? PLAIN_PATTERN.exec(raw) : /^(\s*)(.*?)(\s*)$/.exec(raw);
        const [, before = "", words = "", after = ""] = parts ?? [];
        if (!words || /\\\w/.test(words)) return [];
        const place = { file, line: node.startLine, start: start + before.length, end: end - after.length };
        const becoming = (value: string): LocatorEdit => ({ ...place, text: written(value, node) });
        return [{ file, line: node.startLine, value: words.replace(/\\(.)/g, "$1"), lead, node, becoming }];
      });
    });
}

/** Parses only the files that could hold the text. */
export function literalsHolding(sources: ReadonlyMap<string, string>, text: string): TestText[] {
  const [word = ""] = (text.match(/[\p{L}\d]+/gu) ?? []).sort((a, b) => b.length - a.length);
  return [...sources]
    .flatMap(([file, source]) => (source.includes(word) ? literalsIn(file, source) : []))
    .filter(({ value }) => value.includes(text));
}
