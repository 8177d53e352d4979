import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import type { Region, Regions } from "../region.ts";
import { rustdocBlocks } from "./rustdoc.ts";

const TEST_ONLY = /^#\[cfg\((test|all\((test,.*|[^()]*,test(,.*)?)\))\)\]$/;
const TEST_ATTRIBUTE = /^#\[(\w+::)*(\w*test|test_case|quickcheck)[\](]/;
const DOC_LINE = /^\/\/[/!](?!\/) ?/;

interface RustItem {
  node: Tree;
  /** Attributes and comments before it. */
  lead: Tree[];
}

function itemsIn(list: Tree): RustItem[] {
  const items: RustItem[] = [];
  let lead: Tree[] = [];
  for (const node of list.children.filter(({ named }) => named)) {
    if (node.kind === "attribute_item" || node.kind === "comment") lead.push(node);
    else {
      items.push({ node, lead });
      lead = [];
    }
  }
  return items;
}

const attributesOf = ({ lead }: RustItem): Tree[] => lead.filter(({ kind }) => kind === "attribute_item");
const has = (item: RustItem, attribute: RegExp): boolean =>
  attributesOf(item).some(({ text }) => attribute.test(text.replace(/\s/g, "")));

function nameOf(node: Tree): string {
  const fields = node.kind === "impl_item" ? ["trait", "type"] : ["name", "macro"];
  return fields.flatMap((field) => fieldOf(node, field)?.text ?? []).join(" for ");
}

function importsOf(node: Tree | null, prefix: string): [string, string][] {
  if (!node) return [];
  if (node.kind === "use_list") return partsOf(node).flatMap((part) => importsOf(part, prefix));
  if (node.kind === "scoped_use_list") {
    return importsOf(fieldOf(node, "list"), `${prefix}${fieldOf(node, "path")?.text ?? ""}::`);
  }
  const origin = `${prefix}${node.text}`.replace(/::self$/, "");
  return [[/(\w{2,}|[^\W_])$/.exec(origin)?.[0] ?? origin, origin]];
}

/** A method of a type that the tests declare themselves cannot stand in for the product's. */
function namesDefinedBy(node: Tree, siblings: RustItem[]): string[] {
  if (node.kind !== "impl_item") return [fieldOf(node, "name")?.text ?? ""];
  const type = fieldOf(node, "type")?.text.split("<", 1)[0];
  if (siblings.some((item) => fieldOf(item.node, "name")?.text === type)) return [];
  return descendantsOf(node).flatMap((part) => (part.kind === "function_item" ? nameOf(part) : []));
}

function regionOf(item: RustItem, scope: string, siblings: RustItem[], text: string): Region {
  const { node } = item;
  const { start, startLine: line } = attributesOf(item)[0] ?? node;
  const key = `${scope}${nameOf(node) || node.text.slice(0, 40)}`;
  const region = { key, start, end: node.end, line, code: text.slice(start, node.end), place: scope };
  const body = node.kind === "mod_item" && fieldOf(node, "body");
  const steers = node.kind === "inner_attribute_item" || has(item, /^#\[(macro_use|ctor)/);
  if (body) {
    const items = itemsIn(body);
    const members = items.map((member) => regionOf(member, `${key}::`, items, text));
    const group = { members, end: body.end - 1 };
    return { ...region, code: `${text.slice(start, body.start)}{}`, group, defines: [], steers };
  }
  if (node.kind === "use_declaration") {
    const conditions = attributesOf(item).map(({ text: attribute }) => attribute.replace(/\s/g, ""));
    const imports = new Map(importsOf(fieldOf(node, "argument"), conditions.join("")));
    return { ...region, imports, defines: [...imports.keys()] };
  }
  return { ...region, defines: has(item, TEST_ATTRIBUTE) ? [] : namesDefinedBy(node, siblings), steers };
}

/** The code blocks that rustdoc runs, among comments that document one thing. */
function doctestsIn(comments: Tree[], owner: string, place: string): Region[] {
  const lines = comments
    .filter(({ text }) => DOC_LINE.test(text))
    .map(({ text, start, startLine: line }) => {
      return { content: text.replace(DOC_LINE, ""), start, end: start + text.trimEnd().length, line };
    });
  return rustdocBlocks(lines, owner).map((region) => ({ ...region, place }));
}

function collect(list: Tree, scope: string, text: string, found: Regions): void {
  const items = itemsIn(list);
  const inner = list.children.filter((child) => child.kind === "comment" && child.text.startsWith("//!"));
  found.places.set(scope, { at: list.parent ? list.end - 1 : text.length, indent: "" });
  found.places.set(`${scope}!`, { at: list.parent ? list.start + 1 : 0, indent: "" });
  found.regions.push(...doctestsIn(inner, scope || "the module", `${scope}!`));
  for (const item of items) {
    const { node, lead } = item;
    if (has(item, TEST_ONLY) || has(item, TEST_ATTRIBUTE)) {
      found.regions.push(regionOf(item, scope, items, text));
      continue;
    }
    const owner = `${scope}${nameOf(node)}`;
    found.places.set(`${owner}/`, { at: (attributesOf(item)[0] ?? node).start, indent: "" });
    const outer = lead.filter((comment) => comment.text.startsWith("///"));
    found.regions.push(...doctestsIn(outer, owner, `${owner}/`));
    const body = fieldOf(node, "body");
    if (body && /(declaration|variant)_list$/.test(body.kind)) collect(body, `${owner}::`, text, found);
  }
}

/** `#[cfg(test)]` items, `#[test]` functions and doctests. */
export function rustRegions(root: Tree, text: string): Regions {
  const found: Regions = { regions: [], places: new Map() };
  collect(root, "", text, found);
  // A comparison that only tests have decides what their assertions mean.
  return {
    ...found,
    regions: found.regions.map((region) => ({ ...region, isApart: !region.key.includes("PartialEq") })),
  };
}
