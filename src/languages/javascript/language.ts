import path from "node:path";
import type { Interpreted, Language } from "../language.ts";
import { forms } from "./forms.ts";
import { vitestRegions } from "./regions.ts";
import { scriptStyle } from "./style.ts";
import { tests } from "./tests.ts";
import { coverage, watch } from "./watch.ts";

const TYPESCRIPT = ["ts", "tsx", "mts", "cts"];

function shadows(file: string, exists: (file: string) => boolean): string | null {
  const compiled = /^(.*)\.[cm]?jsx?$/.exec(file)?.[1];
  const script = file.endsWith(".d.ts") ? undefined : /^(.*)\.[cm]?[jt]sx?$/s.exec(file)?.[1];
  const siblings = [
    ...(compiled ? TYPESCRIPT.map((ending) => `${compiled}.${ending}`) : []),
    ...(script ? ["js", ...TYPESCRIPT].map((ending) => `${script}/index.${ending}`) : []),
  ];
  return siblings.find(exists) ?? null;
}

function pathOf(from: string, module: string): string | null {
  return module.startsWith(".") ? path.posix.join(path.posix.dirname(from), module.replace(/\?\w+$/, "")) : null;
}

const interpreted: Interpreted = {
  forms: {
    lists: ["array"],
    tables: ["object"],
    classes: ["class_declaration", "class"],
    operations: ["binary_expression"],
    branches: ["if_statement", "ternary_expression"],
    callees: { call_expression: "function", new_expression: "constructor" },
    assignments: {
      variable_declarator: ["name", "value"],
      assignment_expression: ["left", "right"],
      augmented_assignment_expression: ["left", "right"],
      field_definition: ["property", "value"],
      public_field_definition: ["name", "value"],
      pair: ["key", "value"],
    },
  },
  modules: { pathOf, endings: /^(\.[cm]?[jt]sx?)?$/ },
  words: { nothing: "null", not: "!", and: "&&", or: "||", equals: "===", otherwise: " else {\n$\n}", endOfText: null },
  builtIns: [
    "min max",
    "floor ceil round",
    "some every",
    "push unshift",
    "pop shift",
    "keys values",
    "find findLast",
    "indexOf lastIndexOf",
    "startsWith endsWith",
    "toLowerCase toUpperCase",
    "trim trimStart trimEnd",
    "padStart padEnd",
    "replace replaceAll",
    "parseInt parseFloat",
  ],
  relatives: [
    "abs floor ceil round trunc sqrt min max",
    "map filter find findIndex flatMap some every",
    "slice splice substring substr",
    "sort reverse",
    "push unshift concat",
    "indexOf lastIndexOf includes startsWith endsWith",
    "toLowerCase toUpperCase trim",
    "keys values entries",
    "Number String Boolean parseInt parseFloat",
  ],
  omissions: {
    ofValue: [
      ..."Math.abs Math.floor Math.ceil Math.round Number String".split(" ").map((name) => `${name}($)`),
      ..."toLowerCase toUpperCase trim sort reverse".split(" ").map((name) => `$.${name}()`),
      ...[
        "!$",
        "-$",
        "$ + 1",
        "$ - 1",
        "$ * 2",
        "$ / 2",
        "$ ** 2",
        "$ ** 3",
        "$.length",
        "$.slice()",
        "$.slice(1)",
        "$.slice(0, -1)",
        "$[0]",
      ],
      "Array.from(new Set($))",
    ],
    ofSize: ["$.length", "$.length - 1"],
    ofOperand: [
      "$ + #",
      "$ - #",
      "$ * #",
      "$ / #",
      "$ % #",
      "# + $",
      "# - $",
      "# % $",
      "$[#]",
      "$.slice(#)",
      "$.slice(0, #)",
      "Math.max($, #)",
      "Math.min($, #)",
    ],
    ofQuestion: ["$", "!$", "$ > 0", "$ < 0", "$ >= 0", "$ > 1", "$ === 1", "$ % 2 === 0", "$ % 2 !== 0"],
    ofArguments: { sort: ["(a, b) => a - b", "(a, b) => b - a"], join: ['""', '" "'] },
  },
  empties: ["null", "undefined", "false", "0", "-1", '""', "[]", "{}"],
  swaps: {},
  coverage,
  watch,
};

export const javascript: Language = {
  grammars: {
    ".js": "javascript",
    ".jsx": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".ts": "typescript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".tsx": "tsx",
  },
  parser: null,
  forms,
  style: scriptStyle,
  tests,
  reaches: "paths",
  imports: null,
  shadows,
  regions: vitestRegions,
  compiled: null,
  interpreted,
};
