/** A shorter value, such as "test", would be found all over the source. */
export const MIN_SECRET_LENGTH = 8;

const SECRET_NAME =
  /((^|_)(KEY|PASS|PAT|CREDENTIALS?|AUTH|DSN)|WEBHOOK(_URL)?$|(SQL|DB)_PWD|(API|ACCESS|SECRET|PRIVATE)KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE))($|_)/i;
/** These say where a secret is or how it is used, such as `TOKEN_FILE`. */
const NAME_OF_SETTING = /_(FILE|PATH|DIR|SOCK|HOST|DOMAIN|HEADER|NAME|TYPE|METHOD|ALGORITHM|PROVIDER|PREFIX|TTL)$/i;

/** Stands for a value that comes later: `${KEY}`, `<password>`, `%s`, `***`, or a placeholder of ours. */
const STAND_IN = /^(\$[A-Z_][A-Z\d_]*$|[<{[]|%[sv(]|(.)\2*$)|[$#]\{|\{\{/;
const PATH_OR_ADDRESS = /^(\.{0,2}\/|~\/|[a-z][a-z0-9+.:-]{0,30}:\/\/)/;
/** A number, a date, a version, a mail address, a host or a file's name. */
const EVERYDAY_FORM = /^(v?[\d.,:TZ+-]+[a-z]{0,4}|[\w.+-]+@[\w.-]+|[a-z\d/_.-]+\.[a-z]{2,12}(:\d+)?)$/;
const MAX_EVERYDAY_LENGTH = 200;

/** Takes `apiKey` and `api-key` as `API_KEY`. */
export function isSecretName(name: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, "_");
  return SECRET_NAME.test(words) && !NAME_OF_SETTING.test(words);
}

/** Whether a value that stands where a secret belongs could be one. A plain word, such as "postgres", is not. */
export function couldBeSecret(value: string): boolean {
  return value.length >= MIN_SECRET_LENGTH && !/^[a-z]{1,15}$/.test(value) && !STAND_IN.test(value);
}

/** Whether a value is an everyday setting, under a name that does not tell. */
export function isOrdinary(value: string): boolean {
  if (!couldBeSecret(value) || /\s/.test(value) || PATH_OR_ADDRESS.test(value)) return true;
  return value.length <= MAX_EVERYDAY_LENGTH && EVERYDAY_FORM.test(value);
}

/** Whether a value looks like a key by itself: "eu-central-1" and "my-shop-api" do not. */
export function looksLikeKey(value: string): boolean {
  if (value.length < 12 || isOrdinary(value) || !/[a-z]/i.test(value)) return false;
  const digits = value.replace(/\D/g, "").length;
  const changesOfCase = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  return digits >= 4 || (digits > 0 && changesOfCase > 0) || changesOfCase * 5 >= value.length;
}

const PASSWORD_NAME = /PASS(WORD|WD|PHRASE)?($|_)|SECRET|_PWD$/i;
const MIN_WEAK_LENGTH = 6;
/** What images, tutorials and switches use. These are all over a project's source, and known to anyone. */
export const STOCK_PASSWORD =
  /^(pass(word)?|secret|root|admin|test(ing)?|guest|postgres(ql)?|mysql|mariadb|mongo(db)?|redis|rabbitmq|elastic|minioadmin|docker|example|changeme|changeit|default|dummy|develop(ment)?|production|staging|local(host)?|(en|dis)abled|required|optional|undefined)$/i;

const NAME_OF_CREDENTIAL = /(PASS(WORD|WD|PHRASE)?|SECRET|_PWD|TOKEN|(API|ACCESS|PRIVATE)_?KEY)$/i;
const SWITCH = /^(true|false|yes|no|on|off|none|null|\d{0,2})$/i;

/** A credential that only its own name, just before it, tells from other words and numbers. */
export function isShortCredential(name: string, value: string): boolean {
  const isValue = !couldBeSecret(value) && !STAND_IN.test(value) && !SWITCH.test(value) && !STOCK_PASSWORD.test(value);
  return isValue && isSecretName(name) && NAME_OF_CREDENTIAL.test(name);
}

/** A password that is too short or plain to be sought inside other words. */
export function isWeakPassword(name: string, value: string): boolean {
  const isWord = value.length >= MIN_WEAK_LENGTH && !/\s|^\d+[a-z]{0,2}$/.test(value) && !STAND_IN.test(value);
  return (
    isWord && !couldBeSecret(value) && !STOCK_PASSWORD.test(value) && isSecretName(name) && PASSWORD_NAME.test(name)
  );
}
