import { Refusal } from "../../base/refusal.ts";
import { CONFIG_FILE } from "../../config/file-name.ts";
import { parseConfig } from "../../config/parse.ts";
import type { Config } from "../../config/schema.ts";
import { type Contract, describeContract } from "../../contract/contract.ts";
import { Git } from "../../repo/git.ts";
import { withPrivateIndex, writeTree } from "../../repo/private-index.ts";
import { openRepo, type Repo } from "../../repo/repo.ts";
import { readLinkedText } from "../../repo/trees.ts";
import { EVIDENCE } from "../run-record.ts";
import { edited, type RunFolder } from "./folder.ts";

export async function hasTree({ git }: Repo, tree: string): Promise<boolean> {
  return (await git.text(["cat-file", "-t", tree], { allow: [128] })) === "tree";
}

/** A new repository in an empty folder, holding an export's tree. Nothing is checked out yet. */
export async function unpackBundle(folder: string, bundle: string, tree: string): Promise<Repo> {
  await new Git(folder).bytes([
    "init",
    "--quiet",
    "--template=",
    ...(tree.length > 40 ? ["--object-format=sha256"] : []),
  ]);
  const repo = await openRepo(folder);
  await repo.git.bytes(["bundle", "unbundle", bundle], { allow: [1, 128] });
  if (!(await hasTree(repo, tree))) throw edited(`${EVIDENCE.bundle} does not hold the recorded tree`);
  return repo;
}

async function applyPatch(repo: Repo, from: string, patch: Buffer): Promise<string> {
  if (patch.length === 0) return from;
  return withPrivateIndex(repo, async (git) => {
    await git.bytes(["read-tree", from]);
    // A patch that does not apply leaves the tree as it was, which is then not the recorded one.
    await git.bytes(["apply", "--cached", "--whitespace=nowarn"], { input: patch, allow: [1, 128] });
    return writeTree(repo, git);
  });
}

async function rebuildTrees(repo: Repo, { recipe: { trees, commit }, patches }: RunFolder): Promise<void> {
  if (!(await hasTree(repo, trees.base))) {
    throw new Refusal("COMMIT_MISSING", {
      problem: `The run stems from commit ${commit}, which this clone does not have.`,
      remedy: `Run \`git fetch origin ${commit}\`, or ask its maker for \`fairgreen report ID --export DIR\`.`,
    });
  }
  const ofCommit = commit && (await repo.git.text(["rev-parse", "-q", "--verify", `${commit}^{tree}`], { allow: [1] }));
  if (ofCommit && ofCommit !== trees.base) throw edited("its first tree is not its commit's");
  if ((await applyPatch(repo, trees.base, patches.contract)) !== trees.contract) {
    throw edited(`${EVIDENCE.contractPatch} does not lead to the recorded contract`);
  }
  if ((await applyPatch(repo, trees.contract, patches.judged)) !== trees.judged) {
    throw edited(`${EVIDENCE.patch} does not lead to the recorded tree`);
  }
}

/** A variable whose value was scrubbed is left to the environment of whoever replays. */
function withoutScrubbed(config: Config): Config {
  const suites = Object.entries(config.suites).map(([name, suite]) => {
    const env = Object.entries(suite.env).filter(([, value]) => !value.includes("[secret "));
    return [name, { ...suite, env: Object.fromEntries(env) }];
  });
  return { ...config, suites: Object.fromEntries(suites) };
}

/** Rebuilds the trees as git objects. The config is the contract's own; the record's counts only where there is none. */
export async function rebuildContract(repo: Repo, folder: RunFolder): Promise<Contract> {
  await rebuildTrees(repo, folder);
  const { trees, frozenPaths, config: recorded } = folder.recipe;
  const text = await readLinkedText(repo, trees.contract, CONFIG_FILE);
  const own = text === undefined ? null : parseConfig(text, { label: `the recorded ${CONFIG_FILE}` });
  const fallback = withoutScrubbed(recorded);
  // A pull request may bring the first suite to a base whose config names none.
  const config = own ? { ...own, suites: Object.keys(own.suites).length > 0 ? own.suites : fallback.suites } : fallback;
  const contract = await describeContract(repo, {
    origin: "session",
    tree: trees.contract,
    seal: null,
    config,
    paths: frozenPaths,
  });
  return { ...contract, admitsAdditions: folder.recipe.options.admitsAdditions ?? false };
}
