import {
  isFixture,
  mayHoldSecrets,
  type Scrubber,
  type SecretSources,
  scrubbedJson,
  secretScrubber,
} from "../base/secrets.ts";
import { secretVariablesOf } from "../config/model-schema.ts";
import type { Contract } from "../contract/contract.ts";
import type { LocalFiles } from "../contract/local-files.ts";
import { BUILD_OUTPUT } from "../contract/naming.ts";
import type { Snapshot } from "../repo/snapshot.ts";
import type { TestResult } from "../runners/results.ts";
import type { JudgeContext } from "./context.ts";
import { readableFiles } from "./trial/policy.ts";

/** Of the ignored files that are not named for secrets, this many are searched, nearest to the root first. */
const MAX_IGNORED_FILES = 200;

/** Generated code is full of hashes and long names, which are no secrets. */
const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|rb|php|map|css|html|svg|lock|snap|md)$/;
const SETTINGS = /secret|credential|config|settings|local|key|token|env/i;

const PASSED_ON = /^\$\{?(\w+)\}?$/;

interface ScrubberSources extends SecretSources {
  files: string[];
}

const depthOf = (file: string): number => file.split("/").length;

function worthSearching(ignored: readonly string[]): string[] {
  const others = ignored
    .filter((file) => !mayHoldSecrets(file) && !BUILD_OUTPUT.test(file) && (!CODE.test(file) || SETTINGS.test(file)))
    .sort((one, other) => depthOf(one) - depthOf(other));
  return [...ignored.filter(mayHoldSecrets), ...others.slice(0, MAX_IGNORED_FILES)];
}

/** `named` are the files that may hold secrets by their names, whether git sees them or not. */
function sourcesOf(contract: Contract, named: readonly string[], ignored: readonly string[]): ScrubberSources {
  const suites = [...contract.suites, ...Object.values(contract.config.suites)];
  const passedOn = suites.flatMap(({ env }) => Object.values(env).flatMap((value) => PASSED_ON.exec(value)?.[1] ?? []));
  return {
    files: [...named.filter((file) => !isFixture(file)), ...worthSearching(ignored)],
    fixtures: named.filter(isFixture),
    settings: suites.map(({ env }) => env),
    given: [...passedOn, ...secretVariablesOf(contract.config.agent.model)].map((name) => ({
      name,
      value: process.env[name] ?? "",
    })),
  };
}

/** Every place from which the tests, or this process, could have learnt a secret. */
export function secretSourcesOf(context: JudgeContext): ScrubberSources {
  const { envFiles, copied } = context.trial?.ownLocalFiles ?? context.localFiles;
  return sourcesOf(context.contract, envFiles, [...copied, ...readableFiles(context)]);
}

const scrubbers = new WeakMap<LocalFiles, Scrubber>();

/** One for all who share a context, so that a placeholder which a model has read means the same in its edit. */
export function scrubberOf(context: JudgeContext): Scrubber {
  const { repo, trial } = context;
  const localFiles = trial?.ownLocalFiles ?? context.localFiles;
  const known = scrubbers.get(localFiles);
  if (known) return known;
  const { files, ...sources } = secretSourcesOf(context);
  const scrub = secretScrubber(repo.root, files, { ...sources, numbered: true });
  scrubbers.set(localFiles, scrub);
  return scrub;
}

/** For a caller that has no context. It does not look into ignored folders. */
export function scrubberOfTree(root: string, { envFiles, ignored }: Snapshot, contract: Contract): Scrubber {
  const { files, ...sources } = sourcesOf(contract, envFiles, ignored);
  return secretScrubber(root, files, sources);
}

/** Failures are compared exactly, so a cache cannot keep a scrubbed one. */
export function quoteSecrets(context: JudgeContext, tests: readonly TestResult[]): boolean {
  const scrub = scrubberOf(context);
  const names = tests.map(({ id }) => id).join("\n");
  const wordy = tests.filter(({ status, flaky }) => status !== "passed" || flaky);
  return scrub.certain(names) !== names || JSON.stringify(scrubbedJson(wordy, scrub)) !== JSON.stringify(wordy);
}
