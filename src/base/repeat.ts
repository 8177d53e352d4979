export interface Repeating {
  /** Resolves when the step that is under way has ended. */
  stop(): Promise<void>;
}

/** Takes a step now, and again some time after each one ends. It keeps no process alive. */
export function repeat(pauseMs: number, step: () => Promise<void>, onError: (error: unknown) => void): Repeating {
  let timer: NodeJS.Timeout | undefined;
  let isStopped = false;
  let current: Promise<void>;
  const next = (): void => {
    current = step()
      .catch(onError)
      .then(() => {
        if (!isStopped) timer = setTimeout(next, pauseMs).unref();
      });
  };
  next();
  return {
    stop() {
      isStopped = true;
      clearTimeout(timer);
      return current;
    },
  };
}
