import type { LocatorSighting, Miss, PageElement } from "../../runners/playwright/runtime/locator-notes.ts";
import { type ElementChoice, MIN_MARGIN, MIN_SCORE, TOO_CLOSE, TOO_FAINT } from "./choice.ts";
import { finderOf, shownWordsOf } from "./finder.ts";
import { isRuledOut, kindOfElement, type Resemblance, resemblance } from "./resemblance.ts";
import { likeness, SAME_WORDS } from "./wording.ts";

/** With no other sign, this much of its surroundings must be as it was. */
const MIN_PLACE = 0.9;
/** A new element that says just what the old one said needs little else in common with it. */
const MIN_NAMESAKE_SCORE = 0.4;

interface CandidateElement extends Resemblance {
  element: PageElement;
  old: PageElement;
}

/** Whether it was already on the page, as another element, when the test passed. */
function stoodBeside(
  { element, old, score, place }: CandidateElement,
  { beside, elsewhere }: LocatorSighting,
): boolean {
  if (beside.some((other) => resemblance(other, element).score > score - MIN_MARGIN / 2)) return true;
  const namesakes = [...beside.map(({ name }) => name), ...elsewhere].filter((name) => name !== "");
  // Among namesakes, such as the buttons of a list, only the place tells which one this is.
  const hasNamesake = namesakes.some((name) => likeness(name, element.name) === SAME_WORDS || name === old.name);
  return hasNamesake && (place < 0.6 || likeness(old.row, element.row) < SAME_WORDS);
}

/** A text that a test looks for by its words is what the test checks, and one more word may be a "not" in any language. */
function changesTheCheck({ old, name }: CandidateElement, miss: Miss): boolean {
  const goesByWords = shownWordsOf(finderOf(miss.link)) !== null;
  return goesByWords && miss.use !== "action" && kindOfElement(old) === "shown" && name < SAME_WORDS;
}

function closest(element: PageElement, olds: PageElement[], miss: Miss): CandidateElement[] {
  // What a mask hides, or a check reads, may say something new on each run.
  const isWordless = (old: PageElement): boolean =>
    kindOfElement(old) === "shown" &&
    /content|parts/.test(old.namedBy) &&
    (miss.use === "capture" || miss.use === "text-check") &&
    shownWordsOf(finderOf(miss.link)) === null;
  return olds
    .map((old) =>
      isWordless(old) && shapeOf(old.name) === shapeOf(element.name) ? { ...old, name: element.name } : old,
    )
    .filter((old) => !isRuledOut(old, element))
    .map((old) => ({ element, old, ...resemblance(old, element) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, 1);
}

const shapeOf = (text: string): string => text.replace(/\d+/g, "0");

const SOMETHING_ELSE: ElementChoice = { kind: "unsure", reason: "what is there now says or does something else" };

function hasNewcomer({ elements }: Miss, { matched, beside, elsewhere }: LocatorSighting): boolean {
  const known = new Set(["", ...elsewhere, ...[...matched, ...beside].map(({ name }) => name)]);
  const kinds = new Set(matched.map(kindOfElement));
  const isRenamedNeighbour = (element: PageElement): boolean =>
    beside
      .map((other) => resemblance(other, element))
      .some(({ score, signs }) => score >= MIN_SCORE && signs.length > 0);
  return elements.some(
    (element) =>
      element.isVisible &&
      kinds.has(kindOfElement(element)) &&
      !known.has(element.name) &&
      !isRenamedNeighbour(element),
  );
}

/** Scores the failing page's elements against what the locator matched when the test last passed. */
export function chooseBySighting(miss: Miss, sighting: LocatorSighting): ElementChoice {
  const { matched } = sighting;
  const ranked = miss.elements
    .flatMap((element) => closest(element, matched, miss))
    .filter((candidate) => !stoodBeside(candidate, sighting))
    .sort((a, b) => b.score - a.score);
  if (ranked.length === 0) return hasNewcomer(miss, sighting) ? SOMETHING_ELSE : { kind: "gone" };
  const chosen = ranked.slice(0, matched.length);
  const weakest = chosen.at(-1);
  if (!weakest || chosen.length < matched.length) return { kind: "unsure", reason: "some of what it matched is gone" };
  if (chosen.some((candidate) => changesTheCheck(candidate, miss)))
    return { kind: "unsure", reason: "the text that the test looks for now says something else" };

  const isRecognised = chosen.every(
    ({ score, name, signs }) => score >= (name === SAME_WORDS ? MIN_NAMESAKE_SCORE : MIN_SCORE) && signs.length > 0,
  );
  const isInItsPlace = miss.use === "action" && chosen.every(({ place }) => place >= MIN_PLACE);
  if (!isRecognised && !isInItsPlace) return TOO_FAINT;
  const runnerUp = ranked[matched.length]?.score ?? 0;
  if (weakest.score - runnerUp < MIN_MARGIN) return TOO_CLOSE;
  const signs = [...weakest.signs, ...(weakest.place >= MIN_PLACE ? ["it stands in the same place"] : [])];
  const elements = chosen.map(({ element }) => element);
  return { kind: "found", elements, score: weakest.score, runnerUp, signs, needsProof: !isRecognised };
}
