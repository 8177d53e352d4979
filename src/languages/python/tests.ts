import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { emptied, lineBreaksOf } from "../declaration.ts";
import type { FileMember, Locate, TestSyntax } from "../tests.ts";
import { unittestWriter } from "./canary.ts";

/** Names that pytest and unittest look for by themselves. */
const SETS_UP = /^((async)?(set_?up|tear_?down)(_?(class|module|method|function))?)$/i;
const STEERS = /^(pytestmark|pytest_\w+|collect_ignore\w*|__test__|__unittest_skip__|load_tests)$/;
const OVERRIDES_TEST_CASE = /^(run|fail|failureException|subTest|__call__|__getattribute__)$/;

const definitionIn = (statement: Tree): Tree =>
  (statement.kind === "decorated_definition" && fieldOf(statement, "definition")) || statement;

function importsOf(statement: Tree, locate: Locate): FileMember {
  const parts = partsOf(statement);
  if (parts.some(({ kind }) => kind === "wildcard_import")) return { is: "effect", steersRunner: true };
  const from = statement.kind === "import_statement" ? "" : (fieldOf(statement, "module_name")?.text ?? "__future__");
  const [, dots = "", rest = ""] = /^(\.*)(.*)$/s.exec(from) ?? [];
  const module = dots ? locate(`./${"../".repeat(dots.length - 1)}${rest.replaceAll(".", "/")}`) : from;
  const origins = parts.slice(statement.kind === "import_from_statement" ? 1 : 0).map((part): [string, string] => {
    const [name = part, alias] = part.kind === "aliased_import" ? partsOf(part) : [];
    const taken = alias ? name.text : (name.text.split(".")[0] ?? "");
    return [alias?.text ?? taken, `${taken} of ${module.replaceAll("/", ".")}`];
  });
  return { is: "import", origins };
}

function named(statement: Tree, names: string[]): FileMember {
  const isInClass = statement.parent?.parent?.kind === "class_definition";
  const steers = (name: string): boolean => STEERS.test(name) || (isInClass && OVERRIDES_TEST_CASE.test(name));
  if (names.some(steers)) return { is: "effect", steersRunner: true };
  if (names.some((name) => SETS_UP.test(name))) return { is: "effect" };
  return { is: "declaration", names: names.map((name) => (isInClass ? `self.${name}` : name)), isShared: isInClass };
}

function definitionOf(statement: Tree): FileMember {
  const definition = definitionIn(statement);
  const title = fieldOf(definition, "name")?.text ?? "";
  const body = fieldOf(definition, "body") ?? definition;
  const decorators = partsOf(statement).filter(({ kind }) => kind === "decorator");
  const partsIn = (field: string): Tree[] => [fieldOf(definition, field) ?? []].flat().flatMap(partsOf);
  if (definition.kind === "class_definition") {
    const holdsTests = partsOf(body).some((member) => /^(async )?def test|^class Test/.test(definitionIn(member).text));
    // It may inherit its tests.
    if (!holdsTests && title.startsWith("Test") && partsIn("superclasses").length > 0)
      return { is: "declaration", names: [title], isShared: true };
    if (!holdsTests) return named(statement, [title]);
    return { is: "group", title, marks: [...decorators, ...partsIn("superclasses")], parameters: [], body };
  }
  const fixture = decorators.find(({ text }) => /^@[\w.]*fixture\b/.test(text))?.text;
  if (fixture?.includes("autouse")) return { is: "effect" };
  if (fixture) return { is: "declaration", names: [/name=["'](\w+)/.exec(fixture)?.[1] ?? title], isShared: true };
  if (!title.startsWith("test")) return named(statement, [title]);
  const parameters = partsIn("parameters").filter(({ text }) => text !== "self");
  // unittest passes a coroutine without running it.
  const marks = [...decorators, ...definition.children.filter(({ kind }) => kind === "async")];
  return { is: "test", title, marks, parameters, body };
}

function memberOf(statement: Tree, locate: Locate): FileMember {
  if (/import_(from_)?statement$/.test(statement.kind)) return importsOf(statement, locate);
  if (statement.kind.endsWith("_definition")) return definitionOf(statement);
  const [expression] = statement.kind === "expression_statement" ? partsOf(statement) : [];
  const target = expression?.kind === "assignment" ? fieldOf(expression, "left") : null;
  if (!target || /[.[]/.test(target.text)) return { is: "effect" };
  const names = descendantsOf(target).flatMap(({ kind, text }) => (kind === "identifier" ? text : []));
  return named(statement, names);
}

export const tests: TestSyntax = {
  memberOf,
  declarationOf: emptied("function_definition", (body) => `pass${lineBreaksOf(body)}`),
  examples: { start: /^>>>/, end: /^$|^("""|''')/ },
  canary: unittestWriter,
  unchecked: "",
  load: null,
  helpers: null,
  endOf: (text) => text.length,
};
