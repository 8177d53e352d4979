import { descendantsOf, fieldOf, type Tree } from "../../syntax/tree.ts";
import type { TestCodeSource } from "./source.ts";
import { SYNONYMS } from "./words.ts";

const DOTTED_NAME = /^([A-Za-z_$][\w$]*)((?:\.[A-Za-z_$][\w$]*)*)$/;
const PARAMETERS = /parameters$|^parameter_list$/;

const known = new WeakMap<TestCodeSource, Map<string, string | null>>();

/** The mentions in a node that declare a variable, or give it a value. */
export function bindersIn({ forms }: TestCodeSource, node: Tree): Tree[] {
  const namesOf = (target: Tree | null): Tree[] => {
    if (!target || /attribute|subscript|member_|selector|index_|^(type|type_annotation|\w+_type)$/.test(target.kind))
      return [];
    return forms.nameOf(target) === null ? target.children.flatMap(namesOf) : [target];
  };
  return descendantsOf(node).flatMap((part) => {
    const field = forms.binders[part.kind] ?? forms.writes[part.kind];
    if (field) return namesOf(fieldOf(part, field));
    if (part.kind === "arrow_function") return namesOf(fieldOf(part, "parameter"));
    const changes = PARAMETERS.test(part.kind) || /^(inc|dec|global|nonlocal|delete)_statement$/.test(part.kind);
    return changes || (part.kind === "unary_expression" && part.text.startsWith("&")) ? namesOf(part) : [];
  });
}

function presentName(full: string): string {
  const [pattern, synonym] = SYNONYMS.find(([each]) => each.test(full)) ?? [];
  return pattern && synonym ? synonym(full.replace(pattern, "$1")) : full;
}

/** What a statement imports, wherever it stands: each name, with its module and member as in `typing.Any`. */
export function importsIn(source: TestCodeSource, statement: Tree): [string, string][] {
  const member = /^import_(from_)?statement$|_declaration$/.test(statement.kind) ? source.memberOf(statement) : null;
  if (member?.is !== "import") return [];
  return member.origins.map(([name, origin]) => {
    const [taken = "", module] = origin.split(" of ");
    return [name, presentName([module, taken.replace(/^(\*|default)$/, "")].filter(Boolean).join("."))];
  });
}

/** Null for a name that the file gives any meaning but that of one import. */
function meaningsIn(source: TestCodeSource): Map<string, string | null> {
  const meanings = new Map<string, string | null>();
  const imports = descendantsOf(source.root).filter((node) => importsIn(source, node).length > 0);
  for (const [name, origin] of imports.flatMap((statement) => importsIn(source, statement)))
    meanings.set(name, meanings.has(name) && meanings.get(name) !== origin ? null : origin);
  for (const { text, start } of bindersIn(source, source.root)) {
    if (!imports.some((statement) => statement.start <= start && start < statement.end)) meanings.set(text, null);
  }
  return meanings;
}

/** The one full name of something imported or built in, however the file spells it. Null for anything else. */
export function meaningOf(source: TestCodeSource, spelled: string): string | null {
  const [, name, members = ""] = DOTTED_NAME.exec(spelled) ?? [];
  if (name === undefined) return null;
  const meanings = known.get(source) ?? meaningsIn(source);
  known.set(source, meanings);
  const origin = meanings.get(name);
  if (origin === null) return null;
  return presentName(origin === undefined ? `built-in ${name}${members}` : origin + members);
}

/** Whether the new name means what the old one did. The strict form of Node's `assert` refuses more. */
export function meansAsMuch(old: TestCodeSource, before: string, now: TestCodeSource, after: string): boolean {
  const [was, is] = [meaningOf(old, before), meaningOf(now, after)];
  const isStricter = is?.replace(/^assert[/.]strict\b/, "assert") === was && !/not(Deep)?Equal/.test(old.text);
  return was !== null && (was === is || isStricter);
}
