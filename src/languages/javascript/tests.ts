import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { callOf, type Declared, isFunction, isText, titled } from "../declaration.ts";
import { compact, type FileMember, type Locate, type TestSyntax, type Titled } from "../tests.ts";
import { anyScriptWriter, usesImports } from "./canary.ts";
import { calleeOf, NAMES } from "./forms.ts";

const FUNCTION_VALUES = ["arrow_function", "function_expression", "generator_function"];
const DECLARED_BY_NAME = ["function_declaration", "generator_function_declaration", "class_declaration"];
const TYPES = ["interface_declaration", "type_alias_declaration", "enum_declaration", "abstract_class_declaration"];

const TEST = /^([xf]?(it|test)|specify|(t|tap|Deno)\.test|tape)($|[.(`])/;
const GROUP = /^([xf]?(describe|context)|suite|test\.describe)($|[.(`])/;
const HOOK = /^\w+\.(before|after|use|extend|step)/;
const TODO = /^(it|test|describe)\.todo\(\s*("[^"]*"|'[^']*'|`[^`$]*`),?\s*\);?$/;
const PLAIN = /^(it|test|specify|describe|context|suite|test\.describe)$/;

const LOADS_A_FILE = /^(?:await\s+)?(?:import|require)[\s(]*["'](\.[^"']*)["'][\s);]*$/;

/** The source runs beside the tests in any case, and is judged as source. A file of the tests' own may be a set-up. */
const isProducts = (module: string): boolean =>
  /(^|\/)(src|lib|source)\//.test(module) &&
  !/test|spec|mock|stub|fake|fixture|set-?up|helper|e2e|cypress|^\.\./i.test(module);

function titledOf(statement: Tree): Titled | null {
  let call: Tree | undefined = statement;
  while (call?.kind === "expression_statement" || call?.kind === "await_expression") call = partsOf(call)[0];
  const callee = call && calleeOf(call);
  if (!call || !callee || HOOK.test(callee) || !(TEST.test(callee) || GROUP.test(callee))) return null;
  const [title, ...rest] = partsOf(call.children.at(-1) ?? call);
  const callback = rest.find(({ kind }) => FUNCTION_VALUES.includes(kind));
  const body = callback && fieldOf(callback, "body");
  if (!title || !callback || !body) return null;
  const parameters = fieldOf(callback, "parameters");
  const parameter = fieldOf(callback, "parameter");
  return {
    is: GROUP.test(callee) && body.kind === "statement_block" ? "group" : "test",
    title: title.text.replace(/^["'`]|["'`]$/g, ""),
    marks: [
      ...(PLAIN.test(callee) ? [] : call.children.slice(0, 1)),
      ...rest.filter((other) => other !== callback),
      ...callback.children.filter(({ kind }) => kind === "*"),
    ],
    parameters: parameters ? partsOf(parameters) : [parameter ?? []].flat(),
    body,
  };
}

/** `{ a, b: c }`, `a, { b as c }` or `* as a`, as each local name and what it takes from the module. */
function originsIn(clause: Tree, module: string): [string, string][] {
  if (clause.kind === "identifier") return [[clause.text, module]];
  if (clause.kind === "namespace_import") return [[partsOf(clause)[0]?.text ?? "", `* of ${module}`]];
  if (/^(import_clause|named_imports|object_pattern)$/.test(clause.kind)) {
    return partsOf(clause).flatMap((part) => originsIn(part, module));
  }
  const parts = partsOf(clause);
  return [[(parts.at(-1) ?? clause).text, `${(parts[0] ?? clause).text} of ${module}`]];
}

/** A file at the project's top must not pass for the package of its name. */
function moduleOf(specifier: string, locate: Locate): string {
  const module = locate(specifier);
  return specifier.startsWith(".") && !/[./]/.test(module) ? `./${module}` : module;
}

function requiredBy(declarator: Tree, locate: Locate): [string, string][] | null {
  const [target, value] = [fieldOf(declarator, "name"), fieldOf(declarator, "value")];
  const [, specifier, member] = /^require\(["']([^"']+)["']\)([\w.]*)$/.exec(compact(value) ?? "") ?? [];
  if (!target || !specifier || target.text.includes("=")) return null;
  return originsIn(target, moduleOf(specifier, locate) + member);
}

function variablesOf(statement: Tree, locate: Locate, isShared: boolean): FileMember {
  const declarators = partsOf(statement);
  const required = declarators.map((declarator) => requiredBy(declarator, locate));
  if (!isShared && !required.includes(null)) return { is: "import", origins: required.flatMap((list) => list ?? []) };
  const targets = declarators.flatMap((declarator) => descendantsOf(fieldOf(declarator, "name") ?? declarator));
  return { is: "declaration", names: targets.filter(({ kind }) => NAMES.has(kind)).map(({ text }) => text), isShared };
}

function memberOf(statement: Tree, locate: Locate): FileMember {
  const isShared = statement.kind === "export_statement";
  const inner = (isShared && fieldOf(statement, "declaration")) || statement;
  if (inner.kind === "import_statement") {
    const clause = partsOf(inner).find(({ kind }) => kind === "import_clause");
    const specifier = fieldOf(inner, "source")?.text.slice(1, -1) ?? "";
    if (clause) return { is: "import", origins: originsIn(clause, moduleOf(specifier, locate)) };
  }
  const [, loaded] = LOADS_A_FILE.exec(inner.text) ?? [];
  if (loaded) return { is: "effect", steersRunner: !isProducts(locate(loaded)) };
  if (/^(lexical|variable)_declaration$/.test(inner.kind)) return variablesOf(inner, locate, isShared);
  if (DECLARED_BY_NAME.includes(inner.kind) || TYPES.includes(inner.kind)) {
    return { is: "declaration", names: [fieldOf(inner, "name")?.text ?? ""], isShared };
  }
  // A note of a test yet to be written: it may come and go.
  if (TODO.test(inner.text)) return { is: "declaration", names: [], isShared: false };
  const exported = /^(?:module\.)?(exports\.\w+)\s*=/.exec(inner.text)?.[1];
  if (exported) return { is: "declaration", names: [exported], isShared: true };
  return titledOf(inner) ?? { is: "effect" };
}

const SCRIPT_TEST = /^(\w+)((?:\.(?:concurrent|sequential|serial|fails?|failing))*)(\.(?:each|for)\b[\s\S]*)?$/;
const SCRIPT_SUBTEST = /^\w+\.test$/;
const GROUP_OR_HOOK = /^(describe|suite|context|before|after)/;

function declarationOf(node: Tree): Declared {
  const call = callOf(node);
  if (!call) return null;
  const { callee, title, rest } = call;
  if (SCRIPT_SUBTEST.test(callee.text)) {
    const end = rest.at(-2)?.end ?? title.end;
    const edit = { start: title.end, end, text: ", { skip: true }", makesIt: "skipped" } as const;
    return { ...titled(title), isSubtest: true, edit };
  }
  const [, name = "", modifiers = ""] = SCRIPT_TEST.exec(callee.text) ?? [];
  const isUsual = /^(it|test|specify)$/.test(name);
  // A project may call it anything, as Playwright's set-up files do.
  if (!isUsual && (!name || GROUP_OR_HOOK.test(name) || !isText(title) || !rest.some(isFunction))) return null;
  const at = callee.start + name.length + modifiers.length;
  return { ...titled(title), isSubtest: isUsual, edit: { start: at, end: at, text: ".skip", makesIt: "skipped" } };
}

export const tests: TestSyntax = {
  memberOf,
  declarationOf,
  examples: null,
  canary: anyScriptWriter,
  unchecked: "// @ts-ignore\n",
  load: (name, text) =>
    usesImports(text) ? `import ${JSON.stringify(`./${name}`)};` : `require(${JSON.stringify(`./${name}`)});`,
  helpers: null,
  endOf: (text) => text.length,
};
