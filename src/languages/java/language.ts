import type { Style } from "../../syntax/shape.ts";
import type { Tree } from "../../syntax/tree.ts";
import { isTrailingComma, literal, withSorted } from "../compiled-style.ts";
import type { Forms, Language } from "../language.ts";
import { compact } from "../tests.ts";
import { tests } from "./tests.ts";

const functions = ["method_declaration", "constructor_declaration", "lambda_expression"];

function calleeOf(node: Tree): string | null {
  if (node.kind === "annotation") return `@${node.children[1]?.text}`;
  if (node.kind !== "method_invocation") return null;
  return node.children.slice(0, -1).map(compact).join("");
}

function nameOf(node: Tree): string | null {
  const { kind, parent, text } = node;
  const isMember = /^(method_invocation|field_access)$/.test(parent?.kind ?? "") && parent?.children[0] !== node;
  return /^(type_)?identifier$/.test(kind) && !isMember ? text : null;
}

const forms: Forms = {
  functions,
  deferred: functions,
  containers: ["class_declaration", "interface_declaration", "enum_declaration", "record_declaration"],
  namers: {},
  wrappers: [],
  blocks: ["block", "class_body"],
  texts: ["string_literal", "character_literal"],
  comments: ["line_comment", "block_comment"],
  caseLists: ["array_initializer", "element_value_array_initializer", "argument_list"],
  jumps: ["return_statement", "break_statement", "continue_statement"],
  choices: ["if_statement", "ternary_expression", "switch_block_statement_group", "switch_rule"],
  handlers: ["catch_clause"],
  binders: { variable_declarator: "name", enhanced_for_statement: "name" },
  writes: { assignment_expression: "left" },
  loops: { enhanced_for_statement: "value" },
  hasBlockScope: true,
  calleeOf,
  nameOf,
};

const JAVA_FRAMEWORK = /(^|\/)src\/\w+\/java\/org\/(junit|opentest4j|hamcrest|assertj|testng)\//;

function shadows(file: string, exists: (file: string) => boolean): string | null {
  if (JAVA_FRAMEWORK.test(file)) return "a class of the test framework";
  const isTest = /(^|\/)src\/test\/java\/.*\.java$/.test(file);
  const main = file.replace("src/test/java/", "src/main/java/");
  return isTest && exists(main) ? main : null;
}

const javaStyle: Style = {
  // The compiler decodes these before it looks for the end of a comment.
  isInvalid: (node) => node.kind === "comment" && /\\u+00(0[ad]|2[af])/i.test(node.text),
  spell: (node, shape) =>
    node.kind === "program" ? withSorted(node, shape, ({ kind }) => kind === "import_declaration") : literal(node),
  isOptional: isTrailingComma,
  steers: () => false,
};

export const java: Language = {
  grammars: { ".java": "java" },
  parser: "@ast-grep/lang-java",
  forms,
  style: javaStyle,
  tests,
  reaches: "own-folder",
  imports: null,
  shadows,
  regions: null,
  compiled: {
    runnerSigns:
      /\.(forName|loadClass|startsWith|contains|equals|getProperty|getResource)\("(org[./](junit|testng|apache\.maven\.surefire)|junit\b|surefire)|(getClassName|getMethodName)\(\)\.\w+\("[Tt]ests?"/,
    cleanExits: /^(System\.exit|Runtime\.getRuntime\(\)\.(exit|halt))\(0\)$/,
  },
  interpreted: null,
};
