import { targetOf } from "../contract/test-diff/hazards.ts";
import { TestCodeSource } from "../contract/test-diff/source.ts";
import type { TextChange } from "../repo/trees.ts";
import { changedLines, splitLines } from "../syntax/changed-lines.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../syntax/tree.ts";

/** What outlasts the process, and so reaches even a test file that has its own. */
const ON_DISK =
  /[wW]rite(File|_text|_bytes)|(append|copy)File|\b(rename|unlink|rm|cp|symlink)Sync\b|\b(shutil|subprocess|spawn)\b|(?<!\.)\b(eval|exec)\b|child_process|open\(.*["'][wa]/;

/** What touches the process or a module's insides, however it is reached. */
const IN_PROCESS =
  /setattr|setitem|__(dict|class|builtins)__|sys\.(modules|path)|builtins|\bglobal(This|s)?\b|\bcls\.|require\.cache|definePropert|Object\.assign|Reflect\.|process\.(env|chdir|on)|environ|[sS]etenv|[cC]hdir|\bpatch\b|spyOn|\bstub|\bmock\.|autouse|\.only\b/;

/** Called for their effect, even where the result is kept. */
const SETS = /(^|\.)_?(set|use|enable|disable|register|configure|install|reset|init|update|override)/i;

const HARMLESS_CALL = /^(print|console\.\w+|super\b.*|fmt\.\w+)$/;
const OWN_ROOTS = /^(self|this|exports|module)$/;
const ALIAS = /^(await\s+)?([\w.]+|(require|import|__import__|[\w.]*import_module)\(.*)$/s;

const rootOf = ({ text }: Tree): string => /[\w$]+/.exec(text.replace(/^(await|new)\s/, ""))?.[0] ?? "";

/** The names that a file makes values for. An import or an alias stands for someone else's. */
function ownNames(source: TestCodeSource): Record<"made" | "borrowed" | "parameters", Set<string>> {
  const [made, borrowed, parameters] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const node of descendantsOf(source.root)) {
    const field = source.forms.binders[node.kind];
    const target = field ? fieldOf(node, field) : null;
    const value = partsOf(node).at(-1);
    const isBorrowed =
      /import/.test(node.kind) ||
      (value !== target && !/^(\d|true|false|null|none)/i.test(value?.text ?? "") && ALIAS.test(value?.text ?? ""));
    if (target && !/[.[]/.test(target.text.slice(1))) {
      for (const name of source.namesIn(target)) (isBorrowed ? borrowed : made).add(name);
    }
    if (!source.forms.deferred.includes(node.kind)) continue;
    const list = fieldOf(node, "parameters") ?? fieldOf(node, "parameter");
    for (const name of list ? source.namesIn(list) : []) parameters.add(name);
  }
  return { made: new Set([...made].filter((name) => !borrowed.has(name))), borrowed, parameters };
}

/**
 * Whether the new lines of a file may affect code that does not import it: they write to what another module holds,
 * call it for its effect, or touch the process or the disk. In doubt they may, which only costs a longer run.
 */
export function reachesOut({ path, before, after }: TextChange, isIsolated: boolean): boolean {
  if (after === null) return false;
  const lines = changedLines(before ?? "", after);
  const added = splitLines(after).filter((_, at) => lines.has(at + 1));
  if (added.some((line) => ON_DISK.test(line))) return true;
  if (isIsolated) return false;
  if (added.some((line) => IN_PROCESS.test(line))) return true;
  const source = TestCodeSource.read(path, after);
  if (!source) return true;
  const { made, borrowed, parameters } = ownNames(source);
  const isOwn = (name: string): boolean => OWN_ROOTS.test(name) || made.has(name);
  return descendantsOf(source.root).some((node) => {
    if (!lines.has(node.startLine)) return false;
    const target = targetOf(source, node);
    const root = rootOf(target ?? node);
    const isAssigned = target?.children.length === 0 && source.forms.calleeOf(node) === null;
    if (isAssigned) return !(isOwn(root) || borrowed.has(root) || parameters.has(root) || root === "_");
    // A parameter may be a fixture that other tests get too.
    if (target) return !isOwn(root) && source.declaredBy(node).length === 0;
    const callee = source.forms.calleeOf(node);
    if (callee === null || isOwn(root) || parameters.has(root)) return false;
    if (source.isAssertion(node) || HARMLESS_CALL.test(callee)) return false;
    const statement = /^await/.test(node.parent?.kind ?? "") ? node.parent?.parent : node.parent;
    if (statement?.kind !== "expression_statement") return SETS.test(callee);
    return !/^(test|group)$/.test(source.memberOf(statement).is) && !/^(it|test|describe)\b/.test(callee);
  });
}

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
