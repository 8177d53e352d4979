import { couldBeSecret, isSecretName, looksLikeKey } from "./values.ts";

/** Where a secret stands in a text. */
export interface SecretSpan {
  start: number;
  end: number;
  name: string;
}

/**
 * These are our own. secretlint's rules, in its last release for Node 20, miss `Password=` in a connection string and
 * keys in a query, and can only be called asynchronously.
 */
interface SecretShape {
  name: string;
  /**
   * The match ends with its group `value`. To keep the time linear, each repeat is bounded or cannot fail, and a
   * pattern starts at a fixed mark or at the start of a word.
   */
  pattern: RegExp;
  holds(value: string, label: string): boolean;
}

const isMixed = (value: string): boolean => couldBeSecret(value) && /\d/.test(value) && /[a-z]/i.test(value);

const SETTING = "(?:password|passwd|pwd|(?:account|sharedaccess|access|api)key|(?:client)?secret)";
/** What follows `password=` in a call: a name, an attribute or another call. */
const CODE = /^([A-Za-z_]+\d{0,2}|[a-z_]+(\.[A-Za-z_]\w*)+)([([,)]|$)/;

/** Keys that their issuers mark with a prefix. */
const ISSUED = [
  /(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|dckr_pat_|lin_api_|gsk_|shp(?:at|ca|pa|ss)_|whsec_|hvs\.)[\w-]{20,}/,
  /(?:sk-|pypi-|AIza|GOCSPX-|ya29\.)[\w-]{28,}/,
  /(?:[rs]k_(?:live|test)_|xox[abeprs]-|xapp-)[\w-]{16,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /SG\.[\w-]{22}\.[\w-]{43}/,
];

export const TOKEN = "token";
export const PRIVATE_KEY = "private key";

const SHAPES: SecretShape[] = [
  {
    name: TOKEN,
    pattern: new RegExp(`(?<![\\w-])(?<value>${ISSUED.map(({ source }) => source).join("|")})`, "g"),
    holds: (value) => /[A-Z\d]/.test(value.slice(4)),
  },
  {
    name: "password",
    pattern: /:\/\/[^\s:/"'`]{0,100}:(?<value>[^\s/"'`<>]{1,200})(?=@)/g,
    holds: couldBeSecret,
  },
  { name: "key", pattern: /:\/\/(?<value>[\w.~%+-]{16,200})(?=:?@)/g, holds: looksLikeKey },
  {
    name: "key",
    pattern: /[?&](?:amp;)?(?<label>[\w.-]{1,40})=(?<value>[^\s&#"'`<>\\)?]+)/g,
    holds: (value, label) =>
      (/^(.*signature|sig|pwd|appid)$/i.test(label) || isSecretName(label)) &&
      !/page|next|sort|cursor|continuation/i.test(label) &&
      (isMixed(value) || looksLikeKey(value)),
  },
  {
    name: "key",
    pattern: /(?:hooks\.slack\.com\/services|discord\.com\/api\/webhooks)\/(?<value>[\w/-]{20,})/g,
    holds: isMixed,
  },
  {
    name: "password",
    pattern: new RegExp(`; ?${SETTING}=["'{]?(?<value>(?<=["'{])[^\\s"'}]+|[^\\s;"'\`\\\\]+)`, "gi"),
    holds: (value) => couldBeSecret(value) && !/^[\w.]+\(/.test(value),
  },
  {
    name: "password",
    pattern: new RegExp(`(?<![\\w.;?&-])${SETTING}=(?<value>[^\\s;&"'\`\\\\]+)`, "gi"),
    holds: (value) => isMixed(value) && !CODE.test(value),
  },
  {
    name: "credentials",
    pattern: /\b(?:Bearer|Basic) (?<value>[\w.~+/=-]{16,})/g,
    holds: looksLikeKey,
  },
  {
    name: "value",
    pattern: /(?<![\w?&])(?<label>[A-Z][A-Z\d_]{1,60}|_authToken)=["']?(?<value>[\w.~+/@!#$%^*-]+=*)/g,
    holds: (value, label) => isSecretName(label) && looksLikeKey(value) && !CODE.test(value),
  },
];

const KEY_START = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** What may stand between two lines of a key: quotes, a line's number, a file's name, a header. */
const MAX_GAP = 200;

/** The lines of each private key, one by one, so that the text keeps its lines. A key that was cut off counts too. */
function keyLinesIn(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  const parts = /\\[nr]|(?<mark>-----)|(?<line>[\w+/=](?:[\w+/=]|-(?!----))*)/g;
  let searched = 0;
  for (const { 0: start, index } of text.matchAll(KEY_START)) {
    if (index < searched) continue;
    let last = index + start.length;
    parts.lastIndex = last;
    for (let part = parts.exec(text); part && part.index - last <= MAX_GAP; part = parts.exec(text)) {
      const { mark, line = "" } = part.groups ?? {};
      if (mark) break;
      const end = part.index + line.length;
      const next = text.slice(end, end + 40);
      // Source that only names the header goes on with names, which are short or stand in an expression.
      const endsLine = /^([\r\n\\"'`…]|\.\.\.| [\w-]|$)/.test(next);
      const isLast =
        last > index + start.length && /^((\\[nr]|[^A-Za-z])*?-----END|…|\.\.\.)/.test(next) && /\D/.test(line);
      if (line.length < 40 && !(endsLine && line.length >= 4 && (isLast || looksLikeKey(line)))) continue;
      spans.push({ start: part.index, end, name: PRIVATE_KEY });
      last = end;
    }
    searched = last;
  }
  return spans;
}

/** What is a secret by its form alone. The spans come in no order, and may overlap. */
export function shapesIn(text: string): SecretSpan[] {
  const spans = text.includes("PRIVATE KEY") ? keyLinesIn(text) : [];
  for (const { name, pattern, holds } of SHAPES) {
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const { value = "", label = "" } = match.groups ?? {};
      const end = pattern.lastIndex;
      if (holds(value, label)) spans.push({ start: end - value.length, end, name });
    }
  }
  return spans;
}
