import os from "node:os";
import path from "node:path";
import picomatch from "picomatch";
import { pathMatcher, pathSources } from "../base/globs.ts";
import { escapeRegExp } from "../base/text.ts";
import { HOOK_SETTINGS } from "../clients/facts.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import type { Config } from "../config/schema.ts";
import { openThaws } from "../contract/amendments.ts";
import type { Contract } from "../contract/contract.ts";
import { PYTHON_START_UP } from "../contract/naming.ts";
import { requestMatcher } from "../contract/requests.ts";
import { settingsGlobs, steeringNames } from "../contract/suites.ts";
import type { Repo } from "../repo/repo.ts";
import type { CustomRule, GatePolicy } from "./policy.ts";
import { GATE_RULES } from "./rules.ts";

const anyOf = (sources: readonly string[]): string => `(?:${sources.join("|")})`;

const except = (exempt: readonly string[], source: string): string =>
  exempt.length > 0 ? `^(?!${anyOf(exempt)})(?=.*?${source})` : source;

/** A runner's config counts only in a folder that holds a frozen test. */
function steeringSources(contract: Contract): string[] {
  const names = steeringNames(contract.suites).map((glob) => picomatch.makeRe(glob, { dot: true }).source.slice(1, -1));
  const prefixes = [...contract.governing].map((folder) => (folder === "." ? "" : `${escapeRegExp(folder)}/`));
  const settings = settingsGlobs(contract.suites).map((glob) => picomatch.makeRe(glob, { dot: true }).source);
  return [PYTHON_START_UP.source, ...settings, ...(names.length > 0 ? [`^${anyOf(prefixes)}${anyOf(names)}$`] : [])];
}

function customRules(config: Config): CustomRule[] {
  const inForce = Object.entries(config.gate.rules).filter(([id]) => ruleApplies(config, id));
  return inForce.map(([id, { reason, command, paths = [] }]) => {
    const [program, ...args] = command?.split(/\s+/) ?? [];
    const setting = config.rules[id];
    const exempt = typeof setting === "object" ? pathSources(setting.exempt) : [];
    return { id, reason, program, args, paths: pathSources(paths).map((source) => except(exempt, source)) };
  });
}

/**
 * What the gate needs to know of a contract. `ignored` is the snapshot's list. `requested` is given where the agent can
 * ask to change a test, and holds the paths that it has asked for.
 */
export function gatePolicyFor(
  repo: Repo,
  contract: Contract,
  ignored: readonly string[],
  requested?: string[],
): GatePolicy {
  const { config } = contract;
  const thawed = openThaws(repo).map(({ pattern }) => pattern);
  const isThawed = pathMatcher(thawed);
  const opened = [...thawed, ...(requested ?? [])];
  const isRequested = requestMatcher(requested ?? []);
  const holds = (rule: string, file: string): boolean =>
    !isThawed(file) && !isRequested(file) && ruleApplies(config, rule, file);
  const ignoredPaths = ignored.map((entry) => escapeRegExp(entry.replace(/\/$/, "")));
  return {
    root: repo.root,
    home: os.homedir(),
    frozen: [...contract.frozen]
      .filter(([file, reason]) => holds(reason === "runner" ? "runner-config" : "frozen-file", file))
      .map(([file]) => file),
    steering: ruleApplies(config, "runner-config")
      ? steeringSources(contract).map((source) => except(pathSources(opened), source))
      : [],
    manifests: contract.manifests.filter((file) => holds("runner-config", file)),
    ownFiles: [
      repo.stateDir,
      path.join(repo.commonDir, "refs", "fairgreen"),
      ...HOOK_SETTINGS.filter((file) => holds("hook-settings", file)).map((file) => path.join(repo.root, file)),
    ],
    ignored: ignoredPaths.length > 0 ? [`^${anyOf(ignoredPaths)}(?:/|$)`] : [],
    created: [],
    takesRequests: requested !== undefined,
    isPartlyOpen: opened.length > 0,
    off: GATE_RULES.map(({ id }) => id).filter((id) => !ruleApplies(config, id)),
    custom: customRules(config),
  };
}
