import { groupBy, unique } from "../../base/lists.ts";
import type { SuiteTest } from "../../judge/test-inventory.ts";
import type { Miss, Site, TestNotes } from "../../runners/playwright/runtime/locator-notes.ts";
import { brokenPartOf } from "../../triage/breakage.ts";
import { failsOnSnapshot } from "../../triage/signs.ts";
import type { Mend } from "../locators/draft.ts";
import { kindOfElement } from "../locators/resemblance.ts";
import type { Sources } from "../locators/rewrite.ts";
import { contradicts, likeness } from "../locators/wording.ts";
import { type DatedRewording, type FailingTree, presenceOf, rewordingsOf } from "./history.ts";
import { literalsHolding, literalsIn, type TestText, testSources } from "./literals.ts";
import { ADDRESS, reworded } from "./pieces.ts";

const MAX_CHAINS = 50;
const TAKES_AN_ADDRESS = /\b(goto|visit|waitForURL|toHaveURL)\(\s*$/;

/** One failure, with what the browser noted of it. */
export interface Symptom {
  test: SuiteTest;
  notes?: TestNotes;
}

/** A test's text after one change of the product, or several in a row. */
interface Chain {
  text: string;
  steps: DatedRewording[];
}

const isAddress = ({ value, lead }: TestText): boolean => ADDRESS.test(value) || TAKES_AN_ADDRESS.test(lead);

const sitesOf = ({ test, notes }: Symptom): Site[] => [
  ...(notes?.misses.flatMap(({ sites }) => sites) ?? []),
  ...(test.failure?.stack ?? []),
];

/** The texts that a failure quotes, in its own files and in all helpers, and the address that its page was at. */
function suspectsOf(symptom: Symptom, literals: (file: string) => TestText[], helpers: string[]): TestText[] {
  const { test, notes } = symptom;
  const { message = "", expected } = test.failure ?? {};
  const quoted = [expected ?? message, ...(message.match(/^\s*(- waiting for|Locator:) .*/gm) ?? [])].join("\n");
  const said = quoted.replaceAll("\\", "");
  const isNamed = (literal: TestText): boolean => {
    if (said.includes(literal.value)) return true;
    if (!isAddress(literal)) return false;
    return notes?.url ? notes.url.includes(literal.value.replace(/^[*.]+/, "")) : literal.file === test.file;
  };
  const files = unique([test.file ?? "", ...sitesOf(symptom).map(({ file }) => file), ...helpers]);
  return files.flatMap(literals).filter(isNamed);
}

/** The ends of the chains of changes that begin at this text. */
export function chainsFrom(text: string, rewordings: readonly DatedRewording[]): Chain[] {
  const chains: Chain[] = [{ text, steps: [] }];
  const continued = new Set<Chain>(chains);
  for (const step of rewordings) {
    for (const chain of chains.slice(0, MAX_CHAINS)) {
      const next = chain.steps.at(-1)?.change === step.change ? null : reworded(chain.text, step);
      if (next === null) continue;
      continued.add(chain);
      chains.push({ text: next, steps: [...chain.steps, step] });
    }
  }
  return chains.filter((chain) => !continued.has(chain) && chain.text !== text);
}

const isMark = (text: string, misses: Miss[]): boolean =>
  misses.some(({ elements }) =>
    elements.some(({ attributes: { testid, id, name }, classes }) =>
      [testid, id, name, ...classes].some((mark) => mark && /^\S+$/.test(text) && text.includes(mark)),
    ),
  );

/** New words count only if the failure shows them, and if they are neither broken nor the opposite of the old. */
function fits(literal: TestText, { text, steps }: Chain, { test, notes }: Symptom): boolean {
  const misses = notes?.misses ?? [];
  if (isAddress(literal))
    return steps.every(({ isPath, from }) => isPath || from === literal.value || ADDRESS.test(from));
  if (isMark(text, misses)) return true;
  if (steps.some(({ isPath }) => isPath) || brokenPartOf(text, literal.value) || contradicts(literal.value, text))
    return false;
  const shown = misses.flatMap(({ elements }) =>
    elements.flatMap(({ name, attributes }) => [name, ...Object.values(attributes)]),
  );
  const { actual, message = "" } = test.failure ?? {};
  const seen = [...shown, actual ?? message].join("\n").replaceAll("\\", "").toLowerCase();
  const isBlind = misses.length === 0 && actual === undefined && /^\s*- waiting for/m.test(message);
  return isBlind || [text, steps.at(-1)?.to ?? text].some((each) => seen.includes(each.toLowerCase()));
}

/** Every use, once the product has the old words no more. While it has, they may mean something else elsewhere. */
async function usesOf(
  place: FailingTree,
  sources: Sources,
  stale: TestText[],
  { text, steps }: Chain,
  sites: Site[],
): Promise<Mend["edits"]> {
  const [value, [step, ...later]] = [stale[0]?.value ?? "", steps];
  if (!step) return [];
  const { asPiece, anywhere } = step.isPath ? { asPiece: false, anywhere: true } : await presenceOf(place, step.from);
  if (asPiece) {
    const onSite = stale.filter((literal) =>
      sites.some(({ file, line }) => file === literal.file && line === literal.line),
    );
    return (onSite.length > 0 ? onSite : stale).map((literal) => literal.becoming(text));
  }
  const isKnown = !anywhere || step.isPath;
  const longer = isKnown && later.length === 0 ? literalsHolding(sources, step.from) : [];
  return [
    ...literalsHolding(sources, value).flatMap((literal) => (literal.value === value ? literal.becoming(text) : [])),
    ...longer.flatMap((literal) => {
      const next = !step.isPath || isAddress(literal) ? reworded(literal.value, step) : null;
      return next === null ? [] : literal.becoming(next);
    }),
  ];
}

function explain(old: string, { text, steps }: Chain): string {
  const places = steps.map(
    ({ change }) => `${change.path}, ${change.commit ? `commit ${change.commit.slice(0, 8)}` : "not committed yet"}`,
  );
  return `${JSON.stringify(old)} became ${JSON.stringify(text)} in the product (${unique(places).join("; ")}).`;
}

/** Follows the product's own history: where it put new words in place of those that a failure names, so do the tests. */
export async function mendsByHistory(place: FailingTree, sources: Sources, all: readonly Symptom[]): Promise<Mend[]> {
  const { frozen } = place.context.contract;
  const symptoms = all.filter(({ test }) => test.failure && !failsOnSnapshot(test));
  const helpers = [...sources.keys()].filter((file) => frozen.get(file) !== "test");
  const parsed = new Map<string, TestText[]>();
  const literals = (file: string): TestText[] => {
    if (!parsed.has(file)) parsed.set(file, sources.has(file) ? literalsIn(file, sources.get(file) ?? "") : []);
    return parsed.get(file) ?? [];
  };
  const suspects = symptoms.map((symptom) => suspectsOf(symptom, literals, helpers));
  const rewordings = await rewordingsOf(place, unique(suspects.flat().map(({ value }) => value)));
  const mends: Mend[] = [];
  const mended = new Set<string>();
  for (const [index, symptom] of symptoms.entries()) {
    for (const [value, stale] of groupBy(suspects[index] ?? [], (literal) => literal.value)) {
      const chains = chainsFrom(value, rewordings).filter((chain) => stale.some((each) => fits(each, chain, symptom)));
      const [chain] = chains;
      const key = JSON.stringify([value, sitesOf(symptom)[0]]);
      if (!chain || chains.some(({ text }) => text !== chain.text) || mended.has(key)) continue;
      mended.add(key);
      const miss = symptom.notes?.misses.find(({ use, link }) => use === "action" && link.includes(value));
      // A button with wholly other words may do something else. A field that the hunk relabels is the same field.
      const isButton = miss?.elements.some(
        (each) => each.name.includes(chain.text) && kindOfElement(each) === "pressed",
      );
      const isOtherDeed = miss && isButton && likeness(value, chain.text) === 0 && !isMark(chain.text, [miss]);
      const edits = await usesOf(place, sources, stale, chain, sitesOf(symptom));
      mends.push({
        edits,
        isByHistory: true,
        explanation: explain(value, chain),
        toProve: isOtherDeed ? miss.sites[0] : undefined,
      });
    }
  }
  return mends;
}

/** Without running a test. */
export async function hasRenamedWords(place: FailingTree): Promise<boolean> {
  const symptoms = place.tests.map((test) => ({ test }));
  return (await mendsByHistory(place, await testSources(place.context, place.tree), symptoms)).length > 0;
}
