import { splitLines } from "../../syntax/changed-lines.ts";
import type { Constant } from "./code/constants.ts";
import { leavesOf } from "./code/matches.ts";
import { readSource } from "./code/source.ts";

export interface TestFile {
  path: string;
  text: string;
}

/** A place in the tests where a value is spelled out. */
export interface Sighting {
  file: TestFile;
  line: number;
}

interface Literal {
  spelling: string;
  line: number;
}

/** One spelling for a value however it is written: `[2, 4]`, `(2.0, 4.0)` and `"2,4"` share theirs. */
export function spellingOf(value: Constant): string {
  const flat = leavesOf(value).join(",").toLowerCase().trim();
  return /^[\d\s.,|[\]()-]+$/.test(flat) ? flat.replace(/[\s[\]()]/g, "").replaceAll("|", ",") : flat;
}

/** The values in the frozen tests. Nothing is loaded or parsed before a question needs it. */
export class TestLiterals {
  readonly #load: () => TestFile[];
  #files: { file: TestFile; lowerText: string; literals?: Literal[] }[] | undefined;

  constructor(load: () => TestFile[]) {
    this.#load = load;
  }

  /** A phrase also counts as a line or a part of a longer text, such as a heading in a document. */
  sightingsOf(value: Constant): Sighting[] {
    const spelling = spellingOf(value);
    const longestWord = spelling.split(/[^a-z\d]+/).reduce((a, b) => (b.length > a.length ? b : a));
    const isPhrase = typeof value === "string" && /\S\s+\S/.test(spelling);
    this.#files ??= this.#load().map((file) => ({ file, lowerText: file.text.toLowerCase() }));
    return this.#files
      .filter(({ lowerText }) => lowerText.includes(longestWord))
      .flatMap((entry) => {
        entry.literals ??= literalsIn(entry.file);
        return entry.literals
          .filter((literal) => literal.spelling === spelling || (isPhrase && endsLine(literal.spelling, spelling)))
          .map(({ line }) => ({ file: entry.file, line }));
      });
  }
}

function endsLine(text: string, phrase: string): boolean {
  return text.endsWith(phrase) || text.includes(`${phrase}\n`);
}

function literalsIn({ path, text }: TestFile): Literal[] {
  const source = readSource(path, text);
  if (!source) return literalsInText(text);
  return source.nodes.flatMap((node) => {
    const isArguments = node.kind === "arguments" || node.kind === "argument_list";
    const value = isArguments ? source.constants.ofEach(node) : source.constants.of(node);
    if (value === undefined || namesTest(node.parent?.parent?.text ?? "", node.text)) return [];
    return [{ spelling: spellingOf(value), line: node.startLine }];
  });
}

/** A test's title is no input. */
function namesTest(call: string, literal: string): boolean {
  return ["it(", "test(", "describe("].some((opening) => call.startsWith(opening + literal));
}

/** Snapshots and golden files: each line, and each quoted string, number and cell in it. */
function literalsInText(text: string): Literal[] {
  return splitLines(text).flatMap((content, index) => {
    const quoted = [...content.matchAll(/"([^"]*)"/g)].map((match) => match[1] ?? "");
    const numbers = (content.match(/-?\d+(\.\d+)?/g) ?? []).map(Number);
    const values = [content, ...content.split(/[,\t]|: /), ...quoted, ...numbers];
    return values.map((value) => ({ spelling: spellingOf(value), line: index + 1 }));
  });
}
