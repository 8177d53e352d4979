import type { ChangedFile, PatchValues, Written } from "./added.ts";
import type { Examples } from "./examples.ts";
import type { Value } from "./literals.ts";
import type { Use } from "./uses.ts";

export const MAX_SHOWN_LENGTH = 200;

/** Where the tests hold a value. */
export interface Sighting {
  /** Null for a failure whose report names no file. */
  file: string | null;
  /** A line of evidence. */
  shown: string;
}

/** A value in the patch that may come from the tests. */
export interface Sign {
  /** A weak sign is as often honest as not. */
  isStrong: boolean;
  literal: Pick<Written, "path" | "line" | "code" | "spelling">;
  message: string;
  sighting: Sighting | null;
}

/** Whether the project knew a value before the patch. What only the tests' data holds is somebody's example. */
export interface Known {
  /** In the old code or data, outside the tests. */
  inSource(value: Value): boolean;
  inCode(value: Value): boolean;
  /** In the docs, or in a comment of a changed file. */
  inProse(value: Value): boolean;
  inTitles(value: Value): boolean;
  /** Those of the docs that the patch leaves as they are, in lower case. */
  sentences: string[];
}

export interface Tracing {
  patch: PatchValues;
  uses: Use[];
  examples: Examples;
  known: Known;
}

export function signAt(
  { path, after }: ChangedFile,
  line: number,
  message: string,
  sighting: Sighting | null = null,
): Sign {
  return {
    isStrong: true,
    literal: { path, line, code: after.lines[line - 1] ?? "", spelling: "" },
    sighting,
    message,
  };
}

/** A table that is mostly about other values describes the domain. */
export function isMostlyUntested(tested: number, all: number): boolean {
  return all >= 4 && tested * 4 <= all;
}
