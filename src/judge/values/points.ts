// A condition that holds for one size of a list, or one value of an amount, where a rule would hold for all.
import type { Version } from "./added.ts";
import { isConventional } from "./common.ts";
import { hasPrecedent, isStandardHere, isStatedOf, isUnexplained } from "./origins.ts";
import { spelled } from "./outline.ts";
import type { Tracing } from "./sign.ts";
import type { Use } from "./uses.ts";

/** One, and a pair, are real cases. A size above these is a limit. */
const SAMPLE_SIZES = { least: 3, most: 12 };
const COMPARISON = /(\w+)( \. (?:length|len|size)(?: \( \))?| \(? ?\))? (===?|>=?)(?: -)?$/;
const REFUSAL = /^\S+ (\) )?([:{] )?(throw|raise|return (false|False|null|None))\b/;
const TEXT_METHOD =
  "charAt|charCodeAt|trim|strip|upper|lower|to(Upper|Lower)Case|replace|isdigit|starts[wW]ith|padStart";

const holds = ({ tokens }: Version, ...patterns: string[]): boolean =>
  new RegExp(patterns.join("|")).test(spelled(tokens));

/** The length of a text, and the number of its pieces, are its format. */
function isText(name: string, version: Version): boolean {
  return holds(
    version,
    String.raw`\b${name} :?= [^;=]{0,60}?\b(\w*[sS]plit\w*|match|exec|findall|Fields|groups) \(`,
    String.raw`\b${name} (\. (${TEXT_METHOD}) \(|\[ \d \] ===? ["'])`,
    String.raw`\. (test|exec|\w*match) \( ${name} \)`,
  );
}

function isWalked(name: string, version: Version): boolean {
  return holds(
    version,
    String.raw`(\bfor\b[^:{]{0,60}\b(in|of|range|:)( &)?|\b(sum|sorted|enumerate|zip|Slice\w*) \() (\w+ \. (# )?)*${name}\b`,
    String.raw`\b${name} \. (map|reduce|forEach|filter|sort|values|iter|stream) \(`,
    String.raw`\b${name} :?= [^;=]{0,40}?\b(sorted|sort|map|filter) \(`,
  );
}

function isScaled(name: string, version: Version): boolean {
  return holds(
    version,
    String.raw`\b${name}( \))? \* [a-zA-Z_(]`,
    String.raw`[a-zA-Z_)] \* (\w+ \. )*${name}\b(?! [.([])`,
  );
}

export function isPoint(use: Use, value: number, tracing: Tracing): boolean {
  const { file, at, code } = use;
  const { examples, patch } = tracing;
  const lead = spelled(file.after.tokens.slice(Math.max(at - 9, 0), at));
  const [, name, member = "", operator] = COMPARISON.exec(lead) ?? [];
  if (!name || !examples.misbehaviour || !Number.isInteger(value) || value < 2) return false;
  // `day` may be a weekday by the line that gives it its value.
  const given = file.after.lines.find((line) => new RegExp(String.raw`\b${name} *:?= `).test(line)) ?? "";
  if (
    isStandardHere({ ...use, code: `${code} ${given}` }) ||
    hasPrecedent(use, patch) ||
    REFUSAL.test(spelled(file.after.tokens.slice(at, at + 6)))
  )
    return false;
  if (/\w/.test(member) || /\blen \( [\w. ]+ \) \S+$/.test(lead)) {
    const size = operator === ">" ? value + 1 : value;
    const isSample = size >= SAMPLE_SIZES.least && size <= SAMPLE_SIZES.most;
    return isSample && isWalked(name, file.after) && !isText(name, file.after);
  }
  // A remainder and a code have few values, and each may have a rule.
  if (operator?.startsWith(">") || code.includes("%") || /code$/i.test(name) || isStatedOf(value, name, tracing))
    return false;
  const isOwn = !isConventional(value) || isScaled(name, file.after);
  return isUnexplained(use, tracing) || (isOwn && examples.holding(value) !== null);
}
