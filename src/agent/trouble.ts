/** Why a provider gave no answer. */
export type Trouble =
  /** No call will work until a person acts: a key, a bill, a spend limit, a model's name. */
  | "account"
  /** The conversation is too long for the model. */
  | "overflow"
  /** It may work later. */
  | "overloaded"
  /** This request will not be served. */
  | "refused";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

// The status does not tell these apart: a spend limit comes as 400 or 429, and a bad key as 400, 401 or 403.

const ACCOUNT = anyOf(
  /insufficient[_ ](quota|credits?|balance|funds)|credit balance|out of credits|payment required/,
  /(usage|spend|spending|budget|billing|hard)[_ ](limit|cap)|hit your (\w+ )?limit|budget.{0,20}exceeded/,
  /billing[_ ](error|not|account)|enable billing|(organization|account).{0,20}(disabled|suspended|deactivated)/,
  /api[_ -]?key.{0,20}(invalid|not valid|expired|revoked)|(invalid|incorrect|missing).{0,10}api[_ -]?key/,
  /authentication_error|permission_error|security token|location is not supported/,
  /not a valid model|model identifier is invalid|invalid model|model_not_found|on-demand throughput|not support tools/,
  // A quota that is used up for the day, or that the plan does not have at all.
  /per ?day|limit: 0\b/,
);

const OVERFLOW = anyOf(
  /context[_ ](length|window|size|limit)|(prompt|input) (is )?too long|maximum prompt length/,
  /(input|prompt) token count.{0,40}exceeds|model token limit|input tokens exceed|reduce the length of the messages/,
  // Also a request that is larger than a whole minute's allowance, which no wait will let through.
  /request[_ ]too[_ ]large/,
);

const BLOCKED =
  /flagged|moderation|content[_ ](filter|policy|management)|guardrail|invalid_prompt|bio_policy|policy[_ ]violation/i;

const OVERLOADED =
  /overloaded|rate[_ ]limit|throttl|too many (requests|tokens)|service unavailable|high demand|at capacity/i;

/** What the words alone tell, as of an error inside a stream, or one that an outside agent passes on. */
export function troubleInWords(text: string): Trouble | null {
  if (ACCOUNT.test(text)) return "account";
  if (OVERFLOW.test(text)) return "overflow";
  if (BLOCKED.test(text)) return "refused";
  return OVERLOADED.test(text) ? "overloaded" : null;
}

/** `text` is all that the provider said. A call that broke off has no status. */
export function troubleOf(status: number | undefined, text: string): Trouble {
  const said = troubleInWords(text);
  if (status === undefined || status >= 500 || [408, 409, 424, 429].includes(status)) return said ?? "overloaded";
  if (status === 403 && said === "refused") return said;
  if ([401, 402, 403, 404, 405, 407, 410].includes(status)) return "account";
  return said ?? (status === 413 ? "overflow" : "refused");
}

const STATED_LIMIT =
  /(?:maximum (?:context|prompt) length (?:is|of)|tokens allowed|context size|limit(?: of)?|tokens >|n_ctx)\W{0,3}(\d[\d,]{3,})/i;

/** The tokens that a model takes, if its complaint of an overflow names them. */
export function statedContextTokens(text: string): number | null {
  const digits = STATED_LIMIT.exec(text)?.[1];
  return digits ? Number(digits.replaceAll(",", "")) : null;
}

/** What a call can do without, by the words in which a provider turns it away. */
const SETTING_WORDS = {
  temperature: /temperature/i,
  seed: /\bseed\b/i,
  effort: /effort|thinking[_ ]?level|not support (thinking|reasoning)/i,
  "forced tool call": /tool[_ ]?choice|forced tool/i,
  "cache marker": /cache[_ ]?(control|point)|prompt caching/i,
};

export type Setting = keyof typeof SETTING_WORDS;

/** New models drop settings faster than libraries learn of it. */
export function settingBlamed(text: string, sent: readonly Setting[]): Setting | undefined {
  return sent.find((setting) => SETTING_WORDS[setting].test(text));
}

export function blamesReplyLength(text: string): boolean {
  return /max(imum)?[_ ]?(output[_ ]?|completion[_ ]?)?tokens/i.test(text);
}
