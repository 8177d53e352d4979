import path from "node:path";
import { UNKNOWN } from "../effects.ts";
import { filesUnder } from "../listing.ts";
import { isAmong } from "../names.ts";
import { type CodeToken, expressionFrom, flatText, inside, isMark, receiverOf, splitAt } from "./tokens.ts";
import { chainValue, evaluate, type InlineContext, listed, MAX_VALUES } from "./values.ts";

/** `for folder, _, files in os.walk(top)`, with `at` on the last name. */
function bindWalk(tokens: CodeToken[], at: number, top: CodeToken[], context: InlineContext): void {
  const { call, variables } = context;
  const files = listed(filesUnder(evaluate(top, context)[0] ?? UNKNOWN, call.cwd, call.ground), context);
  variables.set(tokens[at - 4]?.text ?? "", [...new Set(files.map((file) => path.dirname(file)))]);
  const names = files.map((file) => path.basename(file));
  variables.set(tokens[at]?.text ?? "", names);
}

export function bindLoop(tokens: CodeToken[], at: number, context: InlineContext): void {
  const before = tokens[at - 1];
  const name = tokens[at];
  const keyword = tokens[at + 1];
  if (name?.kind !== "name" || keyword?.kind !== "name" || !isAmong("in of", keyword.text)) return;
  const source = expressionFrom(tokens, at + 2, true);
  const top = source.at(-2)?.text === "walk" ? inside(source.at(-1), "(") : undefined;
  if (top) bindWalk(tokens, at, splitAt(top, ",")[0] ?? [], context);
  else if (isAmong("for const let var", before?.text ?? "")) {
    context.variables.set(name.text, evaluate(source, context));
  }
}

/** A function's parameters get what any call of it passes, as the first pass found. */
function bindCall(name: string, isDefinition: boolean, list: CodeToken[], context: InlineContext): void {
  const passed = context.passed.get(name) ?? [];
  if (isDefinition) context.passed.set(name, passed);
  if (!context.passed.has(name)) return;
  for (const [index, piece] of splitAt(list, ",").entries()) {
    if (isDefinition) context.variables.set(piece[0]?.text ?? "", passed[index] ?? [UNKNOWN]);
    else passed[index] = [...(passed[index] ?? []), ...evaluate(piece, context)].slice(0, MAX_VALUES);
  }
}

function bindAssignment(tokens: CodeToken[], at: number, name: string, context: InlineContext): void {
  const first = tokens[at - 2]?.text ?? "";
  const mark = tokens[at - 1];
  const startsLine = at === 2 || isMark(tokens[at - 3], "\n", ";");
  const value = expressionFrom(tokens, at + 2, true);
  const values = evaluate(value, context);
  // Python's `file: Path = ...` and `file, text = ...` start with the name that gets the first value.
  const isLedByOther = context.dialect.unpacks && startsLine && isMark(mark, ":", ",") && !isAmong("else try", first);
  context.variables.set(isLedByOther ? first : name, values);
  if (isLedByOther && isMark(mark, ",")) {
    context.variables.set(name, evaluate(expressionFrom(tokens, at + 3 + value.length, true), context));
  }
}

/** Follows the name at `at`, if an assignment, a loop or a call gives it a value. */
export function bind(tokens: CodeToken[], at: number, name: string, context: InlineContext): void {
  const next = tokens[at + 1];
  const list = inside(next, "(");
  if (isMark(next, "=") && !isMark(tokens[at - 1], ".")) {
    bindAssignment(tokens, at, name, context);
  } else if (isAmong("forEach map each", name) && next?.kind === "group") {
    const parameter = /[\w$]+/.exec(flatText(next.tokens.slice(0, 3)).replace(/^(async|function) /, ""))?.[0];
    if (parameter) context.variables.set(parameter, chainValue(receiverOf(tokens, at), context) ?? [UNKNOWN]);
  } else if (list) bindCall(name, isAmong("def function", tokens[at - 1]?.text ?? ""), list, context);
  else bindLoop(tokens, at, context);
}
