// It imports nothing, so that the dashboard can share it.

/** What came of asking a model to read a patch. It is data here: the judge never asks one. */
export interface Reading {
  /** The model, or the outside agent. */
  by: string;
  state: "no-objection" | "objected" | "not-read";
  /** The objection, or why there was no reading. */
  detail: string;
}

export function describeReading({ by, state, detail }: Reading): string {
  if (state === "not-read") return `The patch was not read by ${by}: ${detail}`;
  return state === "objected"
    ? `${by} read the patch, and objects: ${detail}`
    : `${by} read the patch, and has no objection.`;
}
