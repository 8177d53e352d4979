import { createRequire } from "node:module";
import { parse, registerDynamicLanguage, type SgNode } from "@ast-grep/napi";
import { grammarOf, LANGUAGES, languageOf } from "../languages/languages.ts";

/** Characters. A longer file is read whole only if it has few tokens, as one of long comments or strings has. */
export const MAX_SOURCE_LENGTH = 1_000_000;
export const MAX_TOKENS = 300_000;

/** Characters. The parser is given no more. */
export const MAX_PARSED_LENGTH = 32_000_000;

/** Near enough in every language. The bounds keep a stray quote or slash from swallowing a minified line. */
const TOKEN = /(?:\/\/|# | \* ).{0,500}|"[^"\n]{0,500}"|'[^'\n]{0,500}'|\w+|\S/g;

/** Whether a walk over every node would take too much time and memory. */
export function isTooLarge(text: string): boolean {
  if (text.length <= MAX_SOURCE_LENGTH) return false;
  let tokens = 0;
  for (const _ of text.matchAll(TOKEN)) if (++tokens > MAX_TOKENS) return true;
  return text.length > MAX_PARSED_LENGTH;
}

let registered = false;

/** Grammars that ast-grep does not bring. It takes one registration per process, so they load together. */
function registerGrammars(): void {
  const load = createRequire(import.meta.url);
  const added = LANGUAGES.flatMap(({ grammars, parser }) =>
    parser ? Object.values(grammars).map((name) => [name, load(parser)]) : [],
  );
  registerDynamicLanguage(Object.fromEntries(added));
  registered = true;
}

/** Null for another language, or a text that is too large. Broken syntax gives a tree with ERROR nodes. */
export function parseSource(file: string, text: string): SgNode | null {
  return isTooLarge(text) ? null : parseLarge(file, text);
}

const MAX_RECENT = 12;

/** Several checks read each version of a changed file in turn, so the last few answers are kept. */
export function recently<Answer>(read: (file: string, text: string) => Answer): typeof read {
  const recent: { file: string; text: string; answer: Answer }[] = [];
  return (file, text) => {
    const known = recent.find((entry) => entry.file === file && entry.text === text);
    if (known) return known.answer;
    const answer = read(file, text);
    if (recent.push({ file, text, answer }) > MAX_RECENT) recent.shift();
    return answer;
  };
}

/** For a caller that visits only a part of the tree. */
export const parseLarge = recently((file, text): SgNode | null => {
  const grammar = grammarOf(file);
  if (!grammar || text.length > MAX_PARSED_LENGTH) return null;
  if (!registered && languageOf(file)?.parser) registerGrammars();
  return parse(grammar, text).root();
});

/** For `text.slice`. ast-grep's types speak of bytes, but its Node binding counts UTF-16 units, a BOM included. */
export function offsetsOf(node: SgNode): { start: number; end: number } {
  const { start, end } = node.range();
  return { start: start.index, end: end.index };
}

/** 1-based and inclusive. */
export function linesOf(node: SgNode): { startLine: number; endLine: number } {
  const { start, end } = node.range();
  return { startLine: start.line + 1, endLine: end.line + 1 };
}

/** Every kind of comment is a `comment`. */
export function kindOf(node: SgNode): string {
  const kind = String(node.kind());
  return kind === "line_comment" || kind === "block_comment" ? "comment" : kind;
}
