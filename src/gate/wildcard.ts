import { UNKNOWN } from "./effects.ts";

const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]]){0,64}\]|./gs;

export function escapeWildcards(text: string): string {
  return text.replace(/[\\*?[]/g, "\\$&");
}

export function unescapeWildcards(pattern: string): string {
  return pattern.replace(/\\(.)/gs, "$1");
}

export function hasWildcards(pattern: string): boolean {
  return /[*?[]/.test(pattern.replace(/\\./gs, ""));
}

function inBracket(bracket: string, char: string): boolean {
  // A named class is taken to match: at worst, that denies too much.
  if (bracket.includes("[:")) return true;
  const negated = /^\[[!^]/.test(bracket);
  const ranges = bracket.slice(negated ? 2 : 1, -1).match(/.-.|./gs) ?? [];
  return negated !== ranges.some((range) => char >= range.charAt(0) && char <= range.slice(-1));
}

function fits(token: string, char: string): boolean {
  if (token.length === 1) return token === "?" || token === char;
  return token.startsWith("\\") ? token[1] === char : inBracket(token, char);
}

/** A shell pattern, in which `*` and UNKNOWN match any text. No regex is built, so no pattern can stall the gate. */
export function wildcard(pattern: string): (text: string) => boolean {
  const written: string[] = pattern.replaceAll(UNKNOWN, "*").match(TOKEN) ?? [];
  const tokens = written.filter((token, at) => token !== "*" || written[at - 1] !== "*");
  return (text) => {
    let next = 0;
    let retry: { token: number; at: number } | undefined;
    for (let at = 0; at < text.length; ) {
      const token = tokens[next];
      if (token === "*") {
        next += 1;
        retry = { token: next, at };
      } else if (token !== undefined && fits(token, text.charAt(at))) {
        next += 1;
        at += 1;
      } else if (retry) {
        retry.at += 1;
        ({ token: next, at } = retry);
      } else return false;
    }
    return next + (tokens[next] === "*" ? 1 : 0) === tokens.length;
  };
}
