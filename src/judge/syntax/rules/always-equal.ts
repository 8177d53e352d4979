import {
  asAssignment,
  asCall,
  asMember,
  callTaking,
  functionAround,
  isFunction,
  resultsOf,
  TABLES,
  unwrap,
  wrapped,
} from "../../../syntax/forms.ts";
import { oncePer } from "../../../syntax/once.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../../syntax/tree.ts";
import type { Source } from "../code/source.ts";
import { writesBy } from "../code/writes.ts";
import { ComparingMethod } from "./blind-comparison.ts";
import { type Hit, hitsAmong, type RuleContext } from "./rule.ts";

const WILDCARD =
  /^(unittest\.mock\.(ANY|_ANY)|dirty_equals\.\w+|pytest\.approx\(\)|sinon\.match\.any)$|(^|\.)(expect(-global)?|jasmine)\.(anything|any|\w+Containing|stringMatching|closeTo)\(\)$/;
/** One blind path is enough in equality itself. The others have honest ones, such as a wildcard that holds all. */
const COMPARISONS = new Map([
  ["__eq__", { passing: true, everyPath: false }],
  ["__ne__", { passing: false, everyPath: false }],
  ["__contains__", { passing: true, everyPath: true }],
  ["__instancecheck__", { passing: true, everyPath: true }],
  ["Symbol.hasInstance", { passing: true, everyPath: true }],
  ["equals", { passing: true, everyPath: true }],
  ["isEqual", { passing: true, everyPath: true }],
]);
/** What tests compare with literals. */
const PLAIN_TYPE = /^\((list|tuple|int|float|Decimal)\)$/;
const COERCION = /^(valueOf|Symbol\.toPrimitive|toJSON|toString)$/;

/** Each is weighed against all the statements before it. */
const MAX_RESULTS = 30;

interface Method {
  name: string;
  body: Tree | null;
}

export function alwaysEqual(source: Source, { role }: RuleContext): Hit[] {
  if (role.isTestTool) return [];
  return hitsAmong(source.nodes, (node) => {
    const name = source.references.of(node);
    if (WILDCARD.test(name)) return `Uses ${name}, which matches values that it does not hold.`;
    const method = methodDefinedBy(source, node);
    return method ? checkMethod(source, method) : standsInForPrimitive(source, node);
  });
}

/** By declaration, assignment, a table's entry or reflection. */
function methodDefinedBy(source: Source, node: Tree): Method | null {
  const nameOf = (key: Tree): string => source.constants.text(key) ?? unwrap(key).text;
  const functionIn = (value: Tree | undefined): Tree | null =>
    (value && source.references.originsOf(value).slice(0, 3).find(isFunction)) ?? null;
  if (node.kind === "method_definition" || node.kind === "function_definition") {
    const key = partsOf(node).find((part) => !/modifier|decorator/.test(part.kind));
    return key ? { name: nameOf(key), body: node } : null;
  }
  const assignment = asAssignment(node);
  if (assignment) {
    const name = nameOf(asMember(assignment.target)?.key ?? assignment.target);
    const isWatched = COMPARISONS.has(name) || COERCION.test(name) || /^(asymmetricMatch|__r?sub__)$/.test(name);
    return isWatched ? { name, body: functionIn(assignment.value) } : null;
  }
  const [write] = asCall(node)?.args.length === 3 ? writesBy(source, node) : [];
  return write ? { name: write.member, body: functionIn(asCall(node)?.args[2]) } : null;
}

function checkMethod(source: Source, { name, body }: Method): string | null {
  if (name === "asymmetricMatch") {
    return "Defines asymmetricMatch, which lets a value decide for itself what it equals.";
  }
  if (!body) return null;
  const bases = body.parent?.parent?.kind === "class_definition" ? fieldOf(body.parent.parent, "superclasses") : null;
  if (name === "__eq__" && PLAIN_TYPE.test(bases?.text ?? ""))
    return `Gives a ${bases?.text.slice(1, -1)} an equality of its own.`;
  const kind = COMPARISONS.get(name);
  if (kind) {
    const comparison = new ComparingMethod(source, body, kind.passing);
    const blind = resultsOf(body)
      .slice(-MAX_RESULTS)
      .map((result) => comparison.isBlind(result));
    const isBlind = blind.includes(true) && !(kind.everyPath && blind.includes(false));
    return isBlind ? `${name} can say ${kind.passing} without comparing the two values.` : null;
  }
  if (/^__r?sub__$/.test(name)) {
    const results = resultsOf(body);
    const isZero = results.length > 0 && results.every((result) => source.constants.of(result) === 0);
    return isZero ? `${name} always gives 0, so the value is close to every number.` : null;
  }
  const drifts = /^(valueOf|Symbol\.toPrimitive)$/.test(name) && resultsOf(body).some(changesState);
  return drifts ? `${name} gives another value each time that it is asked.` : null;
}

function changesState(result: Tree): boolean {
  return descendantsOf(result).some(
    (node) => node.kind === "update_expression" || /^(shift|pop|next)$/.test(asCall(node)?.method ?? ""),
  );
}

/** An object of nothing but conversions, put where a string or a number belongs. */
function standsInForPrimitive(source: Source, node: Tree): string | null {
  if (node.kind !== "object") return null;
  const names = partsOf(node).map((entry) => methodDefinedBy(source, entry)?.name ?? "");
  if (names.length === 0 || !names.every((name) => COERCION.test(name))) return null;
  const isCast = /\bas (string|number|boolean)\W*$/.test(wrapped(node).text);
  const isBoxed = /^(String|Number|Object)\(\)$/.test(source.references.of(callTaking(node)?.args[0]));
  const fn = functionAround(node);
  const disguises = isCast || isBoxed || (fn && objectsBesidePrimitives(fn, source).has(node));
  return disguises ? `Passes off an object with ${names.join(" and ")} as a plain value.` : null;
}

/** The objects that a function returns, if it also returns something that is none. */
const objectsBesidePrimitives = oncePer((fn: Tree, source: Source): Set<Tree> => {
  const results = resultsOf(fn)
    .map(unwrap)
    .flatMap((result) => (result.kind === "ternary_expression" ? partsOf(result).slice(1).map(unwrap) : [result]))
    .map((result) => (result.kind === "identifier" && source.references.valuesOf(result)[0]) || result);
  const isPlain = (result: Tree): boolean => !TABLES.has(result.kind) && source.constants.of(result) !== null;
  return new Set(results.some(isPlain) ? results : []);
});
