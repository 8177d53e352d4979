export type Queue = <T>(job: () => Promise<T>) => Promise<T>;

/** Runs jobs one at a time, in the order in which they come. */
export function createQueue(): Queue {
  let last: Promise<unknown> = Promise.resolve();
  return (job) => {
    const result = last.then(job);
    last = result.catch(() => {});
    return result;
  };
}
