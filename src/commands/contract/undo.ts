import { pathMatcher } from "../../base/globs.ts";
import { listSome } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { buildsOf } from "../../contract/build-files.ts";
import { type Contract, contractOfSeal, resolveContract, type WorkingState } from "../../contract/contract.ts";
import { isHookSettings } from "../../contract/hook-settings.ts";
import { isManifest } from "../../contract/manifests.ts";
import { readSessionSeal } from "../../contract/seal.ts";
import { readWatch } from "../../hooks/watch/watch.ts";
import { openSandboxedRepo } from "../../repo/read-only.ts";
import { type Change, diffTrees } from "../../repo/trees.ts";
import { readDespiteConfig } from "../../runs/project.ts";
import { takeBack } from "../../runs/review.ts";
import { fromRoot } from "./typed-path.ts";

export interface Undone {
  restored: string[];
  removed: string[];
  /** The folder that holds what was discarded; null if there was nothing to undo. */
  savedIn: string | null;
}

/** Between turns the hooks' seal is not in force, but it is what a file in dispute goes back to. */
async function contractFor(state: WorkingState, isNamed: (file: string) => boolean): Promise<Contract> {
  const seal = readSessionSeal(state.repo);
  const contract = await resolveContract(state);
  const isDisputed = readWatch(state.repo)?.disputes.some(({ path }) => isNamed(path));
  return seal && isDisputed && !contract.seal ? contractOfSeal(state, seal) : contract;
}

async function treeOf({ repo }: WorkingState, ref: string): Promise<string> {
  const query = ["rev-parse", "--verify", "-q", "--end-of-options", `${ref}^{tree}`];
  const tree = await repo.git.text(query, { allow: [1] });
  if (tree) return tree;
  throw new Refusal("REF_UNKNOWN", { problem: `${ref} names no commit.`, remedy: "Try `--to HEAD`." });
}

/** Otherwise `--to` would be a way past the gate. */
function requireSource(contract: Contract, changes: Change[]): void {
  const { isBuildFile } = buildsOf(contract.suites);
  const isGuarded = (file: string): boolean =>
    contract.frozen.has(file) || contract.steers(file) || isManifest(file) || isBuildFile(file) || isHookSettings(file);
  const guarded = changes.map(({ path }) => path).filter(isGuarded);
  if (guarded.length === 0) return;
  throw new Refusal("UNDO_FROZEN", {
    problem: `${listSome(guarded)} belongs to the contract, and can go back only to the contract's version.`,
    remedy: "Leave out --to.",
  });
}

async function requireKnown({ repo, tree }: WorkingState, target: string, pattern: string): Promise<void> {
  const holds = (where: string): Promise<string> => repo.git.text(["ls-tree", "--name-only", where, "--", pattern]);
  if (pattern.includes("*") || (await holds(tree)) || (await holds(target))) return;
  throw new Refusal("PATH_NOT_FOUND", {
    problem: `${pattern} is no file that git tracks or could track, so there is no version to go back to.`,
    remedy: "Check the spelling, and that git does not ignore it.",
  });
}

/** Sets files back to the contract's version, or to a commit's. What they held is saved first. */
export async function undo(cwd: string, typedPaths: string[], ref: string | undefined): Promise<Undone> {
  const { state } = await readDespiteConfig(await openSandboxedRepo(cwd));
  const { repo, tree } = state;
  const patterns = typedPaths.map((typed) => fromRoot(repo, cwd, typed));
  const isNamed = pathMatcher(patterns);
  const contract = await contractFor(state, isNamed);
  const target = ref === undefined ? contract.tree : await treeOf(state, ref);
  for (const pattern of patterns) await requireKnown(state, target, pattern);
  const changes = (await diffTrees(repo, tree, target)).filter(({ path }) => isNamed(path));
  if (changes.length === 0) return { restored: [], removed: [], savedIn: null };
  if (target !== contract.tree) requireSource(contract, changes);

  const pathsOf = (some: Change[]): string[] => some.map(({ path }) => path);

  return {
    restored: pathsOf(changes.filter(({ after }) => after)),
    removed: pathsOf(changes.filter(({ after }) => !after)),
    savedIn: await takeBack(state, changes),
  };
}
