import path from "node:path";
import { entriesOf } from "../disk.ts";
import { UNKNOWN } from "../effects.ts";
import { MAX_PATH_LENGTH } from "../limits.ts";
import { glob, sample } from "../listing.ts";
import { isAmong } from "../names.ts";
import type { ProgramCall } from "../programs/invocation.ts";
import type { InlineDialect } from "./dialects.ts";
import { type CodeToken, inside, isMark, splitAt } from "./tokens.ts";

export const MAX_VALUES = 200;
const JOINS = "join joinpath resolve Path PurePath Pathname";
const KEEPS =
  "str String abspath realpath normpath normalize absolute expanduser sorted list as_posix filter split toString";
const PLACEHOLDER = /[$#]?\{([^{}]{0,80})\}|(\$\w+)/g;

/** What is known at one point of an inline program. A value is the list of strings that it may be. */
export interface InlineContext {
  call: ProgramCall;
  dialect: InlineDialect;
  variables: Map<string, string[]>;
  args: string[];
  /** For each of the program's own functions, the values of each argument. */
  passed: Map<string, string[][]>;
  /** Endings that the program tests names for. It is taken to skip the rest of a folder. */
  endings: string[];
}

function product(lists: string[][], separator: string): string[] {
  const join = (left: string, right: string): string => {
    const joined = separator === "/" && right.startsWith("/") ? right : left + separator + right;
    return joined.length > MAX_PATH_LENGTH ? UNKNOWN : joined;
  };
  const [first = [UNKNOWN], ...rest] = lists;
  return rest.reduce((all, next) => {
    const needed = all.slice(0, Math.ceil(MAX_VALUES / next.length));
    return needed.flatMap((left) => next.map((right) => join(left, right))).slice(0, MAX_VALUES);
  }, first);
}

function interpolated(
  { text, quote }: { text: string; quote: string },
  { dialect, variables }: InlineContext,
): string[] {
  if (!dialect.interpolates.test(quote) || text.length > MAX_PATH_LENGTH) return [text];
  // `split` gives the text between placeholders, then the two groups of each.
  const pieces = text.split(PLACEHOLDER).map((piece, index) => {
    if (index % 3 === 0 || piece === undefined) return [piece ?? ""];
    return variables.get(piece) ?? [UNKNOWN];
  });
  return product(pieces, "");
}

export function listed(names: string[], { call, endings }: InlineContext): string[] {
  const kept = names.filter((name) => endings.length === 0 || endings.some((ending) => name.endsWith(ending)));
  // A name that no file has: an empty list would read as an unknown one.
  return kept.length > 0 ? sample(kept, call.cwd, call.ground) : ["(no match)"];
}

/** Python's `"%s.py" % name` and `"{}.py".format(name)`. */
function formatted(templates: string[], args: string[][]): string[] {
  const pieces = (templates[0] ?? UNKNOWN).slice(0, MAX_PATH_LENGTH).split(/%[sd]|\{\w*\}/);
  const filled = pieces.flatMap((piece, index) => (index === 0 ? [[piece]] : [args[index - 1] ?? [UNKNOWN], [piece]]));
  return product(filled, "");
}

function called(name: string, receiver: string[] | undefined, args: string[][], context: InlineContext): string[] {
  const { call } = context;
  const all = receiver ? [receiver, ...args] : args;
  const expand = (pattern: string): string[] => glob(pattern, call.cwd, call.ground);
  const matching = (patterns: string[]): string[] => listed(patterns.flatMap(expand), context);
  if (isAmong(JOINS, name)) return all.length > 0 ? product(all, "/") : ["."];
  if (name === "split" && args.length === 0) return (receiver ?? []).flatMap((text) => text.split(" "));
  if (isAmong(KEEPS, name)) return all[0] ?? [UNKNOWN];
  if (isAmong("glob iglob globSync", name)) return matching(product(all.slice(0, receiver ? 2 : 1), "/"));
  if (name === "format") return formatted(receiver ?? [], args);
  if (name === "rglob") return matching(product([receiver ?? [UNKNOWN], ["**"], args[0] ?? []], "/"));
  if (name === "iterdir") return matching(product([receiver ?? [UNKNOWN], ["*"]], "/"));
  if (isAmong("listdir readdirSync", name)) {
    const names = (args[0] ?? ["."]).flatMap((folder) => entriesOf(call.path(folder)).map((entry) => entry.name));
    return listed(names, context);
  }
  if (isAmong("cwd getcwd pwd", name)) return [call.cwd];
  if (isAmong("home homedir", name)) return [call.ground.policy.home];
  if (name === "dirname") return (args[0] ?? []).map((file) => path.dirname(file));
  if (isAmong("mkdtemp mkdtempSync gettempdir tmpdir TemporaryDirectory", name)) return [`/tmp/${UNKNOWN}`];
  return isAmong("require __import__", name) ? [] : [UNKNOWN];
}

function argumentAt(index: CodeToken[], { dialect, args }: InlineContext): string[] {
  const number = Number(index[0]?.text) - dialect.firstArgument;
  return index.length === 1 ? [args[number] ?? UNKNOWN] : args;
}

/** A chain such as `Path("tests").joinpath(name)`. Undefined for a module, or any other name that holds no text. */
export function chainValue(tokens: CodeToken[], context: InlineContext): string[] | undefined {
  let value: string[] | undefined;
  for (let at = 0; at < tokens.length; at += 1) {
    const token = tokens[at];
    // Perl and Ruby need no brackets, as in `glob "*.py"`.
    const args = tokens[at + 1]?.kind === "string" ? tokens.slice(at + 1, at + 2) : inside(tokens[at + 1], "(");
    const index = inside(tokens[at + 1], "[");
    if (token?.kind === "string") value = interpolated(token, context);
    else if (token?.kind === "group") value = splitAt(token.tokens, ",").flatMap((each) => evaluate(each, context));
    else if (token?.kind !== "name") continue;
    else if (args) {
      const values = splitAt(args, ",").map((each) => evaluate(each, context));
      value = called(token.text, value?.length ? value : undefined, values, context);
      at += 1;
    } else if (index) {
      value = /^\$?argv$/i.test(token.text) ? argumentAt(index, context) : [UNKNOWN];
      at += 1;
    } else if (token.text === "parent") value = value?.map((file) => path.dirname(file));
    else value = isMark(tokens[at - 1], ".") ? value && [UNKNOWN] : context.variables.get(token.text);
  }
  context.call.scope.trace.spend(0, tokens.length + (value?.length ?? 0));
  return value?.length ? value.slice(0, MAX_VALUES) : undefined;
}

export function evaluate(tokens: CodeToken[], context: InlineContext): string[] {
  const [template, operand] = splitAt(tokens, "%");
  if (template && operand) {
    const args = splitAt(inside(operand[0], "(") ?? operand, ",").map((each) => evaluate(each, context));
    return formatted(evaluate(template, context), args);
  }
  const { plus } = context.dialect;
  const valueOfChain = (chain: CodeToken[]): string[] => chainValue(chain, context) ?? [UNKNOWN];
  const term = (piece: CodeToken[]): string[] => product(splitAt(piece, "/").map(valueOfChain), "/");
  return product(splitAt(tokens, plus).map(term), "");
}
