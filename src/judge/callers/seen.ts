import { unique } from "../../base/lists.ts";
import { CODE } from "../../contract/naming.ts";
import { TestCodeSource } from "../../contract/test-diff/source.ts";
import type { Traced } from "../affected.ts";
import { changedCode, wordsOf } from "./changed-code.ts";
import { keepsStateAt, touchesVariables } from "./kept-state.ts";
import type { Caller } from "./runtime/protocol.ts";
import type { Calls } from "./watch.ts";

export interface Callers {
  /** Files that run the change, or may. So may all that import them. */
  roots: string[];
  /** The changed files that no other test can notice. */
  explained: string[];
}

/** The files that could notice a new function without calling it. */
export function usersOfNames({ texts, changes }: Traced, names: readonly string[]): string[] {
  const uses = (text: string): boolean =>
    names.some((name) => text.includes(name)) && wordsOf(text).some((word) => names.includes(word));
  const oldTexts = new Map(changes.map(({ path, before }) => [path, before ?? ""]));
  return [...texts].filter(([file, text]) => CODE.test(file) && uses(oldTexts.get(file) ?? text)).map(([file]) => file);
}

/** Whether an answer of the changed code may have been kept for a test of another file, by a function on its way. */
function mayBeKept({ texts }: Traced, callers: Caller[]): boolean {
  return unique(callers.map(([file]) => file)).some((file) => {
    const source = TestCodeSource.read(file, texts.get(file) ?? "");
    const lines = unique(callers.filter(([own]) => own === file).map(([, line]) => line));
    return lines.some((line) => keepsStateAt(source, line));
  });
}

/**
 * A test that runs none of the changed code does on the old source what it did here. So only those that were seen
 * to run it are affected, and those that were not watched. Null where the log does not tell whose calls they were.
 */
export function callersSeen(
  traced: Traced,
  { files, tests, log, unwatched = [] }: Calls,
  isIsolated: boolean,
): Callers | { whole: string } | null {
  const { changes, graph } = traced;
  const reported = new Set(tests);
  const roots = [...unwatched];
  const onTheWay: Caller[] = [];
  for (const entry of log) {
    if (!("stack" in entry)) continue;
    const { stack } = entry;
    const test = isIsolated || entry.isTold ? entry.test : null;
    const loading = stack.filter(([, , isLoading]) => isLoading).map(([file]) => file);
    if (isIsolated && !(test && reported.has(test))) return null;
    const isForAll = loading.some((file) => !reported.has(file)) || (test === null && loading.length === 0);
    if (!isIsolated && isForAll) return { whole: "the change may run before the tests, for all of them" };
    roots.push(...(test ? [test] : []), ...stack.map(([file]) => file).filter((file) => reported.has(file)));
    onTheWay.push(...stack.filter(([file]) => !reported.has(file)));
  }

  const testsWith = (type: string, file?: string): (string | null)[] =>
    log.filter((entry) => entry.type === type && (!("file" in entry) || entry.file === file)).map(({ test }) => test);
  const isShown = (file: string): boolean => {
    const early = log.filter((entry) => entry.type === "loaded" && entry.file === file && !entry.isTold);
    // Of the copies that one process loads before its tests, only the last is watched.
    const isOnce = isIsolated || early.length <= 1;
    return (
      files.includes(file) && isOnce && testsWith("loaded", file).length > 0 && testsWith("blind", file).length === 0
    );
  };
  const watched = changes.flatMap((change) => {
    const code = isShown(change.path) ? changedCode(change) : null;
    return code?.isInFunctions ? [{ change, names: code.names }] : [];
  });
  const hadTurns = new Set(testsWith("turn"));
  const isShared = (): boolean => watched.some(({ change }) => touchesVariables(change)) || mayBeKept(traced, onTheWay);
  if (!isIsolated && (hadTurns.size === 0 || isShared())) return { roots, explained: [] };

  for (const { change, names } of watched) {
    const seen = isIsolated ? new Set(testsWith("loaded", change.path)) : hadTurns;
    const due = isIsolated ? [...graph.dependentsOf(change.path)].filter((file) => reported.has(file)) : [...reported];
    roots.push(...due.filter((file) => !seen.has(file)), ...usersOfNames(traced, names));
  }
  return { roots, explained: watched.map(({ change }) => change.path) };
}
