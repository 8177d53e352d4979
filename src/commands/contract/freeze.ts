import { pathMatcher } from "../../base/globs.ts";
import { Refusal } from "../../base/refusal.ts";
import { addThaw, clearAmendments } from "../../contract/amendments.ts";
import { compareWithContract } from "../../contract/compare.ts";
import { resolveContract } from "../../contract/contract.ts";
import { changeReview } from "../../contract/requests.ts";
import { dropSeal, findSeal, orphanedSeals, type Seal, saveSeal } from "../../contract/seal.ts";
import { sealWorkingTree } from "../../contract/sealing.ts";
import { restoreLasting } from "../../repo/lasting-state.ts";
import { openRepo, readHead } from "../../repo/repo.ts";
import { recordDecision } from "../../runs/decider.ts";
import { openProject, requireSuites } from "../../runs/project.ts";
import { fromRoot } from "./typed-path.ts";
import { type ContractView, viewContract } from "./view.ts";

export async function freeze(cwd: string, typedPaths: string[], pins: string[]): Promise<ContractView> {
  const state = await openProject(cwd);
  const { repo } = state;
  const paths = typedPaths.map((typed) => fromRoot(repo, cwd, typed));
  const contract = await sealWorkingTree(state, paths, pins);
  requireSuites(contract.suites);
  const held = [...contract.frozen.keys()];
  const unmatched = paths.find((pattern) => !held.some(pathMatcher([pattern])));
  if (unmatched) {
    throw new Refusal("PATH_NOT_FOUND", {
      problem: `${unmatched} matches no file that git tracks or could track. Nothing was sealed.`,
      remedy: "Check the spelling, and that git does not ignore it.",
    });
  }
  await saveSeal(repo, contract.seal);
  clearAmendments(repo);
  await changeReview(repo, () => null);
  await recordDecision(repo, { action: "freeze", subject: contract.tree, reason: null });
  return viewContract(state, { ...contract, origin: "seal" });
}

/** Returns whether there was a seal to drop. */
export async function unfreeze(cwd: string): Promise<boolean> {
  const repo = await openRepo(cwd);
  const [head] = await Promise.all([readHead(repo), restoreLasting(repo)]);
  let dropped = false;
  const drop = async (seal: Seal): Promise<void> => {
    await dropSeal(repo, seal);
    await recordDecision(repo, { action: "unfreeze", subject: seal.tree, reason: null });
    dropped = true;
  };
  // A branch's own seal may cover an inherited one, which would apply next.
  for (let seal = await findSeal(repo, head); seal; seal = await findSeal(repo, head)) await drop(seal);
  // Nobody can go back to a deleted branch to drop its seal there.
  if (!dropped) for (const seal of await orphanedSeals(repo)) await drop(seal);
  return dropped;
}

export interface ThawTerms {
  minutes: number;
  reason?: string;
}

/** Opens a path for a while. What it holds when the time is up is the contract. */
export async function thaw(cwd: string, typed: string, terms: ThawTerms): Promise<{ path: string; until: string }> {
  const state = await openProject(cwd);
  const contract = await resolveContract(state);
  const pattern = fromRoot(state.repo, cwd, typed);
  const held = [...contract.frozen.keys(), ...contract.manifests, ...contract.regions];
  const { refused } = await compareWithContract(state.repo, contract, state.tree);
  if (![...held, ...refused.map((change) => change.path)].some(pathMatcher([pattern])) && !contract.steers(pattern)) {
    throw new Refusal("NOT_FROZEN", {
      problem: `${pattern} is not frozen, so there is nothing to thaw.`,
      remedy: "`fairgreen status --all` lists the frozen files.",
    });
  }
  const until = new Date(Date.now() + terms.minutes * 60_000);
  addThaw(state.repo, { pattern, until: until.getTime() });
  // A thaw answers the question of whose a change was. A request still needs its review.
  const isThawed = pathMatcher([pattern]);
  await changeReview(
    state.repo,
    (open) => open && { ...open, doubts: open.doubts.filter(({ path }) => !isThawed(path)) },
  );
  const reason = [terms.reason, `until ${until.toISOString()}`].filter(Boolean).join("; ");
  await recordDecision(state.repo, { action: "thaw", subject: pattern, reason });
  return { path: pattern, until: until.toISOString() };
}
