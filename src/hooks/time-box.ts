import type { Contract, WorkingState } from "../contract/contract.ts";
import type { JudgeContext } from "../judge/context.ts";
import type { Invocation } from "../runs/invocation.ts";
import { type Judging, openJudging } from "../runs/judging/open.ts";

export function silentIn(cwd: string, signal: AbortSignal): Invocation {
  return { cwd, signal, progress: (): void => {}, say: (): void => {} };
}

/** Its runs are cut off at the deadline. */
export async function judgingUntil(state: WorkingState, contract: Contract, deadline: number): Promise<Judging> {
  const signal = AbortSignal.timeout(Math.max(0, Math.round(deadline - Date.now())));
  return openJudging(silentIn(state.repo.root, signal), state, { contract });
}

/** Null if time ran out. */
export async function inTime<T>({ signal }: JudgeContext, job: () => Promise<T>): Promise<T | null> {
  try {
    return signal.aborted ? null : await job();
  } catch (error) {
    if (signal.aborted) return null;
    throw error;
  }
}
