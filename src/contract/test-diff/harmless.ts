import { codeChildren } from "../../syntax/shape.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { importsIn, meansAsMuch } from "./meanings.ts";
import type { TestCodeSource, Versions } from "./source.ts";
import { CHOOSES_IMPORTS, PRINTS, SKIPS, SKIPS_ALL } from "./words.ts";

/** The one expression or declaration that a statement is made of. */
function innerOf(statement: Tree): Tree {
  const [only, ...more] = partsOf(statement);
  const isWrapper = /^(expression_(statement|list)|(lexical|variable|const)_declaration)$/.test(statement.kind);
  return isWrapper && only && more.length === 0 ? innerOf(only) : statement;
}

function withoutVoid(node: Tree): Tree {
  const isIdle = node.kind === "parenthesized_expression" || node.children[0]?.kind === "void";
  const [inner] = isIdle ? partsOf(node) : [];
  return inner ? withoutVoid(inner) : node;
}

export interface Binding {
  name: string;
  value: Tree;
}

/** `name = value`, with no type that could be what is tested. */
export function bindingOf({ forms }: TestCodeSource, statement: Tree): Binding | null {
  const inner = innerOf(statement);
  const [name, value] = [
    fieldOf(inner, forms.binders[inner.kind] ?? forms.writes[inner.kind] ?? "name")?.text,
    partsOf(inner).at(-1),
  ];
  const binds = inner.kind in forms.binders || (inner.kind in forms.writes && name === "_");
  const isPlain = name !== undefined && /^\w+$/.test(name) && new RegExp(`^(let )?${name}\\s*:?=`).test(inner.text);
  return binds && isPlain && value ? { name, value: innerOf(value) } : null;
}

/** Gives each statement of a block's two versions without a name for its result that the old code never reads. */
export function coreFinder({ old }: Versions, oldBody: Tree): (source: TestCodeSource, statement: Tree) => Tree {
  let owner = oldBody.parent;
  while (owner && !old.forms.deferred.includes(owner.kind)) owner = owner.parent;
  const mentions = owner && oldBody.parent?.kind !== "class_definition" ? old.namesIn(owner) : null;
  const bound = new Set(old.statementsOf(oldBody).map((statement) => bindingOf(old, statement)?.name));
  const isIdle = (name: string): boolean =>
    mentions !== null && (name === "_" || mentions.filter((other) => other === name).length <= Number(bound.has(name)));
  return (source, statement) => {
    const binding = bindingOf(source, statement);
    // In Rust a value lives as long as its name, which is all that a guard is there for.
    const keepsAlive = statement.kind === "let_declaration" && binding?.name !== "_";
    if (binding) return isIdle(binding.name) && !keepsAlive ? binding.value : statement;
    return statement.kind === "expression_statement" && mentions ? withoutVoid(innerOf(statement)) : statement;
  };
}

/** Whether a statement does nothing but keep tests from running, always or under a condition. */
export function onlySkips(source: TestCodeSource, statement: Tree): boolean {
  const inner = innerOf(statement);
  if (/^if_(statement|expression)$/.test(inner.kind)) {
    const branch = fieldOf(inner, "consequence");
    const steps = branch && !fieldOf(inner, "alternative") ? source.statementsOf(branch) : [];
    return steps.length > 0 && !source.asserts(inner) && steps.every((step) => onlySkips(source, step));
  }
  const callee = source.forms.calleeOf(inner);
  if (callee !== null) return SKIPS.test(callee) && /^(\w+\.)?\w+$/.test(callee) && SKIPS_ALL.test(inner.text);
  return /^return;?$/.test(inner.text) || (inner.text.startsWith("pytestmark") && SKIPS_ALL.test(inner.text));
}

/** Go's `row := row`, where no closure outlives its round of the loop or, since Go 1.22, each round has its own. */
function isIdleCopy({ now }: Versions, statement: Tree): boolean {
  if (!/^(\w+) := \1$/.test(statement.text)) return false;
  const hasOwnRounds = descendantsOf(now.root).some(
    ({ kind, text }) => kind === "range_clause" && /range \d/.test(text),
  );
  const mayOutlive = /Parallel\(|\b(go|defer) |&\w|append\(|Cleanup\(/.test(statement.parent?.text ?? "");
  return hasOwnRounds || !mayOutlive;
}

/** An import at the start of a function, whose names the new file imports at its top. */
function isHoisted({ old, now }: Versions, statement: Tree): boolean {
  const names = importsIn(old, statement);
  const block = statement.parent;
  if (names.length === 0 || !block || !old.forms.deferred.includes(block.parent?.kind ?? "")) return false;
  const earlier = old.statementsOf(block).filter(({ start }) => start < statement.start);
  const atTop = now.statementsOf(now.root).flatMap((each) => importsIn(now, each).map(([name]) => name));
  return (
    earlier.every((each) => importsIn(old, each).length > 0) &&
    names.every(([name]) => atTop.includes(name) && meansAsMuch(old, name, now, name))
  );
}

/** Imports for a type checker or for one version of Python, whose names are now unused or mean the same. */
function isSpareImport({ old, now }: Versions, statement: Tree): boolean {
  const choice = statement.kind === "if_statement" ? statement : statement.parent?.parent;
  if (choice?.parent !== old.root || !CHOOSES_IMPORTS.test(choice.text) || /^elif/m.test(choice.text)) return false;
  const blocks = descendantsOf(statement).filter(({ kind }) => kind === "block");
  const imports = (choice === statement ? blocks.flatMap(partsOf) : [statement]).map((each) => importsIn(old, each));
  const used = now.namesIn(now.root);
  const isSpare = ([name]: [string, string]): boolean => !used.includes(name) || meansAsMuch(old, name, now, name);
  return imports.every((names) => names.length > 0 && names.every(isSpare));
}

/** Whether the tests check as much without this statement: a skip, a print, `_ = name`, or a script's own start. */
export function checksNothing(versions: Versions, statement: Tree): boolean {
  if ([isIdleCopy, isHoisted, isSpareImport].some((holds) => holds(versions, statement))) return true;
  const source = versions.old;
  const binding = bindingOf(source, statement);
  if (binding?.name === "_" && source.forms.nameOf(binding.value) !== null) return true;
  const isScriptsOwn = /^if __name__ == .__main__.:(?![\s\S]*(main\(|test|assert|else))/i.test(statement.text);
  if (isScriptsOwn) return true;
  const prints = PRINTS.test(source.forms.calleeOf(innerOf(statement)) ?? "");
  const callsMore = descendantsOf(statement).filter((node) => source.forms.calleeOf(node) !== null).length > 1;
  const waits = prints && descendantsOf(statement).some(({ kind }) => /^(await|<-)$/.test(kind));
  return (prints && !callsMore && !waits) || onlySkips(source, statement);
}

const isType = ({ kind }: Tree): boolean => kind === "type" || kind === "type_annotation";

/** The parts of a node's two versions that can be told apart by a run: no added type, parameter or keyword. */
export function comparableParts({ old, now }: Versions, before: Tree, after: Tree): [Tree[], Tree[]] | null {
  const significant = (node: Tree): Tree[] =>
    codeChildren(node).filter(
      (child, index, all) =>
        !old.language.style.isOptional(child, index, all) && !/^(var|let|const|function|=>)$/.test(child.kind),
    );
  const family = ({ kind }: Tree): string =>
    kind
      .replace(/^typed_/, "")
      .replace("variable_declaration", "lexical_declaration")
      .replace("function_expression", "arrow_function");
  if (before.kind === "identifier" && after.kind === "typed_parameter") return [[before], after.children.slice(0, 1)];
  // With `var`, the tests that a loop makes would all get its last case.
  const hasVar = ({ children }: Tree): boolean => children.some(({ kind }) => kind === "var");
  if (family(before) !== family(after) || before.children.length === 0 || (hasVar(after) && !hasVar(before)))
    return null;
  const [oldParts, allNew] = [significant(before), significant(after)];
  if (/^(formal_)?parameters$/.test(before.kind) && before.parent) {
    const [was, is, known] = [partsOf(before), partsOf(after), new Set(old.namesIn(before.parent))];
    const isFresh = (parameter: Tree): boolean => !known.has(now.namesIn(parameter)[0] ?? "");
    return is.slice(was.length).every(isFresh) ? [was, is.slice(0, was.length)] : null;
  }
  if (oldParts.some(isType)) return [oldParts, allNew];
  return [oldParts, allNew.filter((part, at) => !isType(part) && allNew[at + 1]?.kind !== "type")];
}
