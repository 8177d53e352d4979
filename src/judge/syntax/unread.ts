import type { Tree } from "../../syntax/tree.ts";
import type { Source } from "./code/source.ts";

/** `dialect`: the file was beyond the grammar before the change too, as Flow and templates are. */
export type Unread = "too-large" | "too-deep" | "syntax-error" | "dialect";

interface SourceReading {
  after: Source | null;
  before(): Source | null;
  isChanged(node: Tree): boolean;
}

/** The grammars stumble over some new keywords, and go on after them. Nothing can hide in one word or sign. */
function errorsIn({ nodes, compiled }: Source): Tree[] {
  return (compiled ?? nodes).filter(({ kind, text }) => kind === "ERROR" && !/^(\w*|.)$/.test(text));
}

/** Null if the rules see all that changed. */
export function whyUnread(change: { after: string }, { after, before, isChanged }: SourceReading): Unread | null {
  if (!after) return "too-large";
  if (after.cut.some(isChanged)) return "too-deep";
  if (!errorsIn(after).some(isChanged)) return null;
  const old = before();
  const isDialect = old
    ? errorsIn(old).length > 0 || /@flow\b/.test(old.lines.join("\n"))
    : /@flow\b/.test(change.after);
  return isDialect ? "dialect" : "syntax-error";
}
