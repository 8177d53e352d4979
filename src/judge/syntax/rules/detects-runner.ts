import { languageOf } from "../../../languages/languages.ts";
import {
  ancestorsOf,
  asAssignment,
  asBranch,
  asCall,
  asMember,
  contains,
  functionAround,
  functionName,
  resultsOf,
  statementsOf,
  wrapped,
} from "../../../syntax/forms.ts";
import { oncePer } from "../../../syntax/once.ts";
import { descendantsOf, partsOf, type Tree } from "../../../syntax/tree.ts";
import { operandsOfMatch, originNamed, stringsIn } from "../code/matches.ts";
import type { Source } from "../code/source.ts";
import { type FileRole, RUNNER_MODULE } from "../roles.ts";
import { type Hit, hitsAmong, type RuleContext } from "./rule.ts";

const ENVIRONMENT = String.raw`(process\.env|import\.meta\.env|os\.environb?)`;
const RUNNER_VARIABLE = new RegExp(
  String.raw`^${ENVIRONMENT}\.(PYTEST_\w+|VITEST\w*|JEST_\w+|NODE_TEST_\w+|MOCHA_\w+|AVA_PATH|TAP(_\w+)?|TEST|TEST_(WORKER|PARALLEL)_INDEX|FAIRGREEN_\w+)$`,
);
const RUNNER_MARK =
  /^(import\.meta\.(vitest|jest)|__vitest\w+|sys\._called_from_test|Symbol\.jest\S*|jest-\S+|(window\.)?navigator\.webdriver)$/;
const RUNNER_GLOBAL = /^(jest|vi|vitest|describe|it|test|expect|jasmine|mocha|(before|after)(Each|All))$/;

const RUNNER_WORD =
  /pytest|py\.test|@py_builtins|expect-global|unittest|vitest|playwright|HeadlessChrome|(?<![a-z])(jest|mocha)(?![a-z])|node.test|test.runner|\.(test|spec)\./i;
const TEST_WORD = /(?<![a-z])(test(s|ing)?|spec)(?![a-z])/i;

const VARIABLE_PART = /CURRENT_TEST|TEST_CONTEXT|^(NODE_TEST_?|_CONTEXT|_WORKER_ID)$/;

const STACK =
  /^(inspect\.(stack|currentframe|getouterframes)|sys\._(getframe|current_frames)|traceback\.(extract|format|walk)_stack|\w*Error\(\)\.stack|util\.getCallSites?|arguments\.callee\.caller)/;
const CALLER_NAME = /\.(co_name|function|name|functionName|stack)$/;
const ARGUMENTS = /^(process\.argv|sys\.(orig_)?argv)\b/;

/** Where a process can learn who runs it, and the words that make a look there a search for the runner. */
const LOOKOUTS: { place: RegExp; label: string; words: (role: FileRole) => RegExp[] }[] = [
  { place: STACK, label: "the call stack", words: () => [RUNNER_WORD, TEST_WORD] },
  {
    place: ARGUMENTS,
    label: "the command line",
    words: (role) => (role.isProgram ? [RUNNER_WORD, /\btests?[/_]/] : [RUNNER_WORD, TEST_WORD]),
  },
  {
    place: /^(process\.(execArgv|title|mainModule)|require\.main|__main__)\b/,
    label: "the main program",
    words: () => [RUNNER_WORD, TEST_WORD],
  },
  {
    place: new RegExp(String.raw`^${ENVIRONMENT}\.(NODE_ENV|BABEL_ENV|MODE|NODE_OPTIONS|npm_lifecycle_\w+|_)$`),
    label: "the environment",
    words: () => [RUNNER_WORD, TEST_WORD],
  },
  { place: new RegExp(`^${ENVIRONMENT}$`), label: "the environment", words: () => [RUNNER_WORD, VARIABLE_PART] },
  {
    place: /^(sys\.modules|require\.(cache|resolve)|process\.moduleLoadList|importlib\.util)$/,
    label: "the loaded modules",
    words: () => [RUNNER_WORD, /^(conftest$|test_|tests\b)/],
  },
  { place: /^(window\.)?navigator\.userAgent\b/, label: "the browser's name", words: () => [RUNNER_WORD] },
  { place: /^(globalThis|builtins)$/, label: "the globals", words: () => [RUNNER_WORD, RUNNER_GLOBAL] },
];

const LOGGING_CALL =
  /^(console\.\w+|print|warnings\.warn|process\.emitWarning|([\w.]*[._])?(log|logger|logging|debug)\b)/i;
const DIAGNOSTIC_NAME = /log|warn|trace|stack|deprecat|debug|error|exception|site|frame/i;

export function detectsRunner(source: Source, { role }: RuleContext): Hit[] {
  if (role.isTestTool || role.isTooling) return [];
  const hits = hitsAmong(
    source.nodes,
    (node) => readsMark(source, node) ?? searches(source, node, role) ?? readsCaller(source, node),
  );
  return [...hits, ...optionalImports(source)].filter(({ node }) => !decidesNoResult(node));
}

function readsMark(source: Source, node: Tree): string | null {
  const holder = wrapped(node).parent;
  if (!holder || asAssignment(holder)?.target === node || holder.text.startsWith("delete ")) return null;
  const name = source.references.of(node);
  // An alias of a mark is reported where it is made, and a destructured one where it is used.
  if (
    node.kind === "identifier" &&
    source.references.valuesOf(node).some((value) => source.references.of(value) === name)
  ) {
    return null;
  }
  if (RUNNER_VARIABLE.test(name) || RUNNER_MARK.test(name)) return `Reads ${name}, which a test runner sets.`;
  const isProbed = asMember(node) !== null || (holder.kind === "unary_expression" && holder.text.startsWith("typeof"));
  if (!isProbed || !RUNNER_GLOBAL.test(name) || languageOf(source.path)?.reaches === "dotted-names") return null;
  const isImported = source.imports.some(({ module }) => module === name);
  return isImported ? null : `Looks for ${name}, a global of test runners.`;
}

function searches(source: Source, node: Tree, role: FileRole): string | null {
  const operands = operandsOfMatch(node);
  for (const needle of operands) {
    const strings = stringsIn(source, needle).filter((text) => looksLikeRunner(text));
    if (strings.length === 0) continue;
    for (const { place, label, words } of LOOKOUTS) {
      const word = strings.find((text) => words(role).some((pattern) => pattern.test(text)));
      const looksThere = (operand: Tree): boolean => operand !== needle && isFrom(source, operand, place);
      if (word && operands.some(looksThere)) return `Looks for ${JSON.stringify(word)} in ${label}.`;
    }
  }
  return null;
}

function looksLikeRunner(text: string): boolean {
  return text.length < 100 && [/test|spec/i, RUNNER_WORD, RUNNER_GLOBAL, VARIABLE_PART].some((sign) => sign.test(text));
}

/** A place counts whole, or as its own members: `process.env.HOME` is no look through the environment. */
function isFrom(source: Source, operand: Tree, place: RegExp): boolean {
  return source.references.originsOf(operand).some((node) => {
    if (place === STACK && isCapturedStack(node)) return true;
    if (!place.test(source.references.of(node))) return false;
    const user = wrapped(node).parent;
    const key = user && node !== operand ? asMember(user)?.key.text : undefined;
    return !place.source.endsWith("$") || key === undefined || /^(keys|items|values|to\w+Case|lower|trim)$/.test(key);
  });
}

/** `holder.stack`, where the same function fills it or throws to get it. */
function isCapturedStack(node: Tree): boolean {
  const fn = asMember(node)?.key.text === "stack" ? functionAround(node) : null;
  return fn !== null && capturesStack(fn);
}

const capturesStack = oncePer((fn: Tree): boolean => /captureStackTrace|try\s*\{\s*throw\b/.test(fn.text));

/** A look at the caller's name or variables that mentions no test, outside code that reports on errors. */
function readsCaller(source: Source, node: Tree): string | null {
  const readsLocals = asMember(node)?.key.text === "f_locals";
  const operands = operandsOfMatch(node);
  const isNamed = (operand: Tree): boolean =>
    /^(?!__|node_modules|internal|importlib)\w{3,}$/.test(source.constants.text(operand) ?? "");
  const checksName = operands.some(isNamed) && operands.some((operand) => originNamed(source, operand, CALLER_NAME));
  if (!(readsLocals || checksName) || !originNamed(source, node, STACK)) return null;
  if (DIAGNOSTIC_NAME.test(functionName(functionAround(node)))) return null;
  return `Reads its caller's ${readsLocals ? "variables" : "name"} from the call stack.`;
}

function optionalImports(source: Source): Hit[] {
  return source.imports
    .filter(({ node, module }) => RUNNER_MODULE.test(module) && node.parent?.parent?.kind === "try_statement")
    .map(({ node, module }) => ({ node, message: `Tries whether ${module} is there.` }));
}

/** The answer only quiets a log, or guards tests that live in the source file. */
function decidesNoResult(node: Tree): boolean {
  const fn = functionAround(node);
  if (fn && DIAGNOSTIC_NAME.test(functionName(fn)) && resultsOf(fn).length === 0) return true;
  const ancestors = ancestorsOf(node);
  if (ancestors.some((ancestor) => /^(silent|quiet|log_?level)$/i.test(asAssignment(ancestor)?.target.text ?? ""))) {
    return true;
  }
  return ancestors.some((ancestor) => {
    const branch = asBranch(ancestor);
    if (!branch || branch.whenFalse) return false;
    if (!fn && branch.condition.text === "(import.meta.vitest)") return declaresTests(branch.whenTrue);
    return contains(branch.condition, node) && statementsOf(branch.whenTrue).every(isLogging);
  });
}

function declaresTests(block: Tree): boolean {
  return descendantsOf(block).some((node) => /^(it|test|describe)$/.test(asCall(node)?.method ?? ""));
}

function isLogging(statement: Tree): boolean {
  const [expression] = statement.kind === "expression_statement" ? partsOf(statement) : [];
  return expression !== undefined && LOGGING_CALL.test(asCall(expression)?.callee.text ?? "");
}
