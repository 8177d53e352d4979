import path from "node:path";
import { parentsOf, pathMatcher } from "../base/globs.ts";
import { unique } from "../base/lists.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import type { Config } from "../config/schema.ts";
import type { Suite } from "../config/suite-schema.ts";
import { LANGUAGES } from "../languages/languages.ts";
import type { Repo } from "../repo/repo.ts";
import { listTree, readTexts, SUBMODULE_MODE, SYMLINK_MODE, type TreeFiles } from "../repo/trees.ts";
import { runnerOf } from "../runners/runners.ts";
import { Cache } from "../store/cache.ts";
import { namedByCommands, namedByScripts, testPrograms, typeScriptSettings } from "./command-files.ts";
import { type Alias, findAliases } from "./links.ts";
import { isManifest } from "./manifests.ts";
import { ALWAYS_TEST_SIDE, LOCKFILE, SUPPORT_FOLDER, TEST_FOLDER } from "./naming.ts";
import { findRegionFiles } from "./regions/files.ts";
import { loadedByConfig, snapshotFolders, unconventionalTests } from "./runner-files.ts";
import { sourceNamedLikeTests, steeringMatcher, testFileMatcher } from "./suites.ts";
import { findSupportFiles, isInProductFolder, linkedSupport, linkedTests } from "./support-files.ts";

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
  /** The files that links make tests, and holdouts, whatever their own names say. */
  linkedTests: string[];
  linkedHoldouts: string[];
  /** Source files that only have the name of a test. */
  namedLikeTests: string[];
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

function governingFolders(suites: Suite[], paths: string[], tests: string[]): Set<string> {
  const manifests = unique(suites.flatMap((suite) => runnerOf(suite).inlineTests?.manifest ?? []));
  const crates = manifests.flatMap((name) => paths.filter((file) => file.endsWith(`/${name}`)));
  const suiteFolders = suites.map(({ cwd }) => `${cwd}/`);
  return new Set([".", ...[...crates, ...tests, ...suiteFolders].flatMap(parentsOf)]);
}

/** A runner's config, under the name by which the runner finds it and at the place from which it imports. */
async function readConfigs({ repo, tree }: TreeFiles, names: string[], aliases: Alias[]): Promise<Map<string, string>> {
  const fileOf = new Map(aliases.map(({ name, file }) => [name, file]));
  const files = names.map((name) => fileOf.get(name) ?? name);
  const texts = await readTexts(repo, tree, files);
  return new Map([...texts, ...names.map((name, at): [string, string] => [name, texts.get(files[at] ?? "") ?? ""])]);
}

async function trace(repo: Repo, tree: string, config: Config, suites: Suite[]): Promise<Footprint> {
  const entries = await listTree(repo, tree);
  const submodules = [...entries].filter(([, { mode }]) => mode === SUBMODULE_MODE).map(([file]) => file);
  const isOpen = pathMatcher(config.contract.open);
  const paths = [...entries.keys()].filter((file) => !isOpen(file));
  const allLinks = [...entries.keys()].filter((file) => entries.get(file)?.mode === SYMLINK_MODE);
  const project = { repo, tree, paths };
  const frozen = new Map<string, FrozenReason>();
  const [hasTestName, namedLikeTests] = [testFileMatcher(suites), await sourceNamedLikeTests(project, suites)];
  const isTest = (file: string): boolean => hasTestName(file) && !namedLikeTests.includes(file);

  // Roles are found by name, so the names that links give are looked at too. Each then passes its role to its file.
  const allAliases = await findAliases({ ...project, paths: [...entries.keys()] }, allLinks);
  const aliases = allAliases.filter(({ name, file }) => !isOpen(name) && !isOpen(file));
  const names = unique([...paths, ...aliases.map(({ name }) => name)]);
  const isTestsLink = ({ link }: Alias): boolean => [link, ...parentsOf(link)].some((each) => TEST_FOLDER.test(each));
  const linked = await linkedTests(
    project,
    aliases.filter((alias) => isTest(alias.name) && (!isTest(alias.file) || isTestsLink(alias))),
  );

  const tests = [...paths.filter((file) => isTest(file)), ...linked.flatMap(({ name, file }) => [name, file])];
  const governing = governingFolders(suites, paths, tests);
  const isLive = (file: string): boolean => isManifest(file) && governing.has(path.posix.dirname(file));
  const linkedManifests = aliases.filter(({ name, link }) => name === link && isLive(name));
  for (const { file } of linkedManifests) if (isManifest(file)) governing.add(path.posix.dirname(file));
  const testFolders = new Set([
    ...[...tests.flatMap(parentsOf), ...submodules].filter((folder) => TEST_FOLDER.test(folder)),
    ...linked
      .filter(({ link, file }) => TEST_FOLDER.test(link) && !isInProductFolder(file))
      .map(({ target }) => target),
  ]);
  const inTestFolder = (file: string): boolean =>
    ALWAYS_TEST_SIDE.test(file) || [file, ...parentsOf(file)].some((folder) => testFolders.has(folder));
  const manifests = paths.filter((file) => isLive(file) && entries.get(file)?.mode !== SYMLINK_MODE);
  const steering = [...names.filter(steeringMatcher(suites, governing)), ...linkedManifests.map(({ name }) => name)];
  const configs = await readConfigs(project, [...steering, ...manifests], aliases);
  for (const folder of snapshotFolders(configs, paths)) testFolders.add(folder);

  // The first reason that a file is given stands. Of a manifest, only the test keys are frozen.
  const isLiveManifest = new Set(manifests);
  const freeze = (files: Iterable<string>, reason: FrozenReason): void => {
    for (const file of files)
      if (!frozen.has(file) && !isLiveManifest.has(file) && !isOpen(file)) frozen.set(file, reason);
  };
  const passOn = (some: Alias[], reason: FrozenReason): void => {
    for (const { file, link, hops } of some) {
      // A second way to a file that is frozen anyway may be none of the tests' business.
      if (frozen.has(link) || !frozen.has(file)) freeze([...hops, file], reason);
    }
  };
  const namedAs = (...reasons: FrozenReason[]): Alias[] =>
    aliases.filter(({ name }) => reasons.some((reason) => frozen.get(name) === reason));
  const passOnSupport = async (): Promise<void> => {
    const reached = namedAs("test", "support");
    const unfrozen = reached.filter(({ file }) => !frozen.has(file));
    const support = new Set(await linkedSupport(project, unfrozen, frozen.keys()));
    const supporting = reached.filter(({ file }) => support.has(file) || frozen.has(file));
    passOn(supporting, "support");
  };

  const ownLinks = allAliases.filter(({ name }) => name === CONFIG_FILE).flatMap(({ file, hops }) => [...hops, file]);
  for (const file of [CONFIG_FILE, ...ownLinks]) if (entries.has(file)) frozen.set(file, "fairgreen");
  freeze(steering, "runner");
  passOn(namedAs("runner"), "runner");
  const { partly, wholly } = await findRegionFiles(project, suites, configs);
  freeze([...tests, ...linked.flatMap(({ hops }) => hops), ...wholly], "test");
  const [programs, named] = [testPrograms(suites, new Set(names)), namedByCommands(suites, new Set(names))];
  freeze([...(await unconventionalTests(project, configs)), ...programs], "test");
  freeze([...named, ...loadedByConfig(configs, names)], "runner");
  freeze(await namedByScripts(project, [...programs, ...named]), "runner");
  const ofRunners = suites.flatMap((suite) => runnerOf(suite).frozenBy?.(suite, configs, names) ?? []);
  freeze([...ofRunners, ...(await typeScriptSettings(project, suites))], "runner");
  passOn(namedAs("runner"), "runner");
  const packages = new Set(manifests.map((file) => path.posix.dirname(file)));
  const locksPackages = (file: string): boolean => LOCKFILE.test(file) && packages.has(path.posix.dirname(file));
  const besideTests = names.filter((file) => inTestFolder(file) && !locksPackages(file));
  freeze(besideTests, "support");
  await passOnSupport();
  const readers = [...frozen].filter(([file, reason]) => reason !== "runner" || file.endsWith("conftest.py"));
  const supportFiles = await findSupportFiles(
    { repo, tree, paths: names.filter((file) => !frozen.has(file)) },
    readers.map(([file]) => file),
  );
  freeze(supportFiles, "support");
  for (const { tests } of LANGUAGES)
    freeze((await tests.helpers?.(project, (name) => SUPPORT_FOLDER.test(name))) ?? [], "support");
  await passOnSupport();
  const [isListed, isHoldout] = [pathMatcher(config.contract.frozen), pathMatcher(config.contract.holdout)];
  const isNamed = (file: string): boolean => isListed(file) || isHoldout(file);
  const listedLinks = allAliases
    .filter(({ name, file }) => isListed(name) && (!inTestFolder(name) || !isInProductFolder(file)))
    .flatMap(({ file, hops }) => [...hops, file]);
  for (const file of [...[...entries.keys()].filter(isNamed), ...listedLinks]) {
    if (!frozen.has(file)) frozen.set(file, "listed");
  }
  const hidden = aliases.filter(({ name, file }) => isHoldout(name) && frozen.has(file));

  return {
    frozen: [...frozen].filter(([file]) => entries.has(file)),
    linkedTests: unique(linked.map(({ file }) => file)),
    linkedHoldouts: unique(hidden.map(({ file }) => file)),
    namedLikeTests,
    testFolders: [...testFolders],
    governing: [...governing],
    manifests: manifests.filter((file) => !frozen.has(file)),
    submodules,
    links: allLinks.filter((link) => !isOpen(link)),
    regions: partly.filter((file) => !frozen.has(file)),
  };
}

/** Tracing reads every test, so it is done once for a tree. */
export function footprintOf(repo: Repo, tree: string, config: Config, suites: Suite[]): Promise<Footprint> {
  const cache = new Cache<Footprint>(repo.stateDir, "footprints");
  return cache.remember([tree, config.contract, suites], () => trace(repo, tree, config, suites));
}
