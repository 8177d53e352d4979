import { destination, type Logger, levels, pino, stdTimeFunctions } from "pino";
import { Refusal } from "./refusal.ts";

export type { Logger };

/** One JSON object a line, on standard error. A person at a terminal sees only what went wrong. */
export function openLogger(name: string): Logger {
  const level = process.env.FAIRGREEN_LOG_LEVEL?.trim().toLowerCase() || (process.stderr.isTTY ? "warn" : "info");
  if (level !== "silent" && !Object.hasOwn(levels.values, level)) {
    throw new Refusal("LOG_LEVEL_INVALID", {
      problem: `FAIRGREEN_LOG_LEVEL is "${level}".`,
      remedy: "Set it to debug, info, warn, error or silent.",
    });
  }
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ name, level, formatters, timestamp: stdTimeFunctions.isoTime }, destination(2));
}
