// Rewrites one file, so that its calls, conditions and loops go through the runtime.
import { familyOf } from "../../../syntax/languages.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../../syntax/tree.ts";
import { isFunction } from "../../syntax/code/forms.ts";
import { PRIVATE_PREFIX, RUNTIME_PROPERTY } from "./protocol.ts";

export interface Watched {
  /** From a function's qualified name to the name that it has in both trees' logs. */
  sites: Map<string, string>;
  /** The qualified names, by where each function starts. */
  starts: Map<number, string>;
  guards: Map<Tree, number>;
}

type Rewrites = Map<Tree, (text: string) => string>;

const SCRIPT_RUNTIME = ` globalThis.process.${RUNTIME_PROPERTY}()`;
const LOOPS = /^(while|do|for|for_in)_statement$/;

function add(rewrites: Rewrites, node: Tree, rewrite: (text: string) => string): void {
  const inner = rewrites.get(node);
  rewrites.set(node, inner ? (text) => rewrite(inner(text)) : rewrite);
}

function print(node: Tree, source: string, rewrites: Rewrites): string {
  let text = "";
  let at = node.start;
  for (const child of node.children) {
    text += source.slice(at, child.start) + print(child, source, rewrites);
    at = child.end;
  }
  text += source.slice(at, node.end);
  return rewrites.get(node)?.(text) ?? text;
}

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
function watchValue(rewrites: Rewrites, declarator: Tree, sites: Watched["sites"]): void {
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

function scriptRewrites(root: Tree, { sites, starts, guards }: Watched): Rewrites {
  const rewrites: Rewrites = new Map();
  for (const node of descendantsOf(root)) {
    const site = isFunction(node) && sites.get(starts.get(node.start) ?? "");
    const loopBody = sites.size > 0 && LOOPS.test(node.kind) && fieldOf(node, "body");
    if (site) watchFunction(rewrites, node, site);
    if (loopBody) add(rewrites, loopBody, (text) => `{${SCRIPT_RUNTIME}.step(); ${text}\n}`);
    if (node.kind === "variable_declarator") watchValue(rewrites, node, sites);
    if (node.kind === "private_property_identifier") exposePrivate(rewrites, node);
  }
  for (const [node, id] of guards) add(rewrites, node, (text) => `${SCRIPT_RUNTIME}.guard(${id}, ${text})`);
  // A build that checks types must not stop at the runtime's calls.
  add(rewrites, root, (text) => text.replace(/^(#!.*\n)?/, "$1// @ts-nocheck\n"));
  return rewrites;
}

function pythonRewrites(root: Tree, { sites, guards }: Watched, runtimeFolder: string): Rewrites {
  const rewrites: Rewrites = new Map();
  for (const [node, id] of guards) add(rewrites, node, (text) => `(_fairgreen_.guard(${id}, (${text})))`);
  const mustLead = (node: Tree): boolean => node.kind === "future_import_statement" || /^[rR]?["']/.test(node.text);
  const first = partsOf(root).find((node) => !mustLead(node));
  if (!first) return rewrites;
  const load = `__import__("sys").path.append(${JSON.stringify(runtimeFolder)})\nimport fairgreen_narrowness as _fairgreen_`;
  add(rewrites, first, (text) => `${load}\n${text}`);
  add(
    rewrites,
    root,
    (text) => `${text}\n_fairgreen_.watch(globals(), ${JSON.stringify(Object.fromEntries(sites))})\n`,
  );
  return rewrites;
}

export function rewrite(
  file: { path: string; text: string; root: Tree },
  watched: Watched,
  runtimeFolder: string,
): string {
  const { path, text, root } = file;
  const isPython = familyOf(path) === "python";
  return print(root, text, isPython ? pythonRewrites(root, watched, runtimeFolder) : scriptRewrites(root, watched));
}
