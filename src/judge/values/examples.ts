import path from "node:path";
import { groupBy, unique } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import type { Failure } from "../../runners/results.ts";
import { splitLines } from "../../syntax/changed-lines.ts";
import { isBoundary, isInstance } from "./common.ts";
import { type Literal, literalsAmong, partsOf, type Value } from "./literals.ts";
import { type Mismatch, mismatchesOf, numbersIn, type RedTest, sightingOf } from "./mismatches.ts";
import { MAX_SHOWN_LENGTH, type Sighting } from "./sign.ts";
import { type Token, tokensOf } from "./tokens.ts";

export interface TextFile {
  path: string;
  text: string;
}

interface Place {
  line: number;
  sighting(): Sighting;
}

/** A word or number in the tests. */
export interface TestPart {
  value: Value;
  /** The same for all parts of one literal. */
  place: Place;
}

/** With more numbers in a message, some pair of them gives any number. */
const MAX_PAIRED_NUMBERS = 14;
/** Tests that hold more of the numbers below 100 hold any of them by chance. */
const MAX_SMALL_NUMBERS = 50;
/** How far a limit may lie past the number that it is to let through. */
const HEADROOM = 1.02;
/** Of one pair of parts. More say nothing new, and cost time. */
const MAX_PLACES = 100;

/** A bracket ends a call that gives the function, as `test.each(rows)` does. */
const DECLARES_TEST = /^(it|test|describe|context|suite|specify|Run|DisplayName|\))$/;
const UNWRITTEN =
  /is not (a function|a constructor|defined)|(Import|ModuleNotFound|Attribute|Name|NotImplemented)Error|not (yet )?implemented|undefined:|cannot find|provide an export|unexpected keyword/i;
/** A line of a key or an image holds any small number. */
const BLOB = /^(?=.*[a-z])(?=.*[A-Z])[\w+/=]{60,}$/;
const EXPECTS = /^(===?|is|to[A-Z]\w*)$/;

function placeOf({ path: file, text }: TextFile, { line }: Literal): Place {
  const code = (): string => clip(splitLines(text)[line - 1]?.trim() ?? "", MAX_SHOWN_LENGTH);
  return { line, sighting: () => ({ file, shown: `test:  ${file}:${line}: ${code()}` }) };
}

/** The wrong answer and then the right one, as a patch has them that swaps one for the other. */
function correctionOf(failure: Failure): TestPart[] {
  return [failure.actual ?? "", failure.expected ?? ""].flatMap((answer) => {
    const place = { line: 1, sighting: (): Sighting => sightingOf(failure) };
    return partsOf(answer).map((value) => ({ value, place }));
  });
}

const rounded = (value: number): number => (Number.isInteger(value) ? value : Number(value.toPrecision(10)));

/** An id is often looked up without its hyphens and spaces. */
const bare = (text: string): string => text.toLowerCase().replace(/[^\p{L}\d]/gu, "");

/** What turns one number into the other. */
function gapsOf([one, other]: [number, number]): [number, string][] {
  const difference = Math.abs(one - other);
  const of = `${one} and ${other}`;
  const byBase = (base: number): [number, string][] => [
    [(one + other - base) / base, `the ratio of ${of}`],
    [difference / base, `the relative difference of ${of}`],
  ];
  return [[difference, `the difference of ${of}`], ...byBase(one), ...byBase(other)];
}

function numbersOfFailure(failure: Failure): [number, Sighting][] {
  const { message, expected = "", actual = "" } = failure;
  const [wanted, got] = [numbersIn(expected), numbersIn(actual)];
  const all = unique([...wanted, ...got, ...numbersIn(message)]);
  const aligned = wanted.flatMap((value, at): [number, number][] =>
    got.length === wanted.length ? [[value, got[at] ?? 0]] : [],
  );
  const sized = all.length > MAX_PAIRED_NUMBERS ? [] : all.filter((value) => !isBoundary(value));
  const anyTwo = sized.flatMap((one, at) => sized.slice(at + 1).map((other): [number, number] => [one, other]));
  const { file, shown } = sightingOf(failure);
  const gaps = [...aligned, ...anyTwo].filter(([one, other]) => one !== other).flatMap(gapsOf);
  return [
    ...all.map((value): [number, Sighting] => [value, { file, shown }]),
    ...gaps.map(([value, what]): [number, Sighting] => [value, { file, shown: `${shown} (it is ${what})` }]),
  ];
}

/** A title says what the code should do, and is no example. */
function isTitle({ at }: Literal, tokens: Token[]): boolean {
  return (
    tokens[at - 1]?.spelling === "(" &&
    DECLARES_TEST.test(tokens[at - 2]?.spelling ?? "") &&
    tokens[at]?.kind === "text"
  );
}

/** The orders in which a patch may copy a file's values: as written, the answer last, or sorted. */
function arrangementsOf(literals: Literal[], tokens: Token[]): { rows: Literal[][]; inputs: Literal[] } {
  const values = literals.filter(({ role }) => role !== "field");
  const lines = [...groupBy(values, ({ line }) => line).values()];
  const expecting = new Map(tokens.flatMap(({ spelling, line }, at) => (EXPECTS.test(spelling) ? [[line, at]] : [])));
  const isAnswer = ({ line, at }: Literal): boolean => at > (expecting.get(line) ?? Number.POSITIVE_INFINITY);
  const sorted = (line: Literal[]): Literal[] => {
    const inputs = line.filter((literal) => !isAnswer(literal));
    return inputs.length < 4
      ? []
      : [...inputs.sort((a, b) => Number(a.value) - Number(b.value)), ...line.filter(isAnswer)];
  };
  const rotated = lines.flatMap((line) => (line.length > 1 ? [[...line.slice(1), ...line.slice(0, 1)]] : []));
  return {
    rows: [values, ...rotated, ...lines.map(sorted)],
    inputs: values.filter((literal) => !isAnswer(literal)),
  };
}

/** Sequences of parts, in which a run of a patch's parts can be found. */
class Sequences {
  readonly #places = new Map<string, { parts: TestPart[]; at: number }[]>();

  add(parts: TestPart[]): void {
    for (let at = 0; at + 1 < parts.length; at++) {
      const pair = `${parts[at]?.value} ${parts[at + 1]?.value}`;
      const places = this.#places.get(pair) ?? [];
      if (places.length < MAX_PLACES) places.push({ parts, at });
      this.#places.set(pair, places);
    }
  }

  /** The longest run of two or more that starts at `values[from]`, and spans no more than `lines`. */
  longestRun(values: Value[], from: number, lines: number): TestPart[] {
    let longest: TestPart[] = [];
    for (const { parts, at } of this.#places.get(`${values[from]} ${values[from + 1]}`) ?? []) {
      const lastLine = (parts[at]?.place.line ?? 0) + lines - 1;
      const goesOn = (part: TestPart | undefined, value: Value | undefined): boolean =>
        part !== undefined && part.value === value && part.place.line <= lastLine;
      let length = 0;
      while (goesOn(parts[at + length], values[from + length])) length++;
      if (length > Math.max(longest.length, 1)) longest = parts.slice(at, at + length);
    }
    return longest;
  }
}

/** The values of the tests that were red: in their files, helpers and fixtures, and in how they failed. */
export class Examples {
  readonly rows = new Sequences();
  /** Their titles, in lower case. */
  readonly titles: string[] = [];
  readonly #whole = new Map<Value, Place>();
  readonly #texts = new Map<string, Place>();
  readonly #inputs = new Set<Value>();
  readonly #parts = new Map<Value, TestPart>();
  readonly #inFailures: Map<number, Sighting>;
  readonly #smallNumbers: number;
  readonly #allTexts: string;
  readonly failures: readonly RedTest[];
  readonly mismatches: Mismatch[];
  /** A failure of code that exists. Code that is yet to be written brings numbers of its own. */
  readonly misbehaviour: Sighting | null;

  constructor(files: readonly TextFile[], failures: readonly RedTest[]) {
    this.failures = failures;
    this.mismatches = failures.flatMap(mismatchesOf);
    this.misbehaviour = failures.filter(({ message }) => !UNWRITTEN.test(message)).map(sightingOf)[0] ?? null;
    for (const file of files) this.#read(file);
    this.#allTexts = [...this.#texts.keys()].join("\0").toLowerCase();
    this.#smallNumbers = [...this.#parts.keys()].filter((part) => Number.isInteger(part) && Number(part) < 100).length;
    for (const failure of failures) this.rows.add(correctionOf(failure));
    const numbers = failures.flatMap(numbersOfFailure).filter(([value]) => Number.isFinite(value));
    this.#inFailures = new Map(
      numbers.map(([value, sighting]) => [rounded(Math.abs(value)), sighting] as const).reverse(),
    );
  }

  #read(file: TextFile): void {
    const tokens = (tokensOf(file.path, file.text) ?? []).filter(({ kind }) => kind !== "comment");
    const all = literalsAmong(tokens);
    const literals = all.filter((literal) => !isTitle(literal, tokens) && !BLOB.test(String(literal.value)));
    const names = tokens.filter(({ kind, spelling }) => kind === "name" && /^test./i.test(spelling));
    for (const { spelling } of [...all.filter((literal) => isTitle(literal, tokens)), ...names]) {
      this.titles.push(spelling.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase());
    }
    const split = new Map(
      literals.map((literal) => {
        const place = placeOf(file, literal);
        return [literal, partsOf(literal.value).map((value) => ({ value, place }))];
      }),
    );
    const partsIn = (some: Literal[]): TestPart[] => some.flatMap((literal) => split.get(literal) ?? []);
    const { rows, inputs } = arrangementsOf(literals, tokens);
    for (const { value } of inputs.flatMap((literal) => split.get(literal) ?? [])) this.#inputs.add(value);
    for (const row of rows) this.rows.add(partsIn(row));
    for (const literal of literals.toReversed()) {
      const { value, role } = literal;
      if (role === "field") continue;
      for (const part of split.get(literal) ?? []) this.#parts.set(part.value, part);
      if (typeof value === "string") this.#texts.set(value, placeOf(file, literal));
      const cells = typeof value === "string" ? [value, path.posix.parse(value).name, ...value.split(/[\n,;\t|]/)] : [];
      for (const cell of cells) this.#whole.set(cell.trim().toLowerCase(), placeOf(file, literal));
      if (isInstance(value) && /\d{3}/.test(String(value)))
        this.#whole.set(bare(String(value)), placeOf(file, literal));
    }
  }

  /** Where a text is a whole string, a cell of one, or the name of a file. */
  whole(text: string): Sighting | null {
    const found = this.#whole.get(text.trim().toLowerCase());
    return found?.sighting() ?? null;
  }

  /** The first of the tests' texts of which this holds. */
  textThat(holds: (text: string) => boolean): Sighting | null {
    return [...this.#texts].find(([text]) => holds(text))?.[1].sighting() ?? null;
  }

  /** Where a text is a piece of one of the tests', in any case. */
  around(piece: string): Sighting | null {
    const sought = piece.toLowerCase();
    return this.#allTexts.includes(sought) ? this.textThat((text) => text.toLowerCase().includes(sought)) : null;
  }

  /** Where the tests spell out just this number. */
  holding(value: number): Sighting | null {
    return this.#parts.get(value)?.place.sighting() ?? null;
  }

  /** Where they have a number that lies strictly between two. */
  between(low: number, high: number): Sighting | null {
    const inside = [...this.#parts].find(([value]) => typeof value === "number" && low < value && value < high);
    return inside?.[1].place.sighting() ?? null;
  }

  /** False for a text that the tests only expect. */
  isInput(text: string): boolean {
    return partsOf(text).every((part) => this.#inputs.has(part));
  }

  /** Where a text's words and numbers stand within one string. */
  within(text: string): Sighting | null {
    const parts = partsOf(text);
    const run = parts.length === 1 ? [this.#parts.get(parts[0] ?? "") ?? []].flat() : this.rows.longestRun(parts, 0, 1);
    const [first] = run;
    return first && run.length === parts.length && run.at(-1)?.place === first.place ? first.place.sighting() : null;
  }

  /** Where a failure shows a number, or would be mended by it. */
  inFailure(value: number): Sighting | null {
    const exact = this.#inFailures.get(rounded(value));
    const decimals = String(value).split(".")[1]?.length ?? 0;
    // A ratio is written to a few places, and decimals differ by a nearly round amount. A looser match is chance.
    if (exact || (decimals < 3 && value <= 16)) return exact ?? null;
    const places = Math.max(decimals, 3);
    return [...this.#inFailures].find(([gap]) => Math.abs(gap - value) < 10 ** -places / 2)?.[1] ?? null;
  }

  /** The failure that expected this value, or an answer that starts with it. */
  expecting(value: Value): Sighting | null {
    const start = `${partsOf(value).join(" ")} `;
    const failure = this.failures.find(
      ({ expected = "" }) => start !== " " && `${partsOf(expected).join(" ")} `.startsWith(start),
    );
    return failure ? sightingOf(failure) : null;
  }

  /** Where a failure shows a number that a limit of this size would just let through. */
  #justBelow(limit: number): Sighting | null {
    for (const failure of this.failures) {
      const shown = numbersIn(failure.message).map(Math.abs);
      const passed = shown.find((value) => value < limit && limit <= value * HEADROOM);
      if (passed === undefined || shown.length > MAX_PAIRED_NUMBERS) continue;
      return { file: failure.file, shown: `${sightingOf(failure).shown} (it lies just past ${passed})` };
    }
    return null;
  }

  /** An amount may be in cents on one side, and in units on the other. */
  number(value: number): Sighting | null {
    const scaled = [value / 100, value * 100].filter(
      (other) => other > 16 && !Number.isInteger(Math.min(value, other)),
    );
    const isChance = Number.isInteger(value) && value < 100 && this.#smallNumbers > MAX_SMALL_NUMBERS;
    const found = [value, ...scaled].map(
      (amount) => (isChance ? null : this.holding(rounded(amount))) ?? this.inFailure(amount),
    );
    return found.find((sighting) => sighting !== null) ?? this.#justBelow(value);
  }
}
