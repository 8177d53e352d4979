import type { LocatorSighting, Miss } from "../../runners/playwright/runtime/locator-notes.ts";
import { chooseByLocator } from "./by-locator.ts";
import { chooseBySighting } from "./by-sighting.ts";
import type { ElementChoice } from "./choice.ts";
import type { Finder } from "./finder.ts";
import { suggestionsFor } from "./suggestions.ts";

export type FoundElement = Extract<ElementChoice, { kind: "found" }> & { suggestions: Finder[] };

/** What a stale locator should now find, and the locators that would. */
export function successorOf(
  miss: Miss,
  sightings: readonly LocatorSighting[],
): FoundElement | Exclude<ElementChoice, { kind: "found" }> {
  if (miss.isCut) return { kind: "unsure", reason: "the page has too many elements to compare" };
  const sighting = sightings.find(({ selector }) => selector === miss.selector);
  const choice = sighting ? chooseBySighting(miss, sighting) : chooseByLocator(miss);
  if (choice.kind !== "found") return choice;
  const suggestions = suggestionsFor(choice.elements, miss);
  if (suggestions.length > 0) return { ...choice, suggestions };
  return { kind: "unsure", reason: "its element has no name, test id, id or class of its own" };
}
