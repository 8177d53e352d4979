import { inspect } from "node:util";
import { parse } from "yaml";
import { messageOf, Refusal } from "../base/refusal.ts";
import { configSchema } from "./schema.ts";

export const STABLY_FILE = "stably.yaml";
export const STABLY_RULES_FILE = "STABLY-FIX.md";

export const STABLY_DIFFERENCES = [
  "Limits count per cause, not per test: fifty tests with one cause are one issue.",
  "A change to a test always waits for a person. `autofix` fixes the source, and `draftHeals` drafts changes to tests.",
];

const SPENDING_LIMIT = /budget|usd|max_?turns/i;
/** An alias can make a mapping hold itself. */
const MAX_DEPTH = 5;

type Mapping = Record<string, unknown>;

export interface FromStably {
  fix: Mapping;
  schedules: Record<string, Mapping>;
  /** Prose for the fixer, from `agent.fix.rules`. */
  rules: string;
  /** The keys that have no counterpart here, or a value that we would refuse. */
  notCarried: string[];
  /** The limits on spending among them, each with its value. */
  unreadLimits: string[];
}

const isMapping = (value: unknown): value is Mapping =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const entriesOf = (value: unknown): [string, unknown][] => (isMapping(value) ? Object.entries(value) : []);
const isValid = (config: object): boolean => configSchema.safeParse(config).success;

function words(args: unknown): unknown {
  if (typeof args !== "string") return args;
  return (args.match(/(?:[^\s"']+|"[^"]*"|'[^']*')+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );
}

function scheduleFrom(name: string, given: unknown, notCarried: string[]): Mapping | null {
  const schedule: Mapping = { cron: isMapping(given) ? given.cron : undefined };
  if (!isValid({ schedules: { [name]: schedule } })) return null;
  for (const [key, value] of entriesOf(given)) {
    const setting = key === "stablyTestArgs" ? { args: words(value) } : { [key]: value };
    if (isValid({ schedules: { [name]: { ...schedule, ...setting } } })) Object.assign(schedule, setting);
    else notCarried.push(`schedules.${name}.${key}`);
  }
  return schedule;
}

function read(text: string): Mapping {
  try {
    return parse(text, { merge: true }) ?? {};
  } catch (error) {
    throw new Refusal("STABLY_INVALID", {
      problem: `${STABLY_FILE}: ${messageOf(error)}`,
      remedy: "Correct it, or move it away.",
    });
  }
}

/** Every setting that looks like a limit on spending, wherever it stands. */
function limitsIn(value: unknown, place: string[] = []): [string, unknown][] {
  if (typeof value !== "object" || value === null || place.length > MAX_DEPTH)
    return SPENDING_LIMIT.test(place.at(-1) ?? "") ? [[place.join("."), value]] : [];
  const parts = Object.entries(value).flatMap(([key, part]) => limitsIn(part, [...place, key]));
  const isLimit = place.length === 3 && place[1] === "fix" && SPENDING_LIMIT.test(place[2] ?? "");
  return isLimit ? [[place.join("."), value]] : parts;
}

/** Our default in the place of a limit could spend far more than was meant. */
export function requireLimitsRead({ unreadLimits: [unread] }: FromStably): void {
  if (!unread) return;
  throw new Refusal("STABLY_INVALID", {
    problem: `${STABLY_FILE}: ${unread} cannot be read as a limit, and our own default may be higher.`,
    remedy:
      "Write it under agent.fix as maxBudgetUsd or maxTurnsPerIssue, a plain number without quotes. Or choose with --budget.",
  });
}

/** A setting is carried over if our own config would take it as it is. */
export function readStably(text: string): FromStably {
  const whole = read(text);
  const { agent, schedules, autofix, ...others } = whole;
  const { fix, ...otherAgentKeys } = isMapping(agent) ? agent : ({} as Mapping);
  const notCarried = [...Object.keys(others), ...Object.keys(otherAgentKeys).map((key) => `agent.${key}`)];
  const result: FromStably = { fix: {}, schedules: {}, rules: "", notCarried, unreadLimits: [] };
  for (const [key, value] of entriesOf(fix)) {
    if (key === "rules" && typeof value === "string") result.rules = value;
    else if (isValid({ agent: { fix: { [key]: value } } })) result.fix[key] = value;
    else notCarried.push(`agent.fix.${key}`);
  }
  for (const [name, given] of entriesOf(schedules)) {
    const schedule = scheduleFrom(name, given, notCarried);
    // Stably's `autofix` repairs tests, which here is `draftHeals`.
    const fixes = schedule?.autofix ?? autofix === true;
    if (schedule) result.schedules[name] = { ...(fixes ? { draftHeals: "paid" } : {}), ...schedule, autofix: fixes };
    else notCarried.push(`schedules.${name}`);
  }
  result.unreadLimits = limitsIn(whole)
    // One that is carried over may stand elsewhere too, under an anchor.
    .filter(([key, value]) => result.fix[key.split(".").at(-1) ?? ""] !== value)
    .map(([key, value]) => `${key}: ${inspect(value, { depth: 1 })}`);
  return result;
}
