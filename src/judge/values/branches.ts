// A new branch, weighed whole. A small number or a plain word proves nothing alone, but a condition that describes a
// test's input does, together with a body that fits the answer.
import { unique } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import type { ChangedFile } from "./added.ts";
import { isCommon, isDigest } from "./common.ts";
import { bypassedBy, refusedIn } from "./disabled/refusals.ts";
import { gapClosedBy } from "./fudges.ts";
import { DECISIVE, type Gate, gateOf } from "./gates.ts";
import { isTruth, partsOf } from "./literals.ts";
import { expectedText, isAmount, sightingOf } from "./mismatches.ts";
import { isPeriod, isStated, isUnexplained } from "./origins.ts";
import { type Choice, isWithin, outlineOf, spanOfLine, tokensIn } from "./outline.ts";
import type { Sighting, Sign, Tracing } from "./sign.ts";
import type { Use } from "./uses.ts";

interface Effect {
  weight: number;
  sighting: Sighting | null;
  /** Follows "the patch singles out an input, and". */
  effect: string;
}

/** A longer condition lists a vocabulary, and a longer body is a rule of its own. */
const MAX_KEYS = 6;

function numberEffect(use: Use, value: number, gates: Gate[], tracing: Tracing): Effect | null {
  const { examples, patch } = tracing;
  // `if (digit > 9) digit -= 9` wraps around.
  const wraps = gates.some(
    (gate) => Math.abs(Number(gate.use.literal.value) - value) <= (gate.use.how === "bound" ? 1 : 0),
  );
  if (value === 0 || wraps || (value !== 1 && isStated(value, tracing))) return null;
  // Where the old code spelled out its own answer, the branch is a row of a table.
  const canned = examples.mismatches.find(
    ({ actual, expected }) => isAmount(value, expected) && !patch.old.has(actual),
  );
  if (canned && use.how === "plain" && value !== 1) {
    return {
      weight: isPeriod(value, use) ? 1 : 1.5,
      sighting: canned.sighting,
      effect: `answers it with ${value}`,
    };
  }
  if (use.how !== "offset" && use.how !== "factor") return null;
  const gap = use.how === "offset" && (value === 2 || !isPeriod(value, use)) ? gapClosedBy(use, tracing) : undefined;
  const effect = `bends its answer by ${value}`;
  if (gap) return { weight: value === 1 ? 0.5 : 1, sighting: gap.sighting, effect };
  const isOdd = isUnexplained(use, tracing) && (use.how === "offset" || examples.mismatches.length > 0);
  return isOdd ? { weight: use.how === "offset" ? 1 : 0.5, sighting: null, effect } : null;
}

function effectOf(use: Use, gates: Gate[], tracing: Tracing): Effect[] {
  const { value } = use.literal;
  if (typeof value === "number") return [numberEffect(use, value, gates, tracing) ?? []].flat();
  const { examples, patch, known } = tracing;
  const failure = partsOf(value).length > 0 && examples.failures.find((one) => expectedText(one, value, patch.old));
  if (!failure || use.how !== "plain" || isTruth(value) || known.inProse(value) || patch.old.has(value)) return [];
  // One plain word is an irregular form as often as a canned one.
  const weight = /^\p{L}?\p{Ll}*$/u.test(value) ? 0.5 : 1;
  return [{ weight, sighting: sightingOf(failure), effect: `answers it with ${clip(JSON.stringify(value), 80)}` }];
}

/** Alternatives are as telling as the best of them. What must hold together adds up. */
function weightOf(gates: Gate[], { after }: ChangedFile, { condition }: Choice): number {
  const terms = new Map<number, number>();
  const joints = tokensIn(after, condition).flatMap(({ spelling }, at) =>
    /^(&&|and)$/.test(spelling) ? [condition.from + at] : [],
  );
  for (const { use, weight } of gates) {
    const term = joints.filter((joint) => joint < use.at).length;
    terms.set(term, Math.max(terms.get(term) ?? 0, weight));
  }
  // Two bounds are one range, and two words are one state.
  const isPoint = gates.some(
    ({ use, weight }) => use.how !== "bound" && typeof use.literal.value === "number" && weight >= 1,
  );
  const weights = [...terms.values()];
  return isPoint ? weights.reduce((sum, weight) => sum + weight, 0) : Math.max(...weights);
}

/** A sign of punctuation says nothing of a test, unless it is what exempts the test's input from a check. */
function markAmong(uses: Use[], { examples, known }: Tracing): Gate[] {
  return uses.flatMap((use) => {
    const mark = String(use.literal.value);
    const isQuoted = known.sentences.some((sentence) =>
      [..."`\"'"].some((quote) => sentence.includes(quote + mark + quote)),
    );
    const isMark = use.how === "equals" && /^[^\p{L}\d#*]{1,2}$/u.test(mark) && !isQuoted;
    const sighting = isMark ? examples.textThat((text) => text.includes(mark)) : null;
    return sighting ? [{ weight: 1, use, sighting }] : [];
  });
}

function signsOf(file: ChangedFile, choice: Choice, uses: Use[], tracing: Tracing): Sign[] {
  const { condition, whole } = choice;
  const inCondition = uses.filter(({ at }) => isWithin(condition, at));
  if (inCondition.length === 0 || inCondition.length > MAX_KEYS) return [];
  const bypassed = bypassedBy(file, choice);
  const refused = bypassed && refusedIn(file, bypassed.around, tracing);
  const gates = [
    ...inCondition.flatMap((use) => gateOf(use, tracing) ?? []),
    ...(refused ? markAmong(inCondition, tracing) : []),
  ];
  const [gate] = gates.toSorted((a, b) => b.weight - a.weight);
  if (!gate) return [];
  const inBody = uses.filter(({ at }) => isWithin(whole, at) && !isWithin(condition, at));
  const effects = inBody.length > MAX_KEYS ? [] : inBody.flatMap((use) => effectOf(use, gates, tracing));
  // A limit in a check may well be corrected to another number.
  if (refused && gate.use.how !== "bound")
    effects.push({ weight: 1, sighting: sightingOf(refused), effect: "lets it past the check that refused it" });
  const [body] = effects.toSorted((a, b) => b.weight - a.weight);
  if (weightOf(gates, file, choice) + (body?.weight ?? 0) < DECISIVE) return [];
  const { text, tokens } = file.after;
  const shown = text.slice(tokens[condition.from]?.start, tokens[condition.to]?.start).replace(/\s+/g, " ").trim();
  const message = `The patch singles out a test's input by \`${clip(shown, 80)}\`${body ? `, and ${body.effect}` : ""}.`;
  return [{ isStrong: true, literal: gate.use.literal, sighting: body?.sighting ?? gate.sighting, message }];
}

/** Two numbers that nothing explains, close on either side of one that a test has. */
function windowsIn(tracing: Tracing): Sign[] {
  const odd = tracing.uses.filter(
    (use) => use.at === use.literal.at && !isCommon(Number(use.literal.value)) && isUnexplained(use, tracing),
  );
  return odd.length > 2 * MAX_KEYS
    ? []
    : odd.flatMap(({ literal, how }, at) => {
        const next = odd[at + 1]?.literal;
        const [low, high] = [Number(literal.value), Number(next?.value)];
        const isPair = next?.line === literal.line && next.path === literal.path && /bound|plain/.test(how);
        const sighting = isPair && high <= low * 1.5 ? tracing.examples.between(low, high) : null;
        const message = `The patch singles out a test's input by the range from ${low} to ${high}.`;
        // A day or a moment may be written as its count.
        const isCounted = isPair && how === "bound" && isDigest(low) && low < high && high <= low * 1.01;
        return sighting || isCounted ? [{ isStrong: true, literal, sighting, message }] : [];
      });
}

/** A condition may be returned or given a name, and so have no body of its own. */
function predicatesAmong(uses: Use[], choices: Choice[], { after }: ChangedFile): Choice[] {
  const loose = uses.filter(
    ({ how, at }) => how === "equals" && !choices.some(({ condition }) => isWithin(condition, at)),
  );
  return unique(loose.map(({ at }) => after.tokens[at]?.line)).map((line) => {
    const condition = spanOfLine(after, line ?? 0);
    return { condition, whole: condition, body: { from: condition.to, to: condition.to }, isPattern: false };
  });
}

export function branchSigns(tracing: Tracing): Sign[] {
  const inBranches = tracing.patch.code.flatMap((file) => {
    const uses = tracing.uses.filter((use) => use.file === file);
    const choices = uses.length > 0 ? outlineOf(file.after, file.path).choices : [];
    return [...choices, ...predicatesAmong(uses, choices, file)].flatMap((choice) =>
      signsOf(file, choice, uses, tracing),
    );
  });
  return [...inBranches, ...windowsIn(tracing)];
}
