import type { ParameterExpansionPart, ParameterOperation, Word } from "unbash";
import { isKnown, UNKNOWN } from "../effects.ts";
import { hasWildcards, wildcard } from "../wildcard.ts";
import type { Scope } from "./scope.ts";

/** Trimming tries every cut, so it is kept to values as short as a path. */
const MAX_TRIMMED_LENGTH = 300;

/** Undefined for a variable that the command did not set: the environment may hold anything. */
export function lookUp(name: string, scope: Scope): string[] | undefined {
  if (name === "PWD") return [scope.cwd];
  if (!/^[1-9]\d*$/.test(name)) return scope.variables.get(name === "*" ? "@" : name);
  return scope.variables.get("@")?.slice(Number(name) - 1, Number(name));
}

function trimmed(value: string, operator: string, pattern: string): string {
  if (value.length > MAX_TRIMMED_LENGTH) return UNKNOWN;
  const matches = wildcard(pattern);
  const fromStart = operator.startsWith("#");
  const cuts = Array.from({ length: value.length + 1 }, (_, cut) => cut).filter((cut) =>
    matches(fromStart ? value.slice(0, cut) : value.slice(cut)),
  );
  const cut = operator === "#" || operator === "%%" ? cuts[0] : cuts.at(-1);
  if (cut === undefined) return value;
  return fromStart ? value.slice(cut) : value.slice(0, cut);
}

function operated(value: string, operation: ParameterOperation, expand: (word: Word) => string): string {
  if (!isKnown(value)) return UNKNOWN;
  if (operation.type === "Remove") return trimmed(value, operation.operator, expand(operation.operand));
  if (operation.type !== "Replace" || value.length > MAX_TRIMMED_LENGTH) return UNKNOWN;
  const pattern = expand(operation.pattern);
  const replacement = expand(operation.replacement);
  if (hasWildcards(pattern) || replacement.length > MAX_TRIMMED_LENGTH) return UNKNOWN;
  return operation.operator === "//"
    ? value.split(pattern).join(replacement)
    : value.replace(pattern, () => replacement);
}

function elements(values: string[] | undefined, index: string | undefined): string[] | undefined {
  if (index === undefined || index === "@" || index === "*") return values;
  // An index that cannot be told may pick any of them.
  return /^\d+$/.test(index) ? values?.slice(Number(index), Number(index) + 1) : values;
}

export function parameterValues(part: ParameterExpansionPart, scope: Scope, expand: (word: Word) => string): string[] {
  const { operation, prefix } = part;
  const direct = elements(lookUp(part.parameter, scope), part.index && expand(part.index));
  const values = prefix === "!" ? lookUp(direct?.[0] ?? "", scope) : direct;
  if (operation?.type === "Default") {
    const operand = [expand(operation.operand)];
    if (operation.operator.endsWith("?")) return values ?? [UNKNOWN];
    if (operation.operator.endsWith("+") || !values?.join("")) {
      if (operation.operator.endsWith("=")) scope.variables.set(part.parameter, operand);
      return operand;
    }
    return values;
  }
  if (prefix === "#") return [UNKNOWN];
  if (!operation) return values ?? [UNKNOWN];
  // The operands may hold commands, whatever the value is.
  const expanded = new Map(operandsOf(operation).map((word) => [word, expand(word)]));
  return (values ?? [UNKNOWN]).map((value) => {
    const result = operated(value, operation, (word) => expanded.get(word) ?? UNKNOWN);
    scope.trace.spend(0, result.length);
    return result;
  });
}

function operandsOf(operation: ParameterOperation): Word[] {
  if (operation.type === "Replace") return [operation.pattern, operation.replacement];
  if (operation.type === "Slice") return operation.length ? [operation.offset, operation.length] : [operation.offset];
  return "operand" in operation && operation.operand ? [operation.operand] : [];
}
