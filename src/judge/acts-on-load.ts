import { TestCodeSource } from "../contract/test-diff/source.ts";
import type { TextChange } from "../repo/trees.ts";
import { changedLines } from "../syntax/changed-lines.ts";
import { fieldOf, type Tree } from "../syntax/tree.ts";

const CALL = /^(call|call_expression|new_expression|decorator)$/;

/** These make a value, and do nothing else. */
const ONLY_MAKES =
  /^(require\(|re\.compile\(|Object\.freeze\(|Symbol\b|new (Map|Set|WeakMap|WeakSet|RegExp)\b|(frozenset|set|tuple|dict|list|object|(\w+\.)?TypeVar)\(|@(property|staticmethod|classmethod|\w+\.setter)\s*$)/;

/** Whether new code calls something as its file loads. Such a call can write anywhere, whatever it looks like. */
export function actsOnLoad({ path, before, after }: TextChange): boolean {
  const source = after === null ? null : TestCodeSource.read(path, after);
  if (!source || after === null) return false;
  const lines = [...changedLines(before ?? "", after)];
  const isChanged = ({ startLine, endLine }: Tree): boolean =>
    lines.some((line) => line >= startLine && line <= endLine);
  // All that lies outside the bodies of functions. The loop reaches what it adds.
  const atOnce = [source.root];
  for (const node of atOnce) {
    const body = source.forms.functions.includes(node.kind) ? fieldOf(node, "body") : null;
    for (const child of node.children) if (child !== body && isChanged(child)) atOnce.push(child);
  }
  return atOnce.some((node) => CALL.test(node.kind) && !ONLY_MAKES.test(node.text));
}
