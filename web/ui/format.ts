const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
/** By this much, the server's clock may be ahead of the browser's. */
const CLOCK_SKEW = 10_000;

const relative = new Intl.RelativeTimeFormat("en", { style: "short" });

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function lastRuns(runs: number): string {
  return runs === 1 ? "the last run" : `the last ${count(runs)} runs`;
}

export function percent(share: number): string {
  return share.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });
}

/** As the command line shortens it. */
export function shortId(id: string): string {
  return id.slice(-8);
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < MINUTE) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)} min ${Math.floor((ms % MINUTE) / 1000)} s`;
  return `${Math.floor(ms / HOUR)} h ${Math.floor((ms % HOUR) / MINUTE)} min`;
}

/** In the reader's own locale and time zone. */
export function dateTime(iso: string): string {
  return new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function fromNow(iso: string, now: number): string {
  const offset = Date.parse(iso) - now;
  const distance = Math.abs(offset);
  if (distance < MINUTE) return offset > CLOCK_SKEW ? "in under a minute" : "just now";
  if (distance < HOUR) return relative.format(Math.trunc(offset / MINUTE), "minute");
  if (distance < DAY) return relative.format(Math.trunc(offset / HOUR), "hour");
  if (distance < 14 * DAY) return relative.format(Math.trunc(offset / DAY), "day");
  return new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium" });
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** `gave-up` reads "Gave up". */
export function sentenceCase(word: string): string {
  return capitalized(word.replaceAll("-", " "));
}

export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** Days in UTC, as the server counts them, oldest first. */
export function lastDays(days: number): string[] {
  return Array.from({ length: days }, (_, index) =>
    new Date(Date.now() - (days - 1 - index) * DAY).toISOString().slice(0, 10),
  );
}

/** Git's user is recorded with an address, which only the audit log shows. */
export function person(name: string): string {
  return name.replace(/ <[^<>]*>$/, "");
}

/** Marks a sum in which a call counts at the most that it could cost. */
export function estimated(spend: string, isEstimate = false): string {
  return isEstimate ? `${spend} (estimate)` : spend;
}
