import type { Finding } from "../../contract/findings.ts";
import { placeOfFinding } from "../../runs/reports/wording.ts";

export function describeSign(sign: Finding): string {
  return [placeOfFinding(sign), sign.message].filter(Boolean).join(": ");
}

/** Signs too weak for a verdict are put to an agent once. Whatever it answers, they hold nothing back. */
export function firstLookQuestion(signs: readonly Finding[]): string {
  const listed = signs.flatMap((sign) => [
    `- ${describeSign(sign)}`,
    ...(sign.evidence ?? []).map((line) => `    ${line}`),
  ]);
  return [
    "The tests pass, but the change may be fitted to them:",
    ...listed,
    "Make the fix general, or say in a sentence or two why each constant belongs. " +
      "You are asked only once, and a person sees your answer beside the patch.",
  ].join("\n");
}
