import { errorCode } from "./refusal.ts";

/** What `job` returns, or `fallback` if it throws. For where any failure means the same thing. */
export function attempt<T, Fallback = undefined>(job: () => T, fallback?: Fallback): T | Fallback {
  try {
    return job();
  } catch {
    return fallback as Fallback;
  }
}

/** What `job` returns, or `fallback` if it throws a system error with one of these codes. */
export function tolerating<T, Fallback>(codes: readonly string[], job: () => T, fallback: Fallback): T | Fallback {
  try {
    return job();
  } catch (error) {
    if (codes.includes(errorCode(error) ?? "")) return fallback;
    throw error;
  }
}
