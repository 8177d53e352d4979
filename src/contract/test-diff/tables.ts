import { groupBy } from "../../base/lists.ts";
import { splitLines } from "../../syntax/changed-lines.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { insertionsInto } from "./lines.ts";
import type { TestCodeSource, Versions } from "./source.ts";
import { CASES_KEY, EXCUSING_NAME, LISTS_CASES, LOOPS_OVER_RECEIVER, PASSES_CASES_ON, TAKES_CASES } from "./words.ts";

/** What may stand between a table and whatever uses it. */
const WRAPPERS =
  /^(parenthesized_|as_|satisfies_|member_|selector_|field_|reference_|spread_|list_splat|attribute$|arguments$|(annotation_)?argument_list$|element_value_pair$|keyword_argument$|composite_literal$|expression_list$|array_creation)/;

const helpersByName = new WeakMap<TestCodeSource, Map<string | undefined, Tree[]>>();
const iterated = new WeakMap<TestCodeSource, Set<string>>();

/** The node that takes this value: a loop, a call, a declaration. */
function consumerOf(source: TestCodeSource, value: Tree): { consumer: Tree | null; value: Tree } {
  const { parent } = value;
  const passesOn = parent && (WRAPPERS.test(parent.kind) || PASSES_CASES_ON.test(source.forms.calleeOf(parent) ?? ""));
  return passesOn ? consumerOf(source, parent) : { consumer: parent, value };
}

function isLoopedOver(source: TestCodeSource, node: Tree): boolean {
  const { consumer, value } = consumerOf(source, node);
  if (!consumer) return false;
  if (/^(keyed_element|pair)$/.test(consumer.kind)) {
    return (
      consumer.children[0] !== value &&
      CASES_KEY.test(consumer.children[0]?.text ?? "") &&
      !isInAssertion(source, consumer)
    );
  }
  const asked = consumer.kind === "for_in_clause" ? consumer.parent?.parent : null;
  if (asked && source.forms.calleeOf(asked) === "all") return asked.parent?.kind === "assert_statement";
  const field = source.forms.loops[consumer.kind];
  if (field) return fieldOf(consumer, field) === value;
  const callee = source.forms.calleeOf(consumer) ?? "";
  return consumer.children[0] === value ? LOOPS_OVER_RECEIVER.test(callee) : TAKES_CASES.test(callee);
}

export function iteratedNames(source: TestCodeSource): Set<string> {
  const known = iterated.get(source);
  if (known) return known;
  const looped = descendantsOf(source.root).filter((node) => source.forms.nameOf(node) && isLoopedOver(source, node));
  const names = new Set(looped.map(({ text }) => text));
  iterated.set(source, names);
  return names;
}

/** Whether the file has a function of this name that asserts, and loops over its parameter at this place. */
function isLoopedOverByHelper(source: TestCodeSource, callee: string, place: number): boolean {
  const helpers =
    helpersByName.get(source) ??
    groupBy(
      descendantsOf(source.root).filter(({ kind }) => source.forms.deferred.includes(kind)),
      nameOfFunction,
    );
  helpersByName.set(source, helpers);
  const [helper] = helpers.get(callee) ?? [];
  const parameters = helper && fieldOf(helper, "parameters");
  const parameter = parameters && partsOf(parameters)[place];
  if (!helper || !parameter) return false;
  const [name] = source.namesIn(parameter);
  return (
    source.asserts(helper) && descendantsOf(helper).some((node) => node.text === name && isLoopedOver(source, node))
  );
}

function nameOfFunction(node: Tree): string | undefined {
  return (fieldOf(node, "name") ?? (node.parent && fieldOf(node.parent, "name")))?.text;
}

/** Whether a function returns the list, at once or by its name, and is itself looped over, as a fixture may be. */
function isReturnedToLoop(source: TestCodeSource, consumer: Tree, name: string): boolean {
  const body = consumer.kind === "return_statement" ? consumer.parent : consumer.parent?.parent;
  const provider = body?.parent && nameOfFunction(body.parent);
  if (!body || !provider || EXCUSING_NAME.test(provider) || !iteratedNames(source).has(provider)) return false;
  return consumer.kind === "return_statement" || partsOf(body).at(-1)?.text === `return ${name}`;
}

/** A list whose rows are each tested. An input or an expected value is no such list: a longer one tests something else. */
function isTable(source: TestCodeSource, list: Tree): boolean {
  // What a file's own `var a, b` gains is weighed name by name.
  if (list.kind.endsWith("_declaration")) return list.parent === source.root && list.text.startsWith("var");
  if (list.kind === "argument_list") return LISTS_CASES.test((list.parent && source.forms.calleeOf(list.parent)) ?? "");
  if (list.kind === "export_clause" || isLoopedOver(source, list)) return true;
  const { consumer, value } = consumerOf(source, list);
  if (!consumer) return false;
  const callee = source.forms.calleeOf(consumer);
  // A method of the table's own type, which is handed the test.
  if (callee !== null && consumer.children[0] === value && /\(t\)$/.test(consumer.text)) return true;
  if (callee !== null) return isLoopedOverByHelper(source, callee, partsOf(value).indexOf(list));
  if (source.forms.caseLists.includes(consumer.kind))
    return /spread|splat/.test(value.kind) && isTable(source, consumer);
  const name =
    partsOf(consumer)
      .find(({ kind }) => !/type|modifiers|mutable/.test(kind))
      ?.text.replace(/["']/g, "") ?? "";
  if (EXCUSING_NAME.test(name) || isInAssertion(source, consumer)) return false;
  if (isReturnedToLoop(source, consumer, name)) return true;
  return CASES_KEY.test(name) || /^(module\.exports|__all__)$/.test(name) || iteratedNames(source).has(name);
}

function isInAssertion(source: TestCodeSource, node: Tree | null): boolean {
  if (!node || source.forms.blocks.includes(node.kind)) return false;
  return source.isAssertion(node) || isInAssertion(source, node.parent);
}

/** The rows of both versions of a table of cases; null if these are no such tables. */
export function rowsOf({ old, now }: Versions, before: Tree, after: Tree): [Tree[], Tree[]] | null {
  if (before.kind !== after.kind || !old.forms.caseLists.includes(before.kind)) return null;
  return isTable(old, before) && isTable(now, after) ? [partsOf(before), partsOf(after)] : null;
}

/** In a map, a later row with the same key, or a spread, takes an old row's place. */
export function overridesRows(added: Tree[], rows: Tree[]): boolean {
  if (!/^(object|dictionary)$/.test(rows[0]?.parent?.kind ?? "")) return false;
  const keyOf = (row: Tree): string => (row.children[0] ?? row).text.replace(/["']/g, "");
  const keys = new Set(rows.map(keyOf));
  return added.some(
    (row) => keys.has(keyOf(row)) || /spread|splat|computed/.test(`${row.kind}${row.children[0]?.kind}`),
  );
}

/** The tagged template of `test.each`, which has a row on each line. */
export function gainsTemplateRows({ old }: Versions, before: Tree, after: Tree): boolean {
  if (before.kind !== "template_string" || after.kind !== before.kind || !isLoopedOver(old, before)) return false;
  const rows = ({ text }: Tree): string[] =>
    splitLines(text.slice(1, -1))
      .map((line) => line.replace(/(?<!\s)\s*\|\s*/g, "|").trim())
      .filter(Boolean);
  return insertionsInto(rows(before), rows(after)) !== null;
}
