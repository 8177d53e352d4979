import { parse } from "yaml";
import { messageOf, Refusal } from "../base/refusal.ts";
import { configSchema } from "./schema.ts";

export const STABLY_FILE = "stably.yaml";
export const STABLY_RULES_FILE = "STABLY-FIX.md";

export const STABLY_DIFFERENCES = [
  "Limits count per cause, not per test: fifty tests with one cause are one issue.",
  "A change to a test always waits for a person. `fix` changes only the source.",
];

type Mapping = Record<string, unknown>;

export interface FromStably {
  fix: Mapping;
  schedules: Record<string, Mapping>;
  /** Prose for the fixer, from `agent.fix.rules`. */
  rules: string;
  /** The keys that have no counterpart here, or a value that we would refuse. */
  notCarried: string[];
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
    return parse(text) ?? {};
  } catch (error) {
    throw new Refusal("STABLY_INVALID", {
      problem: `${STABLY_FILE}: ${messageOf(error)}`,
      remedy: "Correct it, or move it away.",
    });
  }
}

/** A setting is carried over if our own config would take it as it is. */
export function readStably(text: string): FromStably {
  const { agent, schedules, autofix, ...others } = read(text);
  const { fix, ...otherAgentKeys } = isMapping(agent) ? agent : ({} as Mapping);
  const notCarried = [...Object.keys(others), ...Object.keys(otherAgentKeys).map((key) => `agent.${key}`)];
  const result: FromStably = { fix: {}, schedules: {}, rules: "", notCarried };
  for (const [key, value] of entriesOf(fix)) {
    if (key === "rules" && typeof value === "string") result.rules = value;
    else if (isValid({ agent: { fix: { [key]: value } } })) result.fix[key] = value;
    else notCarried.push(`agent.fix.${key}`);
  }
  for (const [name, given] of entriesOf(schedules)) {
    const schedule = scheduleFrom(name, given, notCarried);
    if (schedule) result.schedules[name] = { ...schedule, autofix: schedule.autofix ?? autofix === true };
    else notCarried.push(`schedules.${name}`);
  }
  return result;
}
