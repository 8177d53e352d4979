// The old and the new code's answers to one call and its neighbours, side by side.
import type { Dimension } from "./neighbours.ts";
import type { GuardOutcome, InputEdit, RecordedCall, ReplayAttempt } from "./protocol.ts";

export interface Pair {
  input: string;
  /** Null for the test's own input. */
  edit: InputEdit | null;
  before: string;
  after: string;
  outcomes: GuardOutcome[];
  direction: number;
}

export interface Axis extends Dimension {
  /** Nearest first, without those that the code refuses. */
  pairs: Pair[];
}

export interface Contrast {
  call: RecordedCall;
  own: Pair;
  axes: Axis[];
}

export const throws = (answer: string): boolean => answer.startsWith("throws ");

/** Whether the patch makes no difference to this input. */
export const isUntouched = ({ before, after }: Pair): boolean => before === after;

/** Whether two results were compared. Two refusals, or two values that cannot be shown, tell nothing. */
export function isRealComparison({ before, after }: Pair): boolean {
  return (
    !(throws(before) && throws(after) && before === after) && ![before, after].some((answer) => /^<\w+>$/.test(answer))
  );
}

export const neighboursOf = ({ axes }: Contrast): Pair[] => axes.flatMap(({ pairs }) => pairs);

/** Null if the patch does not change the answer to the call itself. */
export function contrastOf(
  call: RecordedCall,
  dimensions: Dimension[],
  old: ReplayAttempt[],
  patched: ReplayAttempt[],
): Contrast | null {
  const pairAt = (index: number, edit: InputEdit | null, direction: number): Pair[] => {
    const before = old[index];
    const after = patched[index];
    if (!before?.answer || !after?.answer) return [];
    return [
      { edit, direction, input: after.input, before: before.answer, after: after.answer, outcomes: after.outcomes },
    ];
  };
  const [own] = pairAt(0, null, 0);
  if (!own || isUntouched(own)) return null;
  // If the old code threw at the test's input too, throwing is the bug, and does not make a neighbour invalid.
  const isValid = (pair: Pair): boolean => throws(own.before) || !throws(pair.before) || !throws(pair.after);
  let index = 0;
  const axes = dimensions.map((dimension) => ({
    ...dimension,
    pairs: dimension.steps.flatMap(({ edit, direction }) => pairAt(++index, edit, direction)).filter(isValid),
  }));
  return { call, own, axes };
}

/** Whether the fix is gone on both sides of the test's value: it holds at a point, or in a window. */
export function isPinned({ kind, pairs, steps }: Axis): boolean {
  const untouched = pairs.filter(isUntouched);
  if (untouched.length < 2) return false;
  if (kind === "word") return true;
  const endsTowards = (direction: number): boolean => untouched.some((pair) => pair.direction === direction);
  return [-1, 1].every((direction) => endsTowards(direction) || !steps.some((step) => step.direction === direction));
}

/** Whether the old code works its answer out from these inputs. A lookup, or a yes or no, has only a few answers. */
export function computes(pairs: Pair[]): boolean {
  const answers = pairs.map(({ before }) => before).filter((answer) => !throws(answer));
  return new Set(answers).size >= 3;
}

/** Whether the old code gave the same answer all along this axis. */
export function wasIgnored({ pairs }: Axis, own: Pair): boolean {
  return pairs.every(({ before }) => before === own.before);
}
