export interface Intake {
  concurrency: number;
  leaseMs: number;
  /** Resolves when this worker is through with the job: to null, or to the time at which to offer it again. */
  work(id: string): Promise<Date | null>;
  onError(error: unknown): void;
}

export interface Consumer {
  /** Takes no more jobs, and resolves when those under way have ended. */
  drain(): Promise<void>;
}

/** Brings the ids of jobs to workers, at least once. What a job is, and how far it got, is in the table `jobs`. */
export interface JobQueue {
  offer(ids: readonly string[]): Promise<void>;
  consume(intake: Intake): Promise<Consumer>;
  close(): Promise<void>;
}
