import type { Tree } from "../../syntax/tree.ts";
import type { Forms } from "../language.ts";
import { compact } from "../tests.ts";

const functions = [
  "function_declaration",
  "generator_function_declaration",
  "function_expression",
  "generator_function",
  "arrow_function",
  "method_definition",
];

export const NAMES = new Set(["identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"]);

export function calleeOf(node: Tree): string | null {
  return node.kind === "call_expression" ? compact(node.children[0] ?? null) : null;
}

export const forms: Forms = {
  functions,
  deferred: [...functions, "class_declaration"],
  containers: ["class_declaration", "abstract_class_declaration", "class", "object", "internal_module"],
  namers: {
    variable_declarator: "name",
    assignment_expression: "left",
    pair: "key",
    field_definition: "property",
    public_field_definition: "name",
  },
  wrappers: [
    "parenthesized_expression",
    "as_expression",
    "satisfies_expression",
    "non_null_expression",
    "await_expression",
    "computed_property_name",
  ],
  blocks: ["statement_block"],
  texts: ["string", "string_fragment", "regex"],
  comments: ["comment"],
  caseLists: ["array", "object", "export_clause", "variable_declaration"],
  jumps: ["return_statement", "break_statement", "continue_statement"],
  choices: ["if_statement", "ternary_expression", "switch_case"],
  handlers: ["catch_clause"],
  binders: {
    variable_declarator: "name",
    function_declaration: "name",
    generator_function_declaration: "name",
    class_declaration: "name",
    for_in_statement: "left",
    catch_clause: "parameter",
  },
  writes: {
    assignment_expression: "left",
    augmented_assignment_expression: "left",
    update_expression: "argument",
  },
  loops: { for_in_statement: "right" },
  hasBlockScope: true,
  calleeOf,
  nameOf: (node) => (NAMES.has(node.kind) ? node.text : null),
};
