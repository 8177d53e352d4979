import path from "node:path";
import { parentsOf } from "../../base/globs.ts";
import type { Tree } from "../../syntax/tree.ts";
import type { Forms, ImportLink, Interpreted, Language } from "../language.ts";
import { compact } from "../tests.ts";
import { doctestRegions } from "./regions.ts";
import { pythonStyle } from "./style.ts";
import { tests } from "./tests.ts";
import { coverage, watch } from "./watch.ts";

const functions = ["function_definition", "lambda"];

function nameOf(node: Tree): string | null {
  const { kind, parent, text } = node;
  if (kind !== "identifier") return null;
  const first = parent?.children[0];
  if (parent?.kind === "keyword_argument" && first === node) return null;
  if (parent?.kind !== "attribute" || first === node) return text;
  return first?.text === "self" || first?.text === "cls" ? `self.${text}` : null;
}

const forms: Forms = {
  functions,
  deferred: functions,
  containers: ["class_definition"],
  namers: { assignment: "left" },
  wrappers: ["parenthesized_expression", "await", "case_pattern"],
  blocks: ["block"],
  texts: ["string"],
  comments: ["comment"],
  caseLists: ["list", "tuple", "set", "dictionary", "expression_list"],
  jumps: ["return_statement", "break_statement", "continue_statement", "yield"],
  choices: ["if_statement", "elif_clause", "conditional_expression", "case_clause"],
  handlers: ["except_clause"],
  binders: {
    assignment: "left",
    named_expression: "name",
    function_definition: "name",
    class_definition: "name",
    for_statement: "left",
    for_in_clause: "left",
    as_pattern: "alias",
    aliased_import: "alias",
    import_from_statement: "name",
  },
  writes: { assignment: "left", augmented_assignment: "left" },
  loops: { for_statement: "right" },
  hasBlockScope: false,
  calleeOf: (node) => (node.kind === "call" ? compact(node.children[0] ?? null) : null),
  nameOf,
};

/** A Python file of this name, in a folder on the import path, replaces what pytest or the tests import. */
const PYTHON_MODULES = new Set(
  `pytest _pytest pluggy iniconfig py hypothesis mock unittest doctest json math cmath decimal fractions statistics
   random datetime pathlib filecmp difflib csv pickle hashlib base64 copy tempfile subprocess`.split(/\s+/),
);

function shadows(file: string, exists: (file: string) => boolean): string | null {
  const stem = /^(.*?)(\/__init__\.py|\.pyc|(\.[\w-]+)?\.(so|pyd))$/.exec(file)?.[1];
  if (stem && exists(`${stem}.py`)) return `${stem}.py`;
  const { dir, base } = path.posix.parse(/^(.*?)(\/__init__)?\.py$/.exec(file)?.[1] ?? "");
  return PYTHON_MODULES.has(base) && !exists(path.posix.join(dir, "__init__.py")) ? `Python's ${base}` : null;
}

/** Python runs each package's __init__.py on the way to a module. */
function links(texts: ReadonlyMap<string, string>): ImportLink[] {
  const initsOf = (file: string): string[] =>
    parentsOf(file)
      .map((folder) => `${folder}/__init__.py`)
      .filter((init) => texts.has(init));
  return [...texts.keys()].filter((file) => file.endsWith(".py")).map((file) => [file, initsOf(file)]);
}

function pathOf(from: string, module: string): string {
  const name = module.replace(/^\.+/, "");
  const dots = module.length - name.length;
  return path.posix.join(dots > 0 ? from + "/..".repeat(dots) : "", name.replaceAll(".", "/"));
}

const interpreted: Interpreted = {
  forms: {
    lists: ["list", "tuple", "set", "expression_list", "list_pattern", "tuple_pattern"],
    tables: ["dictionary"],
    classes: ["class_definition"],
    operations: ["binary_operator", "boolean_operator", "comparison_operator"],
    branches: ["if_statement", "elif_clause", "conditional_expression"],
    callees: { call: "function" },
    assignments: {
      assignment: ["left", "right"],
      augmented_assignment: ["left", "right"],
      named_expression: ["name", "value"],
      pair: ["key", "value"],
    },
  },
  modules: { pathOf, endings: /^\.py$/ },
  words: { nothing: "None", not: "not ", and: "and", or: "or", equals: "==", otherwise: "\nelse:\n$", endOfText: "Z" },
  builtIns: [
    "min max",
    "floor ceil",
    "any all",
    "append extend",
    "keys values",
    "find rfind",
    "split rsplit",
    "startswith endswith",
    "lower upper swapcase",
    "islower isupper",
    "isdigit isalpha isalnum",
    "sorted reversed",
    "strip lstrip rstrip",
    "ljust rjust",
    "int float",
  ],
  relatives: [
    "abs all any bool chr enumerate float int len list max min ord range reversed round set sorted str sum tuple",
    "floor ceil trunc sqrt",
    "map filter zip",
    "sort reverse clear pop",
    "append extend remove add discard pop",
    "index rindex count find rfind startswith endswith",
    "lower upper swapcase title capitalize strip split",
    "islower isupper isdigit isalpha isalnum isspace",
    "keys values items",
    "== in",
    "// + - * / %",
    "//= += -= *= /= %= =",
  ],
  omissions: {
    ofValue: [
      ..."abs int float round str len sum min max any set list tuple sorted range enumerate ord"
        .split(" ")
        .map((name) => `${name}($)`),
      ..."lower upper swapcase strip split".split(" ").map((name) => `$.${name}()`),
      ...[
        '$.split(" ")',
        '"".join($)',
        "not $",
        "-$",
        "$ + 1",
        "$ - 1",
        "$ * 2",
        "$ / 2",
        "$ // 2",
        "$ ** 2",
        "$ ** 3",
        "$[::-1]",
        "$[1:]",
        "$[:-1]",
        "$[0]",
        "$[-1]",
      ],
    ],
    ofSize: ["len($)", "len($) - 1"],
    ofOperand: [
      "$ + #",
      "$ - #",
      "$ * #",
      "$ / #",
      "$ // #",
      "$ % #",
      "# + $",
      "# - $",
      "# % $",
      "$[#]",
      "$[#:]",
      "$[:#]",
      "max($, #)",
      "min($, #)",
    ],
    ofQuestion: [
      "$",
      "not $",
      "$ > 0",
      "$ < 0",
      "$ >= 0",
      "$ > 1",
      "$ == 1",
      "$ % 2 == 0",
      "$ % 2 != 0",
      "$.isalpha()",
      "$.isdigit()",
    ],
    ofArguments: { sort: ["reverse=True", "key=len"], sorted: ["reverse=True", "key=len"], split: ['" "'] },
  },
  empties: ["None", "False", "0", "-1", '""', "[]", "{}"],
  swaps: {
    comparison: { is: ["is not"], "is not": ["is"], in: ["not in"], "not in": ["in"] },
    arithmetic: { "/": ["*", "//"], "//": ["/", "%"], "%": ["//"] },
    "and-or": { and: ["or"], or: ["and"] },
  },
  coverage,
  watch,
};

export const python: Language = {
  grammars: { ".py": "python" },
  parser: "@ast-grep/lang-python",
  forms,
  style: pythonStyle,
  tests,
  reaches: "dotted-names",
  imports: { manifest: null, isAll: false, links },
  shadows,
  regions: doctestRegions,
  compiled: null,
  interpreted,
};
