import * as z from "zod";

export interface Tool {
  description: string;
  input: z.ZodType;
  /** Takes whatever the model sent. The answer is the model's to read, also when something went wrong. */
  run(input: unknown): Promise<string>;
}

/** An answer to the model, thrown from wherever a tool finds that it cannot go on. */
export class ToolProblem extends Error {}

export function defineTool<Schema extends z.ZodType>(
  description: string,
  input: Schema,
  run: (input: z.output<Schema>) => Promise<string>,
): Tool {
  return {
    description,
    input,
    async run(sent: unknown): Promise<string> {
      const parsed = input.safeParse(sent);
      if (!parsed.success) return `The arguments are not valid.\n${z.prettifyError(parsed.error)}`;
      try {
        return await run(parsed.data);
      } catch (error) {
        // A path that the file system rejects is the model's mistake, not a reason to end the session.
        const isFileError =
          error instanceof Error && ("syscall" in error || ("code" in error && error.code === "ERR_INVALID_ARG_VALUE"));
        if (error instanceof ToolProblem || isFileError) return error.message;
        throw error;
      }
    },
  };
}
