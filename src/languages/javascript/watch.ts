import { descendantsOf, fieldOf, type Tree } from "../../syntax/tree.ts";
import { add, around, type Coverage, NONE, type Rewrites, type WatchedCode } from "../rewrites.ts";
import { forms } from "./forms.ts";
import { PRIVATE_PREFIX, RUNTIME_PROPERTY } from "./runtime-names.ts";
import { LOOPS, switches, withoutTypeChecks } from "./switches.ts";

const SCRIPT_RUNTIME = ` globalThis.process.${RUNTIME_PROPERTY}()`;

/** The signature stays, for hoisting and for callers' types. The body moves into a function that can be called again. */
function watchFunction(rewrites: Rewrites, node: Tree, site: string): void {
  const holds = (kind: string): boolean => descendantsOf(node).some((part) => part.kind === kind);
  const name = JSON.stringify(site);
  if (node.kind === "arrow_function") {
    if (!holds("this")) add(rewrites, node, (text) => `${SCRIPT_RUNTIME}.wrap(${name}, ${text})`);
    return;
  }
  const parameters = fieldOf(node, "parameters");
  const body = fieldOf(node, "body");
  const isConstructor = fieldOf(node, "name")?.text === "constructor";
  const isGenerator = node.children.some(({ kind }) => kind === "*");
  if (!parameters || !body || isConstructor || isGenerator || holds("super") || body.text.includes("new.target")) {
    return;
  }
  if (descendantsOf(parameters).some(({ kind }) => kind === "decorator")) return;
  const inner = `${node.children.some(({ kind }) => kind === "async") ? "async " : ""}function ${parameters.text}`;
  const self = holds("this") ? "this" : "undefined";
  add(rewrites, body, (text) => `{ return${SCRIPT_RUNTIME}.call(${name}, ${self}, arguments, ${inner} ${text}); }`);
}

/** `const total = withOverrides(plainTotal)`, where the other tree has a function of that name. */
function watchValue(rewrites: Rewrites, declarator: Tree, sites: WatchedCode["sites"]): void {
  const site = sites.get(fieldOf(declarator, "name")?.text ?? "");
  const value = fieldOf(declarator, "value");
  const isTopLevel = /^(program|export_statement)$/.test(declarator.parent?.parent?.kind ?? "");
  if (!site || !isTopLevel || value?.kind !== "call_expression") return;
  add(rewrites, value, (text) => `${SCRIPT_RUNTIME}.wrap(${JSON.stringify(site)}, ${text})`);
}

function exposePrivate(rewrites: Rewrites, node: Tree): void {
  const name = PRIVATE_PREFIX + node.text.slice(1);
  add(rewrites, node, () => (node.parent?.kind === "binary_expression" ? JSON.stringify(name) : name));
}

export function watch(root: Tree, { sites, starts, guards }: WatchedCode): Rewrites {
  const rewrites: Rewrites = new Map();
  for (const node of descendantsOf(root)) {
    const site = node.named && forms.functions.includes(node.kind) && sites.get(starts.get(node.start) ?? "");
    const loopBody = sites.size > 0 && LOOPS.test(node.kind) && fieldOf(node, "body");
    if (site) watchFunction(rewrites, node, site);
    if (loopBody) add(rewrites, loopBody, (text) => `{${SCRIPT_RUNTIME}.step(); ${text}\n}`);
    if (node.kind === "variable_declarator") watchValue(rewrites, node, sites);
    if (node.kind === "private_property_identifier") exposePrivate(rewrites, node);
  }
  for (const [node, id] of guards) add(rewrites, node, (text) => `${SCRIPT_RUNTIME}.guard(${id}, ${text})`);
  withoutTypeChecks(rewrites, root);
  return rewrites;
}

export const coverage: Coverage = {
  recorder: (name, file, log) => `
function ${name}(statement) {
  var seen = ${name}.seen || (${name}.seen = {});
  var test = globalThis.__fairgreenTest === undefined ? ${NONE} : globalThis.__fairgreenTest;
  if (seen[statement] === test) return;
  seen[statement] = test;
  try {
    globalThis.process.getBuiltinModule("fs").appendFileSync(${log}, "${file} " + statement + " " + test + "\\n");
  } catch (unavailable) {}
}
${name}(${NONE});
`,
  place: (recorder, text) => ({
    first: { at: /^\uFEFF?(#!.*\r?\n)?/.exec(text)?.[0].length ?? 0, text: "// @ts-nocheck\n" },
    last: recorder,
  }),
  beforeExpression: (node, code) => around(node, `(${code}, `, ")"),
  beforeStatement: (_, code) => `${code};`,
  testMark: (id, file) =>
    `void (${/\.[cm]?jsx?$/.test(file) ? "globalThis" : "(globalThis as any)"}.__fairgreenTest = ${id})`,
  switches,
};
