import { Refusal } from "../../base/refusal.ts";
import { CONFIG_FILE } from "../../config/file-name.ts";
import { parseConfig } from "../../config/parse.ts";
import { type Contract, describeContract, type WorkingState } from "../../contract/contract.ts";
import { suitesOf } from "../../contract/suites.ts";
import { remoteDefaultBranch } from "../../repo/default-branch.ts";
import { mergeBase, type Repo } from "../../repo/repo.ts";
import { readLinkedText } from "../../repo/trees.ts";

const FETCH_ALL = "set `fetch-depth: 0` on actions/checkout, or `GIT_DEPTH: 0` on GitLab";

export async function findMergeBase(repo: Repo, ref: string): Promise<string> {
  const query = ["rev-parse", "--verify", "-q", "--end-of-options", `${ref}^{commit}`];
  const [commit, shallow] = await Promise.all([
    repo.git.text(query, { allow: [1, 128] }),
    repo.git.text(["rev-parse", "--is-shallow-repository"]),
  ]);
  const found = commit && (await mergeBase(repo, commit, "HEAD"));
  // With part of the history cut off, a common ancestor need not be the nearest, unless it is the base itself.
  if (shallow === "true" && (!commit || found !== commit)) {
    throw new Refusal("SHALLOW_CLONE", {
      problem: `This clone is shallow, so it cannot tell where HEAD left ${ref}.`,
      remedy: `Run: git fetch --unshallow origin "+refs/heads/*:refs/remotes/origin/*". In CI, ${FETCH_ALL}.`,
    });
  }
  if (!commit) {
    const branch = (await remoteDefaultBranch(repo)) ?? "BRANCH";
    throw new Refusal("BASE_UNKNOWN", {
      problem: `"${ref}" names no commit in this clone.`,
      remedy: `Run \`git fetch origin\`, and name the branch as in \`--base origin/${branch}\`. In CI, ${FETCH_ALL}.`,
    });
  }
  if (found) return found;
  throw new Refusal("BASE_UNRELATED", {
    problem: `HEAD and ${ref} have no commit in common.`,
    remedy: "Name the branch that this one is to be merged into.",
  });
}

/** The tests and the config of the merge base. Seals, thaws and approvals on this machine play no part. */
export async function baseContract(state: WorkingState, commit: string): Promise<Contract> {
  const { repo } = state;
  const tree = await repo.git.text(["rev-parse", `${commit}^{tree}`]);
  const text = await readLinkedText(repo, tree, CONFIG_FILE);
  const config = parseConfig(text ?? "", { label: `the merge base's ${CONFIG_FILE}` });
  if ((await suitesOf(repo, tree, config)).length === 0) {
    // The branch brings the first suite. The rules, and what is frozen, still come from the base.
    const first = await suitesOf(repo, state.tree, state.config);
    config.suites = Object.fromEntries(first.map(({ name, ...suite }) => [name, suite]));
  }
  return describeContract(repo, { origin: "base", tree, seal: null, config });
}
