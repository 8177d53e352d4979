import path from "node:path";
import { pathMatcher } from "../base/globs.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import { type Change, type Entry, SYMLINK_MODE, type TextChange } from "../repo/trees.ts";
import type { Builds } from "./build-files.ts";
import type { Contract } from "./contract.ts";
import { breach, type Finding, FROZEN_RULE, note } from "./findings.ts";
import { isHookSettings, weakenedHooks, weakensHooks } from "./hook-settings.ts";
import { changedTestKeys, isManifest } from "./manifests.ts";
import { shadowedBy } from "./shadows.ts";

export type Sorted = { as: "source" | "additions" } | { as: "refused"; finding: Finding; restored?: Entry };

/** All that sorting asks about, so that it needs no repository. */
export interface SortingTerms {
  contract: Contract;
  builds: Builds;
  /** Whether the changed tree holds a file. */
  exists(file: string): boolean;
  brokenRegions(change: Change, text: TextChange): Promise<{ finding: Finding; restored?: Entry } | null>;
}

const SOURCE: Sorted = { as: "source" };

const isGoTest = (file: string): boolean => file.endsWith("_test.go");

function refuse(contract: Contract, finding: Finding): Sorted {
  return ruleApplies(contract.config, finding.rule, finding.path) ? { as: "refused", finding } : SOURCE;
}

async function isOnlyReformatted({ path, before, after }: TextChange): Promise<boolean> {
  if (before === null || after === null) return false;
  const { isPureReformat } = await import("../syntax/same-meaning.ts");
  return isPureReformat(path, before, after);
}

async function sortFrozen(contract: Contract, change: Change, text: TextChange): Promise<Sorted> {
  const { path: file, before, after } = change;
  const isLink = before?.mode === SYMLINK_MODE || after?.mode === SYMLINK_MODE;
  if (!isLink && (before?.blob === after?.blob || (before?.mode === after?.mode && (await isOnlyReformatted(text))))) {
    const message = `${file} changed only in form. The tests must pass with both forms.`;
    return { as: "refused", finding: note("reformatted", file, message) };
  }
  const rule = contract.frozen.get(file) === "runner" ? "runner-config" : "frozen-file";
  return refuse(contract, breach(rule, file, `${file} was ${after ? "edited" : "deleted"}: ${FROZEN_RULE}.`));
}

function sortManifest(contract: Contract, { path: file, before, after }: TextChange): Sorted {
  const counts = contract.governing.has(path.posix.dirname(file)) || file.endsWith("entry_points.txt");
  const keys = counts ? changedTestKeys(file, before, after, contract.suites) : [];
  return keys.length > 0 ? refuseKeys(contract, file, keys) : SOURCE;
}

function refuseKeys(contract: Contract, file: string, keys: string[]): Sorted {
  return refuse(contract, breach("runner-config", file, `${keys.join(", ")} changed in ${file}: ${FROZEN_RULE}.`));
}

/** Null if no setting of the tests changed, so that it is sorted like any other file. */
function sortBuildFile(contract: Contract, builds: Builds, text: TextChange, { after }: Change): Sorted | null {
  if (pathMatcher(contract.config.contract.open)(text.path)) return null;
  // The text behind a link could be changed unseen.
  const keys = after?.mode === SYMLINK_MODE && builds.isBuildFile(text.path) ? ["The link"] : builds.changedKeys(text);
  return keys.length > 0 ? refuseKeys(contract, text.path, keys) : null;
}

async function sortRegions(
  { contract, brokenRegions }: SortingTerms,
  change: Change,
  text: TextChange,
): Promise<Sorted> {
  const broken = ruleApplies(contract.config, "frozen-file", change.path) && (await brokenRegions(change, text));
  return broken ? { as: "refused", ...broken } : SOURCE;
}

/** Go builds the test files of a folder into one program, so these run before its frozen tests too. */
function sortNewGoTest(contract: Contract, { path: file, after }: TextChange): Sorted {
  const hook = /^\s*func\s+(TestMain|init)\s*\(/m.exec(after ?? "")?.[1];
  const isNeighbour = (other: string): boolean =>
    isGoTest(other) && path.posix.dirname(other) === path.posix.dirname(file);
  if (!hook || ![...contract.frozen.keys()].some(isNeighbour))
    return contract.isTestSide(file) ? { as: "additions" } : SOURCE;
  const message = `${file} is new, and its ${hook} would steer the frozen tests of its package: ${FROZEN_RULE}.`;
  return refuse(contract, breach("runner-config", file, message));
}

function sortNew(contract: Contract, file: string, exists: (file: string) => boolean): Sorted {
  if (contract.steers(file)) {
    const message = `${file} is new, and would steer the runner for the frozen tests: ${FROZEN_RULE}.`;
    return refuse(contract, breach("runner-config", file, message));
  }
  const shadowed = shadowedBy(file, exists);
  if (shadowed) {
    const message = `${file} is new, and would be loaded in place of ${shadowed}. Change that file, or rename this one.`;
    return refuse(contract, breach("shadow-file", file, message));
  }
  if (file === CONFIG_FILE && contract.seal) {
    const message = `${file} is newer than the seal, so only its \`agent\` section applies. Run \`fairgreen freeze\` to use the rest.`;
    return { as: "refused", finding: note("config-waits", file, message) };
  }
  return contract.isTestSide(file) ? { as: "additions" } : SOURCE;
}

/** Whether a change is sorted by what the file says, and not by its path alone. */
export function needsText(contract: Contract, builds: Builds, { path: file, before }: Change): boolean {
  return (
    contract.frozen.has(file) ||
    contract.regions.has(file) ||
    (!before && isGoTest(file)) ||
    isManifest(file) ||
    builds.mayHoldKeys(file) ||
    isHookSettings(file)
  );
}

/** `text` is given for a change that needs it. */
export async function sortChange(terms: SortingTerms, change: Change, text?: TextChange): Promise<Sorted> {
  const { contract, builds, exists } = terms;
  const plainly = (): Sorted => (change.before ? SOURCE : sortNew(contract, change.path, exists));
  if (!text) return plainly();
  if (contract.frozen.has(change.path)) return sortFrozen(contract, change, text);
  if (contract.regions.has(change.path)) return sortRegions(terms, change, text);
  if (builds.mayHoldKeys(change.path)) return sortBuildFile(contract, builds, text, change) ?? plainly();
  if (isGoTest(change.path)) return sortNewGoTest(contract, text);
  if (!isHookSettings(change.path)) return sortManifest(contract, text);
  return weakensHooks(text.path, text.before, text.after) ? refuse(contract, weakenedHooks(text.path)) : SOURCE;
}
