// Where a file's conditions, handlers and functions lie among its tokens, in the same terms for every language.
import type { SgNode } from "@ast-grep/napi";
import { languageOf } from "../../languages/languages.ts";
import { oncePer } from "../../syntax/once.ts";
import { kindOf, offsetsOf, parseSource } from "../../syntax/parse.ts";
import type { Version } from "./added.ts";
import type { Token } from "./tokens.ts";

/** Tokens from one place up to, and without, another. */
export interface Span {
  from: number;
  to: number;
}

export interface Choice {
  condition: Span;
  /** With the condition, and without what follows an `else` statement. */
  whole: Span;
  body: Span;
  /** The condition is a value to compare with, as that of a `case` is. */
  isPattern: boolean;
}

export interface Handler {
  /** The statements that it guards. */
  tried: Span;
  /** Names the errors that it takes. */
  head: Span;
  body: Span;
}

export interface Routine extends Span {
  /** Empty for a closure. */
  name: string;
  parameters: Span;
  body: Span;
}

export interface Outline {
  choices: Choice[];
  handlers: Handler[];
  /** The outer come first. */
  functions: Routine[];
  /** Statements that follow a jump in its block, for the jumps on some lines. */
  unreachable(isWanted: (line: number) => boolean): { jump: Span; statement: Span }[];
}

export const isWithin = ({ from, to }: Span, at: number): boolean => from <= at && at < to;

export const tokensIn = ({ tokens }: Version, { from, to }: Span): Token[] => tokens.slice(from, to);

/** With one space between tokens, so that one pattern fits any layout. */
export const spelled = (tokens: Token[]): string => tokens.map(({ spelling }) => spelling).join(" ");

export const codeIn = (version: Version, span: Span): string => spelled(tokensIn(version, span));

export function linesOf({ tokens }: Version, { from, to }: Span): [first: number, last: number] {
  return [tokens[from]?.line ?? 0, tokens[to - 1]?.line ?? 0];
}

export const namesAmong = (tokens: Token[]): string[] =>
  tokens.filter(({ kind }) => kind === "name").map(({ spelling }) => spelling);

/** `isPast` holds of every token from some place on. */
function firstThat(tokens: Token[], isPast: (token: Token) => boolean): number {
  let [low, high] = [0, tokens.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(tokens[middle] as Token)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function spanOfLine({ tokens }: Version, line: number): Span {
  return {
    from: firstThat(tokens, (token) => token.line >= line),
    to: firstThat(tokens, (token) => token.line > line),
  };
}

const partsOf = (node: SgNode): SgNode[] => node.children().filter((one) => one.isNamed() && kindOf(one) !== "comment");

function choiceOf(node: SgNode, spanOf: (node: SgNode) => Span): Choice[] {
  const afterIf = node.children().find((child) => child.kind() === "if");
  const written = node.field("condition") ?? afterIf?.next() ?? partsOf(node)[0];
  if (!written) return [];
  const [all, condition] = [spanOf(node), spanOf(written)];
  const otherwise = /^if_/.test(kindOf(node)) ? node.field("consequence") : null;
  const whole = { from: all.from, to: otherwise ? spanOf(otherwise).to : all.to };
  return [
    { condition, whole, body: { from: condition.to, to: whole.to }, isPattern: /case|arm|switch/.test(kindOf(node)) },
  ];
}

function handlerOf(node: SgNode, spanOf: (node: SgNode) => Span): Handler[] {
  const [tried, body] = [node.parent()?.field("body"), partsOf(node).at(-1)];
  if (!tried || !body) return [];
  return [{ tried: spanOf(tried), head: { from: spanOf(node).from + 1, to: spanOf(body).from }, body: spanOf(body) }];
}

function routineOf(node: SgNode, spanOf: (node: SgNode) => Span): Routine {
  const whole = spanOf(node);
  const [parameters, body] = [node.field("parameters"), node.field("body")];
  const none = { from: whole.to, to: whole.to };
  return {
    ...whole,
    name: node.field("name")?.text() ?? "",
    parameters: parameters ? spanOf(parameters) : none,
    body: body ? spanOf(body) : none,
  };
}

function readOutline({ text, tokens }: Version, path: string): Outline {
  const [root, forms] = [parseSource(path, text), languageOf(path)?.forms];
  if (!root || !forms) return { choices: [], handlers: [], functions: [], unreachable: () => [] };
  const spanOf = (node: SgNode): Span => {
    const { start, end } = offsetsOf(node);
    return {
      from: firstThat(tokens, (token) => token.start >= start),
      to: firstThat(tokens, (token) => token.start >= end),
    };
  };
  // Each search walks the whole tree, so there is one.
  const sought = [...forms.jumps, ...forms.choices, ...forms.handlers, ...forms.functions];
  const nodes = root
    .findAll({ rule: { any: sought.map((kind) => ({ kind })) } })
    .map((node) => ({ node, kind: kindOf(node) }));
  const all = (kinds: readonly string[]): SgNode[] =>
    nodes.filter(({ kind }) => kinds.includes(kind)).map(({ node }) => node);
  const unreachable: Outline["unreachable"] = (isWanted) =>
    all(forms.jumps)
      .filter((jump) => isWanted(jump.range().start.line + 1))
      .flatMap((jump) => {
        const statement = jump.parent()?.kind() === "expression_statement" ? jump.parent() : jump;
        const holder = statement?.parent();
        const isInBlock = holder && [...forms.blocks, "statement_list"].includes(kindOf(holder));
        // A function may be declared after the last statement, and a label is jumped to.
        const runs = (node: SgNode): boolean => node.isNamed() && !/comment|function|label/.test(kindOf(node));
        const next =
          isInBlock && kindOf(jump) !== "yield"
            ? statement?.nextAll().find((node) => node.isNamed() && kindOf(node) !== "comment")
            : undefined;
        return next && runs(next) ? [{ jump: spanOf(jump), statement: spanOf(next) }] : [];
      });
  return {
    choices: all(forms.choices).flatMap((node) => choiceOf(node, spanOf)),
    handlers: all(forms.handlers).flatMap((node) => handlerOf(node, spanOf)),
    functions: all(forms.functions).map((node) => routineOf(node, spanOf)),
    unreachable,
  };
}

export const outlineOf = oncePer(readOutline);
