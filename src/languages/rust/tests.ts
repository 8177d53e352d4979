import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { byName, type Declared } from "../declaration.ts";
import type { FileMember, TestSyntax } from "../tests.ts";
import { rustWriter } from "./canary.ts";

const TEST = /^#\[([\w:]*::)?(rs)?test(_case)?\b/;

const attributes = new WeakMap<Tree, Tree[]>();

/** In this grammar an attribute stands before its item, and not inside it. */
function attributesOf(item: Tree): Tree[] {
  let pending: Tree[] = [];
  for (const sibling of attributes.has(item) || !item.parent ? [] : partsOf(item.parent)) {
    attributes.set(sibling, pending);
    if (sibling.kind === "attribute_item") pending.push(sibling);
    else pending = [];
  }
  return attributes.get(item) ?? [];
}

/** Each name that a `use` brings in, with its whole path. */
function originsIn(clause: Tree, prefix: string): [string, string][] {
  const parts = partsOf(clause);
  if (clause.kind === "use_list") return parts.flatMap((part) => originsIn(part, prefix));
  if (clause.kind === "scoped_use_list") return originsIn(parts.at(-1) ?? clause, `${prefix}${parts[0]?.text}::`);
  const path = prefix + (clause.kind === "use_as_clause" ? parts[0] : clause)?.text;
  return [[descendantsOf(clause).at(-1)?.text ?? "", path]];
}

function memberOf(statement: Tree): FileMember {
  const { kind } = statement;
  if (kind === "attribute_item") return { is: "declaration", names: [], isShared: false };
  if (kind === "inner_attribute_item") return { is: "effect", steersRunner: statement.text.includes("cfg") };
  const argument = kind === "use_declaration" && fieldOf(statement, "argument");
  if (argument) return { is: "import", origins: originsIn(argument, "") };
  const [title, body] = [fieldOf(statement, "name")?.text, fieldOf(statement, "body")];
  if (title === undefined) return { is: "effect" };
  const marks = attributesOf(statement);
  if (body && kind === "mod_item") return { is: "group", title, marks, parameters: [], body };
  if (body && marks.some(({ text }) => TEST.test(text))) return { is: "test", title, marks, parameters: [], body };
  // `mod name;` brings a file's tests in, though no test names it.
  return { is: "declaration", names: [title], isShared: kind === "mod_item" || statement.text.startsWith("pub") };
}

function declarationOf(node: Tree): Declared {
  const edit = { start: node.start, end: node.start, text: "#[ignore] ", makesIt: "skipped" } as const;
  return node.kind === "function_item" ? { ...byName(node), edit } : null;
}

export const tests: TestSyntax = {
  memberOf,
  declarationOf,
  examples: { start: /^\/\/[/!]\s*```/, end: /^\/\/[/!]\s*```$|^(?!\/\/[/!])/ },
  canary: rustWriter,
  unchecked: "",
  load: null,
  helpers: null,
  endOf: (text) => text.length,
};
