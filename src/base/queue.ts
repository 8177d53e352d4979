export type Queue = <T>(job: () => Promise<T>, options?: { shared?: boolean }) => Promise<T>;

/** Runs jobs in the order in which they come. Each runs alone, except that `shared` ones in a row run side by side. */
export function createQueue(): Queue {
  let allEnded: Promise<unknown> = Promise.resolve();
  let lastAloneEnded = allEnded;
  return (job, { shared = false } = {}) => {
    const result = (shared ? lastAloneEnded : allEnded).then(job);
    allEnded = Promise.allSettled([allEnded, result]).then(() => {});
    if (!shared) lastAloneEnded = allEnded;
    return result;
  };
}
