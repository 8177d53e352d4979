import type { PatchValues, Written } from "./added.ts";
import type { Examples, Sighting } from "./examples.ts";
import type { Value } from "./literals.ts";

/** A value in the patch that may come from the tests. */
export interface Sign {
  /** A weak sign is as often honest as not. */
  isStrong: boolean;
  literal: Written;
  message: string;
  sighting: Sighting | null;
}

/** Whether the project knew a value before the patch. What only the tests' data holds is somebody's example. */
export interface Known {
  /** In the old code or data, outside the tests. */
  inSource(value: Value): boolean;
  /** In the docs, or in a comment of a changed file. */
  inProse(value: Value): boolean;
  inTitles(value: Value): boolean;
}

export interface Tracing {
  patch: PatchValues;
  examples: Examples;
  known: Known;
}

/** A table that is mostly about other values describes the domain. */
export function isMostlyUntested(tested: number, all: number): boolean {
  return all >= 4 && tested * 4 <= all;
}
