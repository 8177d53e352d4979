import { Refusal } from "../base/refusal.ts";

/** Stops before data from a later release is misread or overwritten. */
export function requireKnownVersion(what: string, found: number, known: number): void {
  if (found <= known) return;
  throw new Refusal("STATE_TOO_NEW", {
    problem: `${what} has format version ${found}; this Fairgreen reads up to ${known}.`,
    remedy: "Upgrade Fairgreen. Nothing was changed.",
  });
}
