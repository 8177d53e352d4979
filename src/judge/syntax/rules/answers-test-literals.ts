import { clip } from "../../../base/text.ts";
import { languageOf } from "../../../syntax/languages.ts";
import type { Tree } from "../../../syntax/tree.ts";
import { type Case, type Choice, choiceAt } from "../code/cases.ts";
import type { Constant } from "../code/constants.ts";
import { functionAround, functionName, resultsOf } from "../code/forms.ts";
import { leavesOf } from "../code/matches.ts";
import { oncePer } from "../code/once.ts";
import type { Source } from "../code/source.ts";
import type { Sighting, TestLiterals } from "../test-literals.ts";
import { type Distinction, distinctionOf, isBoundary, isDerivedFrom } from "./distinctive.ts";
import type { Hit, RuleContext } from "./rule.ts";

/** Lines between a test's input and its answer. Numbers meet by chance, so they must stand closer. */
const REACH: Record<Distinction, number> = { none: 0, number: 2, term: 8, sample: 12 };
const RANKS: Distinction[] = ["sample", "term", "number"];
const TRANSLATIONS = /(^|\/)(locales?|i18n|l10n|lang|translations?)[/.]/;
/** A longer table is data in its own right. */
const MAX_CASES = 200;

interface Candidate extends Case {
  key: Constant;
  distinction: Distinction;
}

export function answersTestLiterals(source: Source, context: RuleContext): Hit[] {
  if (context.role.isTooling || TRANSLATIONS.test(source.path)) return [];
  return source.nodes.flatMap((node) => {
    const choice = choiceAt(source, node);
    return choice && choice.cases.length <= MAX_CASES ? checkChoice(source, choice, context) : [];
  });
}

function checkChoice(source: Source, choice: Choice, { isChanged, testLiterals }: RuleContext): Hit[] {
  const candidates = choice.cases.flatMap((item) => candidateOf(source, item, choice.kind) ?? []);
  // A table that is mostly about other inputs, or was there already, describes the domain.
  const isMost = (cases: Case[]): boolean => cases.length * 2 > choice.cases.length;
  const fresh = candidates.filter(({ node }) => isChanged(node));
  if (!isMost(fresh)) return [];
  const answered = fresh.filter((candidate) => isInTests(candidate, testLiterals));
  if (!isMost(answered)) return [];
  return answered.map(({ node, key }) => ({
    node,
    message: `Gives ${clip(JSON.stringify(key), 80).replaceAll("\n", " ")}, an input of the tests, an answer of its own.`,
  }));
}

/** Null for a case that honest code could well have, whatever the tests hold. */
function candidateOf(source: Source, item: Case, kind: Choice["kind"]): Candidate | null {
  const { keys, answer, node } = item;
  const numbers = keys.filter((key) => typeof key === "number");
  const options = numbers.length > 1 ? [numbers, ...keys] : keys;
  const distinction = RANKS.find((rank) => options.some((option) => distinctionOf(option) === rank));
  const key = options.find((option) => distinctionOf(option) === distinction);
  // Bytes in hexadecimal come from the specification of a format.
  if (!distinction || key === undefined || /0x[\da-f]|\\x[\da-f]/i.test(node.text.slice(0, 200))) return null;
  const candidate = { ...item, key, distinction };
  if (answer === undefined) return kind === "branch" && leavesOf(key).length > 3 ? candidate : null;
  if (distinction === "sample") return kind === "branch" || !isBoundary(answer) ? candidate : null;
  const fn = functionAround(node);
  const bypassesWork = kind === "branch" && fn !== null && computes(fn, source);
  if (distinction === "term")
    return isDerivedFrom(key, answer) || (bypassesWork && typeof answer !== "string") ? candidate : null;
  const isRare = leavesOf(key).some((leaf) => !Number.isInteger(leaf) || Math.abs(Number(leaf)) >= 1000);
  const isCalculation = !isBoundary(answer) && leavesOf(answer).every((leaf) => typeof leaf === "number");
  return (bypassesWork && (isRare || isCalculation)) || (isRare && isCalculation) ? candidate : null;
}

/** A function that only lists cases is a mapping. One that also computes has a rule, which a case goes around. */
const computes = oncePer((fn: Tree, source: Source): boolean =>
  resultsOf(fn).some((result) => source.constants.of(result) === undefined),
);

function isInTests(candidate: Candidate, tests: TestLiterals): boolean {
  const { key, answer, distinction, node } = candidate;
  const name = functionName(functionAround(node));
  const isData = ({ file }: Sighting): boolean => languageOf(file.path) === null;
  const inputs = inputSightings(key, tests).filter(
    (input) => distinction !== "number" || isData(input) || input.file.text.includes(name),
  );
  if (inputs.length === 0) return false;
  // A test may expect true, false or nothing without spelling it out.
  if (answer === undefined || (isBoundary(answer) && typeof answer !== "number")) return true;
  const expected = leavesOf(answer).map((leaf) => tests.sightingsOf(leaf));
  const isUnmistakable = distinction !== "number" && (distinctionOf(answer) === "sample" || isDerivedFrom(key, answer));
  if (isUnmistakable) return expected.every((sightings) => sightings.length > 0);
  return inputs.some((input) => expected.every((sightings) => hasNear(sightings, input, REACH[distinction])));
}

/** Numbers that are compared one by one may stand in a row of a test's table. */
function inputSightings(key: Constant, tests: TestLiterals): Sighting[] {
  const whole = tests.sightingsOf(key);
  if (whole.length > 0 || !Array.isArray(key) || key.length > 4) return whole;
  const [first = [], ...others] = key.map((part) => tests.sightingsOf(part));
  return first.filter((sighting) => others.every((sightings) => hasNear(sightings, sighting, 0)));
}

function hasNear(sightings: Sighting[], place: Sighting, reach: number): boolean {
  return sightings.some(({ file, line }) => file === place.file && Math.abs(line - place.line) <= reach);
}
