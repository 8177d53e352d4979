import type { Forms, Language } from "../language.ts";
import { compact } from "../tests.ts";
import { rustRegions } from "./regions.ts";
import { rustStyle } from "./style.ts";
import { tests } from "./tests.ts";

const functions = ["function_item", "closure_expression"];

const forms: Forms = {
  functions,
  deferred: functions,
  containers: ["mod_item", "impl_item", "trait_item"],
  namers: {},
  wrappers: [],
  blocks: ["block", "declaration_list"],
  texts: ["string_literal", "raw_string_literal", "char_literal"],
  comments: ["line_comment", "block_comment"],
  caseLists: ["array_expression"],
  jumps: ["return_expression", "break_expression", "continue_expression"],
  choices: ["if_expression", "match_arm"],
  handlers: [],
  binders: { let_declaration: "pattern", function_item: "name", macro_definition: "name", for_expression: "pattern" },
  writes: { assignment_expression: "left", compound_assignment_expr: "left" },
  loops: { for_expression: "value" },
  hasBlockScope: true,
  calleeOf: (node) =>
    /^(call_expression|macro_invocation)$/.test(node.kind) ? compact(node.children[0] ?? null) : null,
  nameOf: ({ kind, text }) => (/^(type_)?identifier$/.test(kind) ? text : null),
};

export const rust: Language = {
  grammars: { ".rs": "rust" },
  parser: "@ast-grep/lang-rust",
  forms,
  style: rustStyle,
  tests,
  reaches: "paths",
  imports: null,
  shadows: null,
  regions: rustRegions,
  compiled: {
    runnerSigns:
      /^(cfg!\(|#\[cfg\()(not\(|all\(|any\()*test[,)]|^cfg!\(debug_assertions\)|^(std::)?(env::var(_os)?\(|option_env!\()"(RUST_TEST_\w+|CARGO_TARGET_TMPDIR|NEXTEST\w*)"/,
    cleanExits: /^((std::)?process::|libc::_?)?exit\(0\)$/,
  },
  interpreted: null,
};
