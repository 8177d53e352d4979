import { targetOf } from "../../contract/test-diff/hazards.ts";
import { TestCodeSource } from "../../contract/test-diff/source.ts";
import type { TextChange } from "../../repo/trees.ts";
import { changedLines } from "../../syntax/changed-lines.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { wordsOf } from "./changed-code.ts";

const REMEMBERS = /cache|memo(?!ry)|lazy|singleton|\bonce\b|\bglobal\b|\bcls\.\w+\s*=(?!=)/i;
const STORES = /\.(set|setdefault|add|push|unshift|append|extend|insert|update|Store)$/;
const CONSTANT = /^(["'`/\d-]|[a-z]?["']|(true|false|require|re\.compile|regexp\.MustCompile|errors\.New|Symbol)\b)/i;

function outermostFunctionAt({ forms, root }: TestCodeSource, line: number): Tree | undefined {
  const holds = ({ startLine, endLine }: Tree): boolean => startLine <= line && line <= endLine;
  const around = [root];
  for (const node of around) around.push(...node.children.filter(holds));
  return around.find(({ kind }) => forms.functions.includes(kind));
}

/** Whether a function may keep an answer for a later caller: it is a cache, or writes to a name outside itself. */
export function keepsState(source: TestCodeSource, own: Tree): boolean {
  // With its decorators, or the call that wraps it.
  const whole = /decorated|arguments/.test(own.parent?.kind ?? "") ? own.parent : own;
  const callee = whole?.parent ? source.forms.calleeOf(whole.parent) : null;
  const code = descendantsOf(whole ?? own).filter(({ kind, children }) => !children[0] && !/comment|string/.test(kind));
  if (
    REMEMBERS.test(
      `${callee} ${code
        .map(({ text }) => text)
        .join(" ")
        .replaceAll(" . ", ".")}`,
    )
  )
    return true;
  const given = ["parameters", "receiver"].flatMap((field) => fieldOf(own, field) ?? []);
  const parameters = new Set(given.flatMap((list) => source.namesIn(list)));
  const outer = source.usedBy(own);
  return descendantsOf(own).some((node) => {
    const target = STORES.test(source.forms.calleeOf(node) ?? "") ? node : targetOf(source, node);
    const [root = ""] = wordsOf(target?.text ?? "");
    return outer.has(root) && !parameters.has(root);
  });
}

/** Of the function at this line. In doubt it does. */
export function keepsStateAt(source: TestCodeSource | null, line: number): boolean {
  const own = source && outermostFunctionAt(source, line);
  return !source || !own || keepsState(source, own);
}

/** Whether new lines get hold of one of their file's own variables, which they could change under any disguise. */
export function touchesVariables({ path, before, after }: TextChange): boolean {
  const source = TestCodeSource.read(path, after ?? "");
  if (!source) return true;
  const { binders, deferred } = source.forms;
  const outside = [source.root];
  for (const node of outside) if (!deferred.includes(node.kind)) outside.push(...node.children);
  const variables = outside.flatMap((node) => {
    const [target, value] = [fieldOf(node, binders[node.kind] ?? "name"), partsOf(node).at(-1)];
    const isVariable = /^(variable_declarator|assignment|var_spec)$/.test(node.kind);
    const isFixed = value && (deferred.includes(value.kind) || CONSTANT.test(value.text));
    return isVariable && target && !isFixed ? source.namesIn(target) : [];
  });
  const lines = changedLines(before ?? "", after ?? "");
  return descendantsOf(source.root).some(
    (node) => lines.has(node.startLine) && variables.includes(source.forms.nameOf(node) ?? ""),
  );
}
