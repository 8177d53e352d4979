/** What `job` returns, or `fallback` if it throws. For where any failure means the same thing. */
export function attempt<T, Fallback = undefined>(job: () => T, fallback?: Fallback): T | Fallback {
  try {
    return job();
  } catch {
    return fallback as Fallback;
  }
}
