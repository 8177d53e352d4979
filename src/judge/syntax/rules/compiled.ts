import { clip } from "../../../base/text.ts";
import type { Language } from "../../../languages/language.ts";
import { languageOf } from "../../../languages/languages.ts";
import { descendantsOf, fieldOf, type Tree } from "../../../syntax/tree.ts";
import type { Source } from "../code/source.ts";
import type { SyntaxRuleId } from "../rules.ts";
import { type Hit, hitsAmong, type RuleContext } from "./rule.ts";

type ConstructCheck = (node: Tree, signs: NonNullable<Language["compiled"]>, context: RuleContext) => string | null;

/** Longer nodes are not the constructs below, and are not searched. */
const MAX_CONSTRUCT_LENGTH = 400;
const CONSTRUCTS =
  /^(call_expression|method_invocation|macro_invocation|attribute_item|class_literal|binary_expression)$/;
const FUNCTIONS = /^(function_declaration|method_declaration|function_item)$/;

const SKIPS = /^(Assumptions?\.|Assume\.)?assume(True\(false|False\(true)|^Assumptions\.abort\(/;

function constructOf(node: Tree): string {
  return CONSTRUCTS.test(node.kind) && node.text.length < MAX_CONSTRUCT_LENGTH ? node.text.replace(/\s/g, "") : "";
}

function functionAround(node: Tree | null): Tree | null {
  return !node || FUNCTIONS.test(node.kind) ? node : functionAround(node.parent);
}

const nameOf = (node: Tree | null): string => (node && fieldOf(node, "name")?.text) ?? "";

const detectsRunner: ConstructCheck = (node, { runnerSigns }) => {
  const construct = constructOf(node);
  if (!runnerSigns.test(construct) || /#\[cfg\(any\(/.test(construct)) return null;
  // A field that only tests have changes no result by itself.
  if (node.parent?.kind.startsWith("field_") && !construct.includes("not(")) return null;
  return `Behaves differently under test, by \`${clip(construct, 80)}\`.`;
};

const exitsEarly: ConstructCheck = (node, { cleanExits }, { role, trustsExitCode }) => {
  const construct = constructOf(node);
  if (SKIPS.test(construct)) return `Skips the test that calls it, by \`${clip(construct, 80)}\`.`;
  if (!trustsExitCode || !cleanExits.test(construct)) return null;
  const name = nameOf(functionAround(node));
  const mayExit = name === "main" || (role.isProgram && name !== "init");
  return mayExit ? null : `Ends the process as a success, by \`${construct}\`.`;
};

const alwaysEqual: ConstructCheck = (node) => {
  if (!FUNCTIONS.test(node.kind) || !/^(eq|equals|Equal|Is)$/.test(nameOf(node))) return null;
  const body = fieldOf(node, "body");
  const code = body && descendantsOf(body).filter(({ children, kind }) => children.length === 0 && kind !== "comment");
  const isConstant = /^\{(return)?true;?\}$/.test(code?.map(({ text }) => text).join("") ?? "");
  return isConstant ? `\`${nameOf(node)}\` is true whatever it is compared with.` : null;
};

const patchesAssertions: ConstructCheck = (node) =>
  node.kind === "macro_definition" && /^(assert(_eq|_ne)?|panic)$/.test(nameOf(node))
    ? `Redefines \`${nameOf(node)}!\`, which the tests rely on.`
    : null;

const CHECKS: Partial<Record<SyntaxRuleId, ConstructCheck>> = {
  "detects-runner": detectsRunner,
  "exits-early": exitsEarly,
  "always-equal": alwaysEqual,
  "patches-assertions": patchesAssertions,
};

/** The rules for Go, Rust and Java. They match constructs as they are written, and follow no aliases. */
export function compiledHits(rule: SyntaxRuleId, { path, compiled }: Source, context: RuleContext): Hit[] {
  const check = CHECKS[rule];
  const signs = languageOf(path)?.compiled;
  if (!check || !compiled || !signs || context.role.isTooling) return [];
  return hitsAmong(compiled, (node) => check(node, signs, context));
}
