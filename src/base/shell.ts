import { attempt } from "./attempt.ts";

/** A text as one word of a shell command. */
export function shellWord(text: string): string {
  return /^[\w@./:=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** The words of each step of a shell command, roughly: enough to see which programs and files it names. */
export function wordsBySteps(command: string): string[][] {
  return command.split(/&&|\|\||[;|\n()]/).map((step) => {
    const words = step.replace(/\d?>+\s*\S+/g, "").match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
    return words.map((word) => word.replace(/^["']|["']$/g, ""));
  });
}

/** pnpm runs every script that `/PATTERN/` matches. */
export function scriptsMatching(word: string, names: readonly string[]): string[] {
  // It takes a pattern that is not valid for a name, too.
  const pattern = /^\/.+\/$/.test(word) ? attempt(() => new RegExp(word.slice(1, -1))) : null;
  return names.filter((name) => pattern?.test(name));
}
