import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { attempt } from "../../base/attempt.ts";
import { isInside } from "../../base/files.ts";
import { atOrBelowAny, pathMatcher } from "../../base/globs.ts";
import { unique } from "../../base/lists.ts";
import { isSecretFile } from "../../base/secrets.ts";
import { digestOf } from "../../base/text.ts";
import type { Suite } from "../../config/suite-schema.ts";
import type { LocalFiles } from "../../contract/local-files.ts";
import { BUILD_OUTPUT } from "../../contract/naming.ts";
import { outsideEnvironments } from "../../runners/common/python.ts";
import { ALL_RUNNERS } from "../../runners/runners.ts";
import { resolved } from "../../sandbox/paths.ts";
import type { JudgeContext, TrialContext, TrialNeeds, TrialPolicy } from "../context.ts";
import { downloadVariables } from "./downloads.ts";
import { isTooWide, PLACES, pathsIn, toolchainPaths } from "./toolchains.ts";

// Trial code is whatever holds a change that no person has read. This file lists all that it is let near.

const BASE_VARIABLES = new Set([
  ...Object.keys(PLACES),
  ..."PATH HOME USER LOGNAME SHELL TERM LANG LANGUAGE TZ NODE_ENV PYENV_VERSION PYTHONHASHSEED PYTHONUTF8".split(" "),
  ..."GOFLAGS GOTOOLCHAIN GOEXPERIMENT CGO_ENABLED RUSTUP_TOOLCHAIN RUSTFLAGS RUST_BACKTRACE CC CXX SDKROOT".split(" "),
  "DJANGO_SETTINGS_MODULE",
  "CONDA_DEFAULT_ENV",
]);

/** What a build or an editable install leaves in the source's own folders. */
const BUILT = /\.(so|dylib|node|wasm)$|\.(egg|dist)-info\//;

/** The part of an environment that trial code gets without any config. */
export function baseVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => BASE_VARIABLES.has(name) || name.startsWith("LC_")));
}

function localFilesWith(
  localFiles: LocalFiles,
  isLetIn: (file: string) => boolean,
  { contract }: JudgeContext,
): LocalFiles {
  const installed = new Set([...localFiles.dependencies, ...contract.submodules]);
  return {
    ...localFiles,
    borrowed: localFiles.borrowed.filter((folder) => installed.has(folder) || isLetIn(folder)),
    copied: localFiles.copied.filter(isLetIn),
  };
}

function isBuilt(file: string): boolean {
  return (BUILD_OUTPUT.test(file) || BUILT.test(file)) && !isSecretFile(file);
}

function carriedBy({ contract }: JudgeContext): (file: string) => boolean {
  return pathMatcher(contract.suites.flatMap(({ carry }) => carry));
}

/** The same context for the person's own code. */
export function outsideTrial(context: JudgeContext): JudgeContext {
  return context.trial ? context.withPolicy(null, context.trial.ownLocalFiles) : context;
}

/** Puts every room of a context under the policy. A fix session and a heal's task take no other. */
export function underTrial(context: JudgeContext, needs: Partial<TrialNeeds> = {}): TrialContext {
  const { localFiles: ownLocalFiles } = outsideTrial(context);
  const trial: TrialPolicy = { ignored: [], downloads: {}, ...context.trial, ...needs, ownLocalFiles };
  const [isCarried, isNeeded] = [carriedBy(context), atOrBelowAny(trial.ignored)];
  const isLetIn = (file: string): boolean => isBuilt(file) || isCarried(file) || isNeeded(file);
  const localFiles = localFilesWith(ownLocalFiles, isLetIn, context);
  // Results are cached by the stamp, and those of one policy say nothing of the other.
  const stamp = digestOf(["trial", localFiles.stamp, trial.ignored, trial.downloads]);
  return context.withPolicy(trial, { ...localFiles, stamp });
}

/** What a model reads leaves this machine, so its tools get less than the tests do. */
export function localFilesForModel(context: JudgeContext): LocalFiles {
  const isCarried = carriedBy(context);
  const localFiles = localFilesWith(context.localFiles, (file) => isCarried(file) && !isSecretFile(file), context);
  return { ...localFiles, folders: [] };
}

/** The paths outside the project that a suite's config names. */
export function pathsNamedBy({ readable, env, command, around, setup }: Suite, projectRoot: string): string[] {
  const words = [command, around, setup].flatMap((line) => line?.split(/[\s"'=]+/) ?? []);
  const mentioned = [...Object.values(env), ...words].flatMap(pathsIn);
  return [
    ...readable.map((file) => path.resolve(projectRoot, file.replace(/^~(?=$|\/)/, os.homedir()))),
    ...mentioned.filter((file) => !isTooWide(file, projectRoot) && !/^\/(dev|proc|run)(\/|$)/.test(file)),
  ].filter((file) => !isInside(projectRoot, file));
}

/** What trial code sees of this machine besides the system. `suites` are those that may run in its room. */
export function pathsLetIn(context: JudgeContext, suites: readonly Suite[]): string[] {
  const { repo, contract, localFiles, trial, withheld } = context;
  const installed = [...localFiles.dependencies, ...outsideEnvironments(repo.root, contract.suites)];
  const paths = unique([
    ...toolchainPaths(process.env, repo.root, installed),
    ...ALL_RUNNERS.flatMap(([, { downloads }]) => downloads?.ownFolders() ?? [])
      .flatMap(pathsIn)
      .filter((folder) => !isTooWide(folder, repo.root)),
    ...Object.values(trial?.downloads ?? {}),
    ...suites.flatMap((suite) => pathsNamedBy(suite, repo.root)),
  ]);
  // A job brings its own config, which cannot ask for what its worker withholds.
  return paths.filter((file) => !withheld?.paths.some((kept) => isInside(resolved(kept), resolved(file))));
}

/** Whether a value of a suite's `env` passes its variable on by name, as in `STORE: $STORE`. */
export function isPassedOn(name: string, value: string): boolean {
  return value === `$${name}` || value === `\${${name}}`;
}

/** A suite with nothing left open: its network decided, and its variables filled in from `available`. */
export function settledSuite(suite: Suite, { trial, sandbox }: JudgeContext, available: NodeJS.ProcessEnv): Suite {
  const entries = Object.entries(suite.env).flatMap(([name, value]) => {
    const given = isPassedOn(name, value) ? available[name] : value;
    return given === undefined ? [] : [[name, given]];
  });
  const settled = { ...suite, env: Object.fromEntries(entries), network: suite.network ?? !trial };
  if (!trial || !sandbox.confinesWrites) return settled;
  return { ...settled, env: { ...settled.env, ...downloadVariables(settled, trial.downloads[suite.runner]) } };
}

/** What is gone or may not be read, no test can print. */
function filesAt(place: string): string[] {
  const stats = attempt(() => fs.statSync(place));
  if (!stats?.isDirectory()) return stats ? [place] : [];
  const entries = attempt(() => fs.readdirSync(place, { withFileTypes: true }), []);
  return entries.filter((entry) => entry.isFile()).map(({ name }) => path.join(place, name));
}

/** The files outside the project that config shows to trial code, and those at the top of such folders. From the root. */
export function readableFiles(context: JudgeContext): string[] {
  const { root } = context.repo;
  const suites = context.trial ? context.contract.suites.map((suite) => settledSuite(suite, context, process.env)) : [];
  return suites.flatMap((suite) => pathsNamedBy(suite, root).flatMap(filesAt)).map((file) => path.relative(root, file));
}
