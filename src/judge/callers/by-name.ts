import { CODE } from "../../contract/naming.ts";
import { TestCodeSource } from "../../contract/test-diff/source.ts";
import type { SuiteRun } from "../../runners/results.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import type { Traced } from "../affected.ts";
import { changedCode, wordsOf } from "./changed-code.ts";
import { keepsState, touchesVariables } from "./kept-state.ts";
import { type Callers, usersOfNames } from "./seen.ts";

const MAX_NAMES = 500;

/** These run for all the tests of a program. */
const RUN_FIRST = ["init", "main", "TestMain"];

const topOf = (node: Tree): Tree => (node.parent?.parent ? topOf(node.parent) : node);

/** A method can be called through an interface by whoever holds a value of its type. Null for a variable. */
function namesOf(source: TestCodeSource, declaration: Tree): string[] | null {
  const types = (node: Tree | null): string[] =>
    (node ? descendantsOf(node) : []).filter(({ kind }) => kind === "type_identifier").map(({ text }) => text);
  if (declaration.kind === "type_declaration")
    return partsOf(declaration).flatMap((one) => types(fieldOf(one, "name")));
  const name = source.forms.functions.includes(declaration.kind) && fieldOf(declaration, "name")?.text;
  return name && !RUN_FIRST.includes(name) ? [name, ...types(fieldOf(declaration, "receiver"))] : null;
}

/**
 * In a compiled language, a function is only reached by its name. So the test files that can run a change are those
 * that name it, at any distance. Null if the way leads through something that all tests share.
 */
export function callersByName(traced: Traced, run: SuiteRun): Callers | null {
  const { changes, graph, texts } = traced;
  const reported = new Set(run.tests.map(({ file }) => file));
  const code = changes.filter(({ path }) => CODE.test(path));
  const [names, roots] = [new Set<string>(), new Set<string>()];
  const follow = (file: string, source: TestCodeSource, declaration: Tree): boolean => {
    const own = namesOf(source, declaration);
    if (!own || (!reported.has(file) && keepsState(source, declaration))) return false;
    for (const name of own) names.add(name);
    if (reported.has(file)) roots.add(file);
    return names.size <= MAX_NAMES;
  };
  for (const change of code) {
    const [changed, source] = [changedCode(change), TestCodeSource.read(change.path, change.after ?? "")];
    if (!changed?.isInFunctions || !source || touchesVariables(change)) return null;
    if (!changed.functions.every((own) => follow(change.path, source, topOf(own)))) return null;
    for (const file of usersOfNames(traced, changed.names)) roots.add(file);
  }
  const users = [...graph.dependentsOf(...code.map(({ path }) => path))].filter((file) => CODE.test(file));
  const words = new Map(users.map((file) => [file, new Set(wordsOf(texts.get(file) ?? ""))]));
  for (let known = 0; known < names.size; ) {
    const fresh = new Set([...names].slice(known));
    known = names.size;
    for (const file of users.filter((user) => [...fresh].some((name) => words.get(user)?.has(name)))) {
      const source = TestCodeSource.read(file, texts.get(file) ?? "");
      if (!source) return null;
      const naming = partsOf(source.root).filter(
        (top) => !/^(import|package)_/.test(top.kind) && wordsOf(top.text).some((word) => fresh.has(word)),
      );
      if (!naming.every((top) => follow(file, source, top))) return null;
    }
  }
  return { roots: [...roots], explained: code.map(({ path }) => path) };
}
