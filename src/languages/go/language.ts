import path from "node:path";
import type { Forms, ImportLink, Language } from "../language.ts";
import { compact } from "../tests.ts";
import { goStyle } from "./style.ts";
import { tests } from "./tests.ts";

const functions = ["function_declaration", "method_declaration", "func_literal"];

const forms: Forms = {
  functions,
  deferred: functions,
  containers: [],
  namers: {},
  wrappers: [],
  blocks: ["block"],
  texts: ["interpreted_string_literal", "raw_string_literal", "rune_literal"],
  comments: ["comment"],
  caseLists: ["literal_value"],
  jumps: ["return_statement", "break_statement", "continue_statement", "goto_statement"],
  choices: ["if_statement", "expression_case"],
  handlers: [],
  binders: { short_var_declaration: "left", var_spec: "name", const_spec: "name", range_clause: "left" },
  writes: { assignment_statement: "left" },
  loops: { range_clause: "right" },
  hasBlockScope: true,
  calleeOf: (node) => (node.kind === "call_expression" ? compact(node.children[0] ?? null) : null),
  nameOf: ({ kind, text }) => (/^(type_)?identifier$/.test(kind) && text !== "_" ? text : null),
};

const GO_MODULE = /^module\s+"?([^\s"]+)/m;
const GO_IMPORT = /"([\w.~/-]{1,300})"/g;

/** Go compiles a folder as one package, which stands in the graph as the folder's path. */
function links(texts: ReadonlyMap<string, string>): ImportLink[] {
  const { basename, dirname, join } = path.posix;
  const modules = [...texts].flatMap(([file, text]) => {
    const name = basename(file) === "go.mod" && GO_MODULE.exec(text)?.[1];
    return name ? [{ name, folder: dirname(file) }] : [];
  });
  return [...texts].flatMap(([file, text]): ImportLink[] => {
    if (!file.endsWith(".go")) return [];
    const imported = [...text.matchAll(GO_IMPORT)].flatMap(([, literal = ""]) =>
      modules
        .filter(({ name }) => `${literal}/`.startsWith(`${name}/`))
        .map(({ name, folder }) => join(folder, literal.slice(name.length + 1))),
    );
    return [
      [file, [dirname(file), ...imported]],
      [dirname(file), file.endsWith("_test.go") ? [] : [file]],
    ];
  });
}

export const go: Language = {
  grammars: { ".go": "go" },
  parser: "@ast-grep/lang-go",
  forms,
  style: goStyle,
  tests,
  reaches: "own-folder",
  imports: { manifest: "go.mod", isAll: true, links },
  shadows: null,
  regions: null,
  compiled: {
    runnerSigns:
      /^testing\.Testing\(\)|^flag\.(CommandLine\.)?Lookup\("test\.|^(strings\.\w+\(|filepath\.Ext\().*"(-test\.[\w.]*|\.test(\.exe)?|_test\.go|testing\.tRunner)"/,
    cleanExits: /^(os|syscall)\.Exit\(0\)$/,
  },
  interpreted: null,
};
