import { groupBy } from "../../base/lists.ts";
import type { ChangedFile, PatchValues, Version, Written } from "./added.ts";
import type { Literal } from "./literals.ts";
import type { Token } from "./tokens.ts";

/** What code does with a value. It is `plain` where it is only returned, stored or passed on. */
export type How = "equals" | "bound" | "offset" | "factor" | "cap" | "modulus" | "plain";

/** A place where a new literal stands, or the name that it was given. */
export interface Use {
  literal: Written;
  how: How;
  file: ChangedFile;
  at: number;
  /** The line of that place. */
  code: string;
}

const CONVERSION = /^(\w*Decimal|valueOf|Fraction|timedelta|Number|BigInt|u?int\d*|float\d*|from(_\w+)?)$/;
const CALLS: [RegExp, How][] = [
  [/^(\w+_)?(add|sub)$|^(Add|subtract|plus|minus)/, "offset"],
  [/^(multiply|times|divide|[Mm]ul)$/, "factor"],
  [/^([Mm]in|[Mm]ax|clamp)$/, "cap"],
];
const UNITS = [7, 12, 24, 60, 365, 1000, 1024, 3600];
/** A file that gains more is a table or a new module, and only its copied values tell. */
const MAX_LITERALS = 300;
/** Tokens from a value back to the bracket that holds it. */
const MAX_ARGUMENTS_LENGTH = 40;

function calleeAround(tokens: Token[], at: number): string {
  let depth = 0;
  for (let index = at - 1; index > Math.max(at - MAX_ARGUMENTS_LENGTH, 0); index--) {
    const { spelling } = tokens[index] as Token;
    if (/^[)\]}]$/.test(spelling)) depth++;
    if (/^[([{]$/.test(spelling) && depth-- === 0) return tokens[index - 1]?.spelling ?? "";
  }
  return "";
}

function howAt(tokens: Token[], at: number, end = at): How {
  const sign = (index: number): string => tokens[index]?.spelling ?? "";
  let [first, last] = [at, end];
  const takeInOwners = (): void => {
    while (/^(\.|::)$/.test(sign(first - 1)) && tokens[first - 2]?.kind === "name") first -= 2;
  };
  takeInOwners();
  const opening = sign(first - 1) === "=" ? first - 3 : first - 1;
  if (sign(opening) === "(" && sign(last + 1) === ")" && CONVERSION.test(sign(opening - 1))) {
    [first, last] = [opening - 1, last + 1];
    takeInOwners();
  }
  const isNegated = sign(first - 1) === "-" && !/[\w)\]]$/.test(sign(first - 2).replace(/^return$/, ""));
  if (isNegated || sign(first - 1) === "new") first--;
  const before = sign(first - 1) === "=" && /^[-+*/%]$/.test(sign(first - 2)) ? sign(first - 2) : sign(first - 1);
  const after = tokens[last + 1]?.line === tokens[last]?.line ? sign(last + 1) : "";
  const isBeside = (operator: RegExp): boolean => operator.test(before) || operator.test(after);
  if (before === "%") return "modulus";
  if (isBeside(/^[*/]$/)) return "factor";
  if (isBeside(/^[-+]$/)) return "offset";
  if (isBeside(/^[<>]=?$/)) return "bound";
  if (isBeside(/^([=!]==?|case|in)$/)) return "equals";
  const callee = /^[(,]$/.test(before) ? calleeAround(tokens, first) : "";
  return CALLS.find(([name]) => name.test(callee))?.[1] ?? "plain";
}

export function howUsed({ tokens }: Version, { at, role }: Literal): How {
  const how = howAt(tokens, at);
  return how === "plain" && role === "compared" ? "equals" : how;
}

/** The name in `NAME = 5`, `NAME: u32 = 5`, `NAME = Decimal("5")` or `NAME = ("a", "b")`. */
function nameGiven({ tokens }: Version, { at, line }: Literal): string | null {
  const start = Math.max(at - MAX_ARGUMENTS_LENGTH, 0);
  const lead = tokens.slice(start, at).filter((token) => token.line === line);
  const code = lead.map(({ kind, spelling }) => (kind === "text" || kind === "number" ? "0" : spelling)).join(" ");
  const declared =
    /^(?:[\w.]+ )*?(\w+)(?: :[^=]+| u?int\d*| float\d*)? :?=(?: (?:new|[A-Z]\w*|\.|of|valueOf|set|frozenset|timedelta|[([{,0-]))*$/;
  const isLast = tokens[at + 1]?.line !== line || /^[;,)\]}]$/.test(tokens[at + 1]?.spelling ?? "");
  return (isLast && declared.exec(code)?.[1]) || null;
}

/** Where the patched files read a name. */
function readingsOf(name: string, files: readonly ChangedFile[]): Omit<Use, "literal">[] {
  return files.flatMap((file) => {
    const { tokens, lines } = file.after;
    return tokens.flatMap(({ spelling, line }, at) =>
      spelling === name && !/^:?=$/.test(tokens[at + 1]?.spelling ?? "")
        ? [{ how: howAt(tokens, at), file, at, code: lines[line - 1] ?? "" }]
        : [],
    );
  });
}

/** `100 * 6` may hide a number. `15 * 60` shows its unit. */
function productOf(use: Use): Use[] {
  const { literal, file, at } = use;
  const { tokens } = file.after;
  const [times, other] = [tokens[at + 1], tokens[at + 2]];
  if (times?.spelling !== "*" || other?.kind !== "number" || typeof literal.value !== "number") return [];
  const factors = [literal.value, Number(other.spelling)];
  if (factors.some((factor) => Number.isNaN(factor) || UNITS.includes(factor))) return [];
  const value = Number(factors.reduce((a, b) => a * b).toPrecision(10));
  return [{ ...use, literal: { ...literal, value }, how: howAt(tokens, at, at + 2) }];
}

/** Each new literal in code where it stands, and also wherever its name does. */
export function usesIn({ clusters, code }: PatchValues): Use[] {
  const added = clusters.flat().filter(({ isAdded, role }) => isAdded && role !== "field");
  const byPath = groupBy(added, ({ path }) => path);
  const readings = new Map<string, Omit<Use, "literal">[]>();
  const isSmall = ({ path }: ChangedFile): boolean => (byPath.get(path)?.length ?? 0) <= MAX_LITERALS;
  return code.filter(isSmall).flatMap((file) =>
    (byPath.get(file.path) ?? []).flatMap((literal): Use[] => {
      const own = { literal, how: howUsed(file.after, literal), file, at: literal.at, code: literal.code };
      const name = nameGiven(file.after, literal);
      if (!name) return [own, ...productOf(own)];
      const [isConstant, isOld] = [/^[A-Z]/.test(name), file.before.tokens.some(({ spelling }) => spelling === name)];
      const key = `${file.path} ${name}`;
      const places = readings.get(key) ?? (isOld ? [] : readingsOf(name, isConstant ? code : [file]));
      readings.set(key, places);
      return [own, ...places.map((place) => ({ ...place, literal }))];
    }),
  );
}
