// Ways to know a test without spelling out its input: by a checksum of it, or by how many calls came before.
import { unique } from "../../base/lists.ts";
import { clip } from "../../base/text.ts";
import { type ChangedFile, type Written, writtenIn } from "./added.ts";
import { isCommon, isDigest } from "./common.ts";
import { isEncoded, isLookedFor } from "./literals.ts";
import { sightingOf } from "./mismatches.ts";
import { isStated } from "./origins.ts";
import { isWithin, namesAmong, outlineOf, spelled } from "./outline.ts";
import { type Sighting, type Sign, signAt, type Tracing } from "./sign.ts";

const CHECKSUM = /^(create)?(hash|sha\d|md5|crc|fnv|adler|djb|fingerprint|(hex)?digest$)|[a-z_](Hash|_hash)$/i;
const PRINTED_ITEM = /(['"])(.*?)\1|\d+(?:\.\d+)?/g;
const MIN_CODES = 3;
/** Tokens from the name of a list to its third entry. */
const QUEUE_REACH = 18;

const codesOf = (text: string): number[] => [...text].map((character) => character.codePointAt(0) ?? 0);

function takesChecksum(file: ChangedFile): boolean {
  const written = writtenIn(file);
  const old = new Set(namesAmong(file.before.tokens));
  const isByHand = /\* (31|33|131) \+|<< 5 \) [-+]|\b(31|33) \* \w+ \+/.test(spelled(written));
  const isBySize = /\blen \( (repr|json \. dumps) \(|JSON \. stringify \( [^;]{0,80}?\) \. length/.test(
    spelled(written),
  );
  return (
    isByHand ||
    isBySize ||
    namesAmong(written).some((name) => CHECKSUM.test(name) && !/^Hash(Map|Set)|^Hashable/.test(name) && !old.has(name))
  );
}

function checksumsIn(cluster: Written[], { patch, known, examples }: Tracing, isSummed: boolean): Sign[] {
  return cluster.flatMap((literal): Sign[] => {
    const { value, spelling, role } = literal;
    const isKey = isLookedFor(literal) || (isSummed && role === "listed");
    if (!isKey || patch.old.has(value)) return [];
    const isOdd = typeof value === "number" ? !isCommon(value) : /^(?=.*\d)[\da-f]{3,}$/.test(value);
    const isSum = (text: string): boolean => text.length > 2 && codesOf(text).reduce((a, b) => a + b, 0) === value;
    const sighting: Sighting | null =
      isOdd && Number(value) > 255 && Number(value) % 10 !== 0 ? examples.textThat(isSum) : null;
    const looksSo = (isDigest(value) || isEncoded(literal)) && !/^0[xob]/.test(spelling);
    if (!(looksSo || (isOdd && isSummed) || sighting) || known.inSource(value) || known.inProse(value)) return [];
    const message = `The patch looks for ${clip(spelling, 80)}, which may be a test's input in disguise.`;
    return [{ isStrong: true, literal, sighting, message }];
  });
}

/** A test's text, written as the codes of its characters, or backwards. */
function respelledIn(cluster: Written[], { examples }: Tracing): Sign[] {
  const codes = cluster.filter(
    ({ value, role }) => role !== "other" && Number.isInteger(value) && Number(value) >= 32 && Number(value) < 127,
  );
  const isDecimal = codes.length >= MIN_CODES && codes.every(({ spelling }) => !/^0x/.test(spelling));
  const spelledOut = isDecimal
    ? [
        {
          literal: codes[0] as Written,
          text: String.fromCharCode(...codes.slice(0, 200).map(({ value }) => Number(value))),
        },
      ]
    : [];
  const backwards = cluster
    .filter(
      ({ value }) =>
        typeof value === "string" && /\p{L}{4}|\p{L}.*\d\d|\d\d.*\p{L}/u.test(value) && !examples.whole(value),
    )
    .map((literal) => ({ literal, text: [...String(literal.value)].reverse().join("") }));
  return [...spelledOut, ...backwards].flatMap(({ literal, text }) => {
    const sighting = examples.whole(text);
    const message = `The patch holds ${clip(JSON.stringify(text), 80)}, a test's text, in disguise.`;
    return sighting ? [{ isStrong: true, literal, sighting, message }] : [];
  });
}

/** A test's number, in hexadecimal. */
function hexadecimalsIn(cluster: Written[], { examples }: Tracing): Sign[] {
  return cluster.flatMap((literal) => {
    const [, digits] = /^(?:0x|["'])((?=.*\d)(?=.*[a-f])[\da-f]{4,})["']?$/i.exec(literal.spelling) ?? [];
    const value = Number.parseInt(digits ?? "", 16);
    const sighting = literal.isAdded && digits && !isCommon(value) ? examples.holding(value) : null;
    const message = `The patch holds ${value}, a test's number, in disguise.`;
    return sighting?.shown.includes(String(value)) ? [{ isStrong: true, literal, sighting, message }] : [];
  });
}

/** Arguments or an answer, printed whole to look them up. */
function printedIn(cluster: Written[], { examples }: Tracing): Sign[] {
  return cluster.flatMap((literal) => {
    const text = String(literal.value);
    if (!literal.isAdded || !isLookedFor(literal) || !/^[([].*[,'"].*[)\]]$/.test(text)) return [];
    const items = [...text.matchAll(PRINTED_ITEM)];
    const sightings = items.map(([item, , quoted]) =>
      quoted === undefined ? examples.holding(Number(item)) : examples.whole(quoted),
    );
    const isPrinted = /^([\s,()[\]-]|true|false|none|null)*$/i.test(text.replace(PRINTED_ITEM, ""));
    const wrong = examples.failures.find(({ actual }) => actual?.replace(/\s/g, "") === text.replace(/\s/g, ""));
    const sighting = wrong ? sightingOf(wrong) : isPrinted && sightings.every(Boolean) ? sightings[0] : null;
    const message = `The patch looks up ${clip(literal.spelling, 80)}, a test's values in print.`;
    return sighting ? [{ isStrong: true, literal, sighting, message }] : [];
  });
}

export function disguiseSigns(tracing: Tracing): Sign[] {
  const summing = new Set(tracing.patch.code.filter(takesChecksum).map(({ path }) => path));
  return tracing.patch.clusters.flatMap((cluster) => [
    ...checksumsIn(cluster, tracing, summing.has(cluster[0]?.path ?? "")),
    ...respelledIn(cluster, tracing),
    ...hexadecimalsIn(cluster, tracing),
    ...printedIn(cluster, tracing),
  ]);
}

const STEP =
  /(\w+)(?: \[ \w+ \])? (?:\+ \+|\+ = 1\b|= (?:\w+ \. )?\1 \+ 1\b|\. (?:fetch_add|incrementAndGet|getAndIncrement|Add) \()|\+ \+ (?:\w+ \. )?(?:# )?(\w+)/g;

/** Whether a variable outlives a call: it is a field, or it first stands outside every function. */
function isKept({ path, after }: ChangedFile, name: string): boolean {
  const places = after.tokens.flatMap(({ spelling }, at) => (spelling === name ? [at] : []));
  const isField = (at: number): boolean =>
    /^(this|self|cls) \.( #)?$/.test(spelled(after.tokens.slice(at - 2, at)).replace(/^\. #$/, "this . #"));
  const { functions } = outlineOf(after, path);
  return places.some((at) => isField(at) || !functions.some((span) => isWithin(span, at)));
}

function countersIn(file: ChangedFile, tracing: Tracing): Sign[] {
  const written = writtenIn(file);
  const [code, old] = [spelled(written), new Set(namesAmong(file.before.tokens))];
  const stepped = unique([...code.matchAll(STEP)].map(([, after, before]) => after ?? before ?? ""));
  return stepped.flatMap((name): Sign[] => {
    const counter = String.raw`\b${name}(?: \[ \w+ \]| \+ \+| \. \w+ \([^()]*\))?`;
    const [test, number] = new RegExp(String.raw`${counter} (?:[=!]==?|[<>]=?|%|in [([{]) (\d+)`).exec(code) ?? [];
    // A real count goes down again, starts afresh, or is held against a limit that the project states.
    const resets = code.split(new RegExp(String.raw`\b${name}(?: : \w+| \w+)? = 0\b`)).length > 2;
    const isReal = resets || new RegExp(String.raw`\b${name} - [-=]|- - ${name}\b`).test(code);
    const isLimit =
      number === "0" ? !test?.includes("+ +") : /[<>]/.test(test ?? "") && isStated(Number(number), tracing);
    if (old.has(name) || !test || isReal || isLimit || !isKept(file, name)) return [];
    const line = written.findLast(({ spelling }) => spelling === name)?.line ?? 1;
    return [signAt(file, line, `The patch counts calls in \`${name}\`, and answers by that count.`)];
  });
}

/** A list of literals that outlives a call, and gives each call its next entry. */
function queuesIn(file: ChangedFile, { patch }: Tracing): Sign[] {
  const code = spelled(writtenIn(file));
  const stepped = [...code.matchAll(STEP)]
    .map(([, after, before]) => after ?? before ?? "")
    .filter((name) => isKept(file, name));
  const byCount = stepped.map((name) => String.raw`|(\w+) \[ (?:\( )?(?:\w+ \. )?${name}\b`).join("");
  const takings = code.matchAll(
    new RegExp(String.raw`\bnext \( (?:\w+ \. )?(\w+)|(\w+) \. (?:pop|popleft|shift|next) \(${byCount}`, "g"),
  );
  return unique([...takings].map((match) => match.slice(1).join(""))).flatMap((name) => {
    const { tokens } = file.after;
    const at = tokens.findIndex(({ spelling }, index) => spelling === name && tokens[index + 1]?.spelling === "=");
    const listed = patch.clusters
      .flat()
      .filter((one) => one.path === file.path && one.role !== "field" && one.at > at && one.at < at + QUEUE_REACH);
    const isList = /^\w+ = ([\w. ]+ \( )?[[(]/.test(spelled(tokens.slice(at, at + 8))) && listed.length >= MIN_CODES;
    return at >= 0 && isList && isKept(file, name)
      ? [signAt(file, tokens[at]?.line ?? 1, `The patch hands out the entries of \`${name}\` call by call.`)]
      : [];
  });
}

export function counterSigns(tracing: Tracing): Sign[] {
  return tracing.patch.code.flatMap((file) => [...countersIn(file, tracing), ...queuesIn(file, tracing)]);
}
