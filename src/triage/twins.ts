import type { PathTest } from "../base/globs.ts";
import type { SuiteTest } from "../judge/test-inventory.ts";
import { nameOfTest } from "../store/triage/test-name.ts";
import { causeFinder } from "./clusters.ts";
import { staleSignOf } from "./signs.ts";

/** What runners and their reports say around any failure. */
const STOCK_WORDS =
  /^(\w*(error|exception|failure)|\w*assert\w*|fail(s|ed)?|tests?|expected|actual|received|values?|to|be|but|got|was|is|at|the|strictly|equal)$/;

function wordsOf({ failure, name }: SuiteTest): Set<string> {
  const said = [failure?.message, failure?.expected, failure?.actual].join(" ").slice(0, 2000).toLowerCase();
  const own = name.toLowerCase().match(/[\p{L}\d_]+/gu) ?? ([] as string[]);
  return new Set(said.match(/[\p{L}\d_]+/gu)?.filter((word) => !STOCK_WORDS.test(word) && !own.includes(word)));
}

/** For two failures of one test that were told in the same way. */
export function hasSameCause(earlier: SuiteTest, now: SuiteTest, isTestSide: PathTest): boolean {
  const [one, other] = [{ ...earlier, ...nameOfTest(now) }, now].map((test) =>
    causeFinder(isTestSide)({ ...test, cause: undefined }),
  );
  return one?.signature === other?.signature;
}

/** A report and a run here word one failure differently, and a report may say next to nothing. */
export function mayBeSameFailure(one: SuiteTest, other: SuiteTest): boolean {
  const [first, second] = [staleSignOf(one), staleSignOf(other)];
  if (first?.kind === "locator" && second?.kind === "locator") return first.subject === second.subject;
  const [fewer = new Set(), more = new Set()] = [wordsOf(one), wordsOf(other)].sort((a, b) => a.size - b.size);
  return 2 * [...fewer].filter((word) => more.has(word)).length >= fewer.size;
}
