import { type PathTest, parentsOf, pathMatcher } from "../base/globs.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import { parseConfig } from "../config/parse.ts";
import type { Config } from "../config/schema.ts";
import type { Suite } from "../config/suite-schema.ts";
import { mergedChanges } from "../repo/merge.ts";
import type { Head, Repo } from "../repo/repo.ts";
import type { Snapshot } from "../repo/snapshot.ts";
import { applyChanges, type Change, diffTrees, readLinkedText } from "../repo/trees.ts";
import { approvedChanges } from "./amendments.ts";
import { type FrozenReason, footprintOf } from "./footprint.ts";
import { ALWAYS_TEST_SIDE } from "./naming.ts";
import { rawHashes, type Seal, sealInForce, updateSeal } from "./seal.ts";
import { steeringMatcher, suitesOf, testFileMatcher } from "./suites.ts";
import { upstreamChanges } from "./upstream.ts";

/** A git tree, the paths frozen in it, and the settings under which it is judged. */
export interface Contract {
  /** `session`: the working tree as one command, or an agent's session, found it. `base`: a merge base. */
  origin: "head" | "seal" | "session" | "base";
  tree: string;
  seal: Seal | null;
  /** Whether a frozen file may change in ways that weaken no test. Not under a person's `freeze`, `guard` or `fix`. */
  admitsAdditions: boolean;
  config: Config;
  suites: Suite[];
  pins: string[];
  frozen: ReadonlyMap<string, FrozenReason>;
  /** Files of which only the test keys are frozen. */
  manifests: readonly string[];
  /** Source files of which only the tests inside are frozen. */
  regions: ReadonlySet<string>;
  /** Folders in which a runner's config would govern a frozen test. */
  governing: ReadonlySet<string>;
  submodules: readonly string[];
  links: readonly string[];
  /** These answer for any path, also one that the tree does not hold. */
  isTest: PathTest;
  isTestSide: PathTest;
  isHoldout: PathTest;
  steers: PathTest;
}

/** The user's project at one moment. */
export interface WorkingState extends Snapshot {
  repo: Repo;
  head: Head;
  /** From the file on disk, which may not be the contract's. */
  config: Config;
}

interface ContractParts {
  origin: Contract["origin"];
  tree: string;
  seal: Seal | null;
  config: Config;
  paths?: string[];
  pins?: string[];
}

export async function describeContract(repo: Repo, terms: ContractParts): Promise<Contract> {
  const { origin, tree, seal, paths = seal?.paths ?? [], pins = seal?.pins ?? [] } = terms;
  const listed = [...terms.config.contract.frozen, ...paths];
  const config = { ...terms.config, contract: { ...terms.config.contract, frozen: listed } };
  const suites = await suitesOf(repo, tree, config);
  const footprint = await footprintOf(repo, tree, config, suites);
  const governing = new Set(footprint.governing);
  const testFolders = new Set(footprint.testFolders);
  const [isOpen, isListed] = [pathMatcher(config.contract.open), pathMatcher(listed)];
  const [hasTestName, hasSteeringName] = [testFileMatcher(suites), steeringMatcher(suites, governing)];
  const [linkedTests, linkedHoldouts] = [new Set(footprint.linkedTests), new Set(footprint.linkedHoldouts)];
  const namedLikeTests = new Set(footprint.namedLikeTests);
  const hasHoldoutName = pathMatcher(config.contract.holdout);
  const isTest = (file: string): boolean =>
    ((hasTestName(file) && !namedLikeTests.has(file)) || linkedTests.has(file)) && !isOpen(file);
  const inTestFolder = (file: string): boolean =>
    ALWAYS_TEST_SIDE.test(file) || parentsOf(file).some((folder) => testFolders.has(folder));
  return {
    origin,
    tree,
    seal,
    admitsAdditions: origin === "head" || origin === "base" || seal?.byHooks === true,
    config,
    suites,
    governing,
    isTest,
    pins: [...config.contract.pins, ...pins],
    frozen: new Map(footprint.frozen),
    manifests: footprint.manifests,
    regions: new Set(footprint.regions),
    submodules: footprint.submodules,
    links: footprint.links,
    isTestSide: (file) => isTest(file) || isListed(file) || (inTestFolder(file) && !isOpen(file)),
    isHoldout: (file) => hasHoldoutName(file) || linkedHoldouts.has(file),
    steers: (file) => hasSteeringName(file) && !isOpen(file),
  };
}

/** A first config is welcome, but under a seal it cannot change what was sealed. */
export async function configOf(state: WorkingState, tree: string, seal: Seal | null): Promise<Config> {
  if (tree === state.tree) return state.config;
  const text = await readLinkedText(state.repo, tree, CONFIG_FILE);
  if (text !== undefined) return parseConfig(text, { label: `${seal ? "the sealed" : "HEAD's"} ${CONFIG_FILE}` });
  return seal ? { ...parseConfig(""), agent: state.config.agent } : state.config;
}

/** Takes in what a person approved and what came from upstream. A seal moves for good. */
async function amend(
  state: WorkingState,
  tree: string,
  seal: Seal | null,
): Promise<Pick<ContractParts, "tree" | "seal">> {
  const { repo, head } = state;
  const changes = await diffTrees(repo, tree, state.tree);
  const upstream = await upstreamChanges(repo, { sealedCommit: seal?.headCommit ?? null, head, changes });
  // Without a seal any commit moves the contract, so the one that ends a merge need not be waited for.
  const merged = seal ? [] : await mergedChanges(repo, changes);
  const amendments = [...approvedChanges(repo, changes), ...upstream, ...merged];
  const amended = await applyChanges(repo, tree, amendments);
  if (!seal || amended === tree) return { tree: amended, seal };
  const paths = new Set(amendments.map(({ path }) => path));
  const kept = Object.entries(seal.raw).filter(([file]) => !paths.has(file));
  const stale = Object.keys(seal.raw).filter((file) => paths.has(file));
  const moved = { ...seal, tree: amended, raw: { ...Object.fromEntries(kept), ...rawHashes(repo, stale) } };
  await updateSeal(repo, moved);
  return { tree: amended, seal: moved };
}

/** The contract that a seal stands for, once its amendments are in. */
export async function contractOfSeal(state: WorkingState, sealed: Seal): Promise<Contract> {
  const { tree, seal } = await amend(state, sealed.tree, sealed);
  const config = await configOf(state, tree, seal);
  return describeContract(state.repo, { origin: sealed.byHooks ? "session" : "seal", tree, seal, config });
}

/** The seal, else HEAD. Before there is a commit with a suite in it, the working tree is all there is to go by. */
export async function resolveContract(state: WorkingState): Promise<Contract> {
  const { repo, head } = state;
  const seal = await sealInForce(repo, head);
  if (seal) return contractOfSeal(state, seal);
  if (head.tree) {
    const { tree } = await amend(state, head.tree, null);
    const config = await configOf(state, tree, null);
    const contract = await describeContract(repo, { origin: "head", tree, seal: null, config });
    if (contract.suites.length > 0) return contract;
  }
  return describeContract(repo, { origin: "session", tree: state.tree, seal: null, config: state.config });
}

/** The contract with these changes in it, for one judgement. The seal's hashes of released files no longer count. */
export async function movedContract(
  repo: Repo,
  contract: Contract,
  changes: Change[],
  isReleased: PathTest,
): Promise<Contract> {
  const raw = Object.entries(contract.seal?.raw ?? {}).filter(([file]) => !isReleased(file));
  const seal = contract.seal && { ...contract.seal, raw: Object.fromEntries(raw) };
  return { ...contract, seal, tree: await applyChanges(repo, contract.tree, changes) };
}
