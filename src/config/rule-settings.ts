import { pathMatcher } from "../base/globs.ts";
import type { Config } from "./schema.ts";

/** Whether a rule is in force: at all, or for one path. */
export function ruleApplies({ rules }: Config, rule: string, path: string | null = null): boolean {
  const setting = Object.hasOwn(rules, rule) ? rules[rule] : undefined;
  if (typeof setting !== "object") return setting !== "off";
  return path === null || !pathMatcher(setting.exempt)(path);
}
