import type { HereDoc, Word, WordPart } from "unbash";
import { UNKNOWN } from "../effects.ts";
import { MAX_WORD_LENGTH, within } from "../limits.ts";
import { glob } from "../listing.ts";
import { hasWildcards, unescapeWildcards } from "../wildcard.ts";
import { expandBraces } from "./braces.ts";
import { lookUp, parameterValues } from "./parameters.ts";
import { fork, type Scope } from "./scope.ts";

// A word first becomes a pattern: quoted characters get a backslash, and BREAK stands where it splits.
const BREAK = "\uFFFE";

function quoted(text: string): string {
  return text.replace(/[\\*?[{},~]/g, "\\$&");
}

function valuesOf(part: WordPart, scope: Scope): string[] {
  const { trace } = scope;
  switch (part.type) {
    case "SimpleExpansion":
      return lookUp(part.text.slice(1), scope) ?? [UNKNOWN];
    case "ParameterExpansion":
      return parameterValues(part, scope, (word) => expandText(word, scope));
    case "CommandExpansion":
      return [part.script ? trace.walker.node(part.script, fork(scope))().trimEnd() : UNKNOWN];
    case "ProcessSubstitution": {
      const file = `/dev/fd/${trace.effects.length}-${part.pos}`;
      if (part.script) trace.setDraft("/", file, trace.walker.node(part.script, fork(scope)));
      return [file];
    }
    default:
      trace.walker.node(part, scope);
      return [UNKNOWN];
  }
}

function expansion(part: WordPart, scope: Scope): string[] {
  const values = valuesOf(part, scope);
  const length = values.reduce((sum, value) => sum + value.length + 1, 0);
  within(MAX_WORD_LENGTH, length, "characters in one word");
  scope.trace.spend(0, length);
  return values;
}

function joinParts(parts: readonly WordPart[], patternFor: (part: WordPart) => string): string {
  let pattern = "";
  for (const part of parts) {
    pattern += patternFor(part);
    within(MAX_WORD_LENGTH, pattern.length, "characters in one word");
  }
  return pattern;
}

function inQuotes(parts: readonly WordPart[], scope: Scope): string {
  return joinParts(parts, (part) =>
    part.type === "Literal" ? quoted(part.value) : expansion(part, scope).map(quoted).join(BREAK),
  );
}

function patternOfPart(part: WordPart, scope: Scope, splitting: boolean): string {
  switch (part.type) {
    case "Literal":
    case "Glob":
      return part.text.replaceAll("\\\n", "");
    case "SingleQuoted":
    case "AnsiCQuoted":
      return quoted(part.value);
    case "DoubleQuoted":
    case "LocaleString":
      return inQuotes(part.parts, scope);
    case "BraceExpansion":
      return part.parts ? `{${joinParts(part.parts, (each) => patternOfPart(each, scope, splitting))}}` : part.text;
    case "ExtendedGlob":
      return part.operator === "@" && !part.parts ? `{${part.pattern.replaceAll("|", ",")},${part.pattern}}` : "*";
    default: {
      const value = expansion(part, scope).join(" ");
      return splitting ? value.replace(/[\\{},~]/g, "\\$&").replace(/\s+/g, BREAK) : quoted(value);
    }
  }
}

function patternOf(word: Word, scope: Scope, splitting: boolean): string {
  if (!word.parts) return word.text.replaceAll("\\\n", "");
  return joinParts(word.parts, (part) => patternOfPart(part, scope, splitting));
}

function withHome(pattern: string, scope: Scope): string {
  return pattern.replace(/^~(\+?)(?=\/|$)/, (_, here) => quoted(lookUp(here ? "PWD" : "HOME", scope)?.[0] ?? UNKNOWN));
}

function textOf(pattern: string): string {
  return unescapeWildcards(pattern).replaceAll(BREAK, " ");
}

/** For `case` and `[[ ]]`: quoted characters stay escaped. */
export function expandPattern(word: Word, scope: Scope): string {
  return word.parts?.some(({ type }) => type === "ExtendedGlob") ? UNKNOWN : patternOf(word, scope, true);
}

/** One string, with no splitting and no globs, as in an assignment. */
export function expandText(word: Word, scope: Scope): string {
  return textOf(withHome(patternOf(word, scope, false), scope));
}

/** The arguments that a word becomes. */
export function expandWord(word: Word, scope: Scope): string[] {
  const pattern = patternOf(word, scope, true);
  if (pattern === "") return /^(""|'')$/.test(word.text) ? [""] : [];
  const fields = expandBraces(pattern, scope.trace).flatMap((each) => each.split(BREAK));
  scope.trace.spend(fields.length);
  return fields
    .filter((field) => field !== "")
    .map((field) => withHome(field, scope))
    .flatMap((field) => {
      const found = hasWildcards(field) ? glob(field, scope.cwd, scope.trace.ground) : [];
      return found.length > 0 ? found : [unescapeWildcards(field)];
    });
}

export function expandHereDoc({ body, delimiter }: HereDoc, scope: Scope): string {
  if (delimiter?.quoted) return body.text;
  return body.parts ? textOf(inQuotes(body.parts, scope)) : body.text.replace(/\\([$`\\])/g, "$1");
}
