/** Fairgreen declines to act. Scripts match the code; people read the problem and the remedy. */
export class Refusal extends Error {
  readonly code: string;

  constructor(code: string, { problem, remedy }: { problem: string; remedy: string }) {
    super(`${problem}\n${remedy}`);
    this.name = "Refusal";
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
