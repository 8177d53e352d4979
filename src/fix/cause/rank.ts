import path from "node:path";
import { groupBy, unique } from "../../base/lists.ts";
import type { Frame } from "../../runners/results.ts";
import { functionsIn, type SourceFunction } from "../../syntax/functions.ts";
import { spans } from "../coverage/test-functions.ts";

/** How far calls are followed from the test, by their names. */
const MAX_CALL_DEPTH = 3;

/** What each sign of a fault is worth, where it is at its strongest. */
const WEIGHTS = { rarity: 1, stack: 0.8, calls: 0.6, words: 0.8, size: 0.4, fileName: 0.2 };

/** A long function crowds out several short ones. So many characters cost as much as the strongest sign is worth. */
const COSTLY_LENGTH = 20_000;

interface TracedLine {
  file: string;
  line: number;
  endLine: number;
  passingTests: number;
  /** It runs as its file is loaded. */
  isTopLevel: boolean;
}

/** All that the ranking goes by. */
export interface Clues {
  /** The files that may hold the fault. */
  texts: Map<string, string>;
  /** What the failing tests execute. Empty where that could not be seen. */
  executed: TracedLine[];
  /** Each failure's stack, innermost first. */
  stacks: Frame[][];
  testFiles: string[];
  /** The failing tests' code, names and messages. */
  testText: string;
}

/** A function, or a constant of a file, that may hold the fault. */
export interface Suspect extends SourceFunction {
  file: string;
  /** The whole file. */
  text: string;
  executed: TracedLine[];
}

const namesIn = (text: string): string[] => text.match(/[\p{L}_$][\p{L}\d_$]*/gu) ?? [];

function wordsIn(text: string): Set<string> {
  const words = text.match(/\p{Lu}?\p{Ll}{2,}|\p{Lu}{2,}(?!\p{Ll})/gu) ?? [];
  return new Set(words.map((word) => word.toLowerCase().replace(/(?<=...)s$/, "")));
}

const codeOf = ({ text, start, end }: Suspect): string => text.slice(start, end);

/** Each executed line goes to the innermost function around it. One outside all functions stands for itself. */
function suspectsIn(file: string, text: string, lines: TracedLine[]): Suspect[] {
  const suspects: Suspect[] = functionsIn(file, text).map((found) => ({ ...found, file, text, executed: [] }));
  const constants = lines.flatMap((at) => {
    const around = suspects.findLast((suspect) => spans(suspect, at.line));
    // To define a function is not to run it.
    if (!at.isTopLevel) around?.executed.push(at);
    return around ? [] : [at];
  });
  const rows = text.split("\n");
  const offsetOf = (line: number): number => rows.slice(0, line).join("\n").length;
  const unnamed = { name: "", qualifiedName: "", depth: 0, file, text };
  return [
    ...suspects,
    ...constants.map((at) => {
      const [start, end] = [offsetOf(at.line - 1), offsetOf(at.endLine)];
      return { ...unnamed, startLine: at.line, endLine: at.endLine, start, end, executed: [at] };
    }),
  ];
}

/**
 * 1 for what the test names, half as much for what those functions name, and so on; less where many bear the name.
 * A type's name stands for its constructor.
 */
function callScores(suspects: Suspect[], testText: string): Map<Suspect, number> {
  const byName = groupBy(suspects, ({ name, qualifiedName }) =>
    /^(__init__|constructor)$/.test(name) ? (qualifiedName.split(".").at(-2) ?? name) : name,
  );
  const scores = new Map<Suspect, number>();
  let callers: [code: string, score: number][] = [[testText, 2]];
  for (let depth = 1; depth <= MAX_CALL_DEPTH; depth++) {
    const raised = new Map<Suspect, number>();
    for (const [code, ofCaller] of callers) {
      for (const named of unique(namesIn(code)).map((name) => byName.get(name) ?? [])) {
        const score = ofCaller / 2 / Math.sqrt(Math.max(1, named.length - 1));
        for (const suspect of named.filter((one) => score > (scores.get(one) ?? 0))) {
          scores.set(suspect, score);
          raised.set(suspect, score);
        }
      }
    }
    callers = [...raised].map(([suspect, score]) => [codeOf(suspect), score]);
  }
  return scores;
}

/** How much each function shares with the test of words that few functions have. */
function wordScores(suspects: Suspect[], testText: string): Map<Suspect, number> {
  const wanted = wordsIn(testText);
  const own = suspects.map((suspect) => ({ suspect, words: wordsIn(`${suspect.qualifiedName} ${codeOf(suspect)}`) }));
  const shared = own.flatMap(({ words }) => [...words].filter((word) => wanted.has(word)));
  const users = groupBy(shared, (word) => word);
  const weigh = (words: Set<string>): number =>
    [...users].reduce((sum, [word, { length }]) => sum + (words.has(word) ? Math.log(1 + own.length / length) : 0), 0);
  return new Map(
    own.map(({ suspect, words }) => [
      suspect,
      (weigh(words) + weigh(wordsIn(suspect.qualifiedName))) / Math.log(8 + words.size),
    ]),
  );
}

/** `median` for `test/median.test.js`, `test_median.py` and `MedianTest.java` alike. */
export function subjectOf(file: string): string {
  return (path.posix.basename(file).split(".")[0] ?? "").replace(/^test_|_(test|spec)$|Tests?$|^_+/g, "").toLowerCase();
}

/** Likeliest first. With a trace, what the failing tests run; without, what they are seen to call or to speak of. */
export function rankSuspects({ texts, executed, stacks, testFiles, testText }: Clues): Suspect[] {
  const byFile = groupBy(executed, ({ file }) => file);
  const all = [...texts].flatMap(([file, text]) => suspectsIn(file, text, byFile.get(file) ?? []));
  const framed = stacks.map((frames) =>
    unique(frames.flatMap((at) => all.findLast((one) => one.file === at.file && spans(one, at.line)) ?? [])),
  );
  const stackScore = (suspect: Suspect): number =>
    Math.max(0, ...framed.map((stack) => (stack.includes(suspect) ? 1 / (1 + stack.indexOf(suspect) / 2) : 0)));
  const ran = all.filter((suspect) => suspect.executed.length > 0 || stackScore(suspect) > 0);
  const isTraced = executed.some(({ isTopLevel }) => !isTopLevel);
  // A call with the wrong arguments fails before the function runs.
  const [called, ranNames] = [new Set(testText.match(/[\w$]+(?=\()/g)), new Set(ran.map(({ name }) => name))];
  const unreached = all.filter(({ name }) => called.has(name) && !ranNames.has(name));
  const calls = callScores(isTraced ? [...ran, ...unreached] : all, testText);
  const subjects = testFiles.map(subjectOf);
  const isNamesake = ({ file }: Suspect): boolean => subjects.includes(subjectOf(file));
  const named = all.filter((suspect) => calls.has(suspect) || isNamesake(suspect));
  const suspects = unique([...ran, ...(isTraced ? unreached : named)]);
  const words = wordScores(all, testText);
  const mostWords = suspects.reduce((most, suspect) => Math.max(most, words.get(suspect) ?? 0), Number.MIN_VALUE);
  const mostPassing = 1 + executed.reduce((most, at) => Math.max(most, at.passingTests), 0);
  const scoreOf = (suspect: Suspect): number => {
    const fewest = suspect.executed.reduce((least, at) => Math.min(least, at.passingTests), mostPassing);
    const size = isTraced ? suspect.executed.length : (suspect.endLine - suspect.startLine) / 2;
    return (
      WEIGHTS.rarity * (1 - Math.log(1 + fewest) / Math.log(1 + mostPassing)) +
      WEIGHTS.stack * stackScore(suspect) +
      WEIGHTS.calls * (calls.get(suspect) ?? 0) +
      (WEIGHTS.words * (words.get(suspect) ?? 0)) / mostWords +
      WEIGHTS.size * Math.min(1, Math.log2(1 + size) / 4) +
      WEIGHTS.fileName * Number(isNamesake(suspect)) -
      (suspect.end - suspect.start) / COSTLY_LENGTH
    );
  };
  return suspects
    .map((suspect) => ({ suspect, score: scoreOf(suspect) }))
    .sort((one, other) => other.score - one.score)
    .map(({ suspect }) => suspect);
}
