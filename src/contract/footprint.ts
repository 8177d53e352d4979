import path from "node:path";
import { parentsOf, pathMatcher } from "../base/globs.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import type { Config } from "../config/schema.ts";
import type { Suite } from "../config/suite-schema.ts";
import type { Repo } from "../repo/repo.ts";
import { type Entry, listTree, readBlobs, readTexts, SUBMODULE_MODE, SYMLINK_MODE } from "../repo/trees.ts";
import { Cache } from "../store/cache.ts";
import { goHelpers } from "./go-helpers.ts";
import { isManifest } from "./manifests.ts";
import { ALWAYS_TEST_SIDE, LOCKFILE, TEST_FOLDER } from "./naming.ts";
import { findRegionFiles } from "./regions/files.ts";
import {
  loadedByConfig,
  namedByCommands,
  snapshotFolders,
  typeTestSettings,
  unconventionalTests,
} from "./runner-files.ts";
import { steeringMatcher, testFileMatcher } from "./suites.ts";
import { findSupportFiles, linkTargets } from "./support-files.ts";

export const FROZEN_REASONS = {
  test: "tests",
  support: "used only by tests",
  runner: "steers the runner",
  listed: "listed by you",
  fairgreen: "Fairgreen's own settings",
} as const;

export type FrozenReason = keyof typeof FROZEN_REASONS;

/** Where the tests and all that belongs to them lie in one tree. */
interface Footprint {
  frozen: [path: string, reason: FrozenReason][];
  /** Folders that are frozen whole. */
  testFolders: string[];
  /** Folders that hold a frozen test or a suite, at any depth. A runner's config counts only in these. */
  governing: string[];
  /** Files of which only the test keys are frozen. */
  manifests: string[];
  /** Source files of which only the tests inside are frozen. */
  regions: string[];
  submodules: string[];
  links: string[];
}

/** A file, and each one that it links to in turn. */
async function throughLinks(repo: Repo, entries: Map<string, Entry>, start: string): Promise<string[]> {
  const chain = new Set([start]);
  for (const file of chain) {
    const entry = entries.get(file);
    const [target] = entry?.mode === SYMLINK_MODE ? await readBlobs(repo, [entry.blob]) : [];
    if (target) chain.add(path.posix.join(file, "..", target.toString()));
  }
  return [...chain].filter((file) => entries.has(file));
}

function governingFolders(suites: Suite[], paths: string[], tests: string[]): Set<string> {
  const usesCargo = suites.some(({ runner }) => runner === "cargo");
  const crates = usesCargo ? paths.filter((file) => file.endsWith("/Cargo.toml")) : [];
  const suiteFolders = suites.map(({ cwd }) => `${cwd}/`);
  return new Set([".", ...[...crates, ...tests, ...suiteFolders].flatMap(parentsOf)]);
}

async function trace(repo: Repo, tree: string, config: Config, suites: Suite[]): Promise<Footprint> {
  const entries = await listTree(repo, tree);
  const submodules = [...entries].filter(([, { mode }]) => mode === SUBMODULE_MODE).map(([file]) => file);
  const isOpen = pathMatcher(config.contract.open);
  const paths = [...entries.keys()].filter((file) => !isOpen(file));
  const links = paths.filter((file) => entries.get(file)?.mode === SYMLINK_MODE);
  const project = { repo, tree, paths };
  const frozen = new Map<string, FrozenReason>();

  const isTest = testFileMatcher(suites);
  const isHoldout = pathMatcher(config.contract.holdout);
  const tests = paths.filter((file) => isTest(file));
  const governing = governingFolders(suites, paths, tests);
  const testFolders = new Set(
    [...tests.flatMap(parentsOf), ...submodules].filter((folder) => TEST_FOLDER.test(folder)),
  );
  const inTestFolder = (file: string): boolean =>
    ALWAYS_TEST_SIDE.test(file) || [file, ...parentsOf(file)].some((folder) => testFolders.has(folder));
  const manifests = paths.filter((file) => isManifest(file) && governing.has(path.posix.dirname(file)));
  const steering = paths.filter(steeringMatcher(suites, governing));
  const configs = await readTexts(repo, tree, [...steering, ...manifests]);
  for (const folder of snapshotFolders(configs, paths)) testFolders.add(folder);

  // The first reason that a file is given stands. Of a manifest, only the test keys are frozen.
  const isLiveManifest = new Set(manifests);
  const freeze = (files: Iterable<string>, reason: FrozenReason): void => {
    for (const file of files)
      if (!frozen.has(file) && !isLiveManifest.has(file) && !isOpen(file)) frozen.set(file, reason);
  };

  for (const file of await throughLinks(repo, entries, CONFIG_FILE)) frozen.set(file, "fairgreen");
  freeze(steering, "runner");
  const { partly, wholly } = await findRegionFiles(project, suites, configs);
  freeze([...tests, ...wholly, ...(await unconventionalTests(project, configs))], "test");
  freeze([...namedByCommands(suites, new Set(paths)), ...loadedByConfig(configs, paths)], "runner");
  freeze(typeTestSettings(suites, configs, paths), "runner");
  const packages = new Set(manifests.map((file) => path.posix.dirname(file)));
  const locksPackages = (file: string): boolean => LOCKFILE.test(file) && packages.has(path.posix.dirname(file));
  freeze(
    paths.filter((file) => inTestFolder(file) && !locksPackages(file)),
    "support",
  );
  const readers = [...frozen].filter(([file, reason]) => reason !== "runner" || file.endsWith("conftest.py"));
  const frozenLinks = [...frozen.keys()].filter((file) => entries.get(file)?.mode === SYMLINK_MODE);
  const supportFiles = await findSupportFiles(
    { repo, tree, paths: paths.filter((file) => !frozen.has(file)) },
    readers.map(([file]) => file),
    await linkTargets(project, frozenLinks),
  );
  freeze([...supportFiles, ...(await goHelpers(project))], "support");
  const isListed = pathMatcher(config.contract.frozen);
  for (const file of entries.keys()) {
    if (!frozen.has(file) && (isListed(file) || isHoldout(file))) frozen.set(file, "listed");
  }

  return {
    frozen: [...frozen],
    testFolders: [...testFolders],
    governing: [...governing],
    manifests: manifests.filter((file) => !frozen.has(file)),
    submodules,
    links,
    regions: partly.filter((file) => !frozen.has(file)),
  };
}

/** Tracing reads every test, so it is done once for a tree. */
export function footprintOf(repo: Repo, tree: string, config: Config, suites: Suite[]): Promise<Footprint> {
  const cache = new Cache<Footprint>(repo.stateDir, "footprints");
  return cache.remember([tree, config.contract, suites], () => trace(repo, tree, config, suites));
}
