import type { Contract } from "../contract/contract.ts";
import type { Finding } from "../contract/findings.ts";
import type { LocalFiles } from "../contract/local-files.ts";
import type { Repo } from "../repo/repo.ts";
import type { Change } from "../repo/trees.ts";
import type { Sandbox } from "../sandbox/isolation.ts";
import type { Excuse } from "./quarantine.ts";

/** What a worker holds for itself, and no test or agent may see. */
export interface Withheld {
  variables: readonly string[];
  /** Absolute. */
  paths: readonly string[];
  /** On a team's worker: more variables, which an install may need for a registry. Its git logins stay out then too. */
  fromTests?: readonly string[];
}

/** What the first run showed that tests need, and that trial code is given without a line of config. */
export interface TrialNeeds {
  /** Ignored files and folders, from the repository's root. */
  ignored: string[];
  /** By runner, the folder of the packages that were downloaded for it. */
  downloads: Record<string, string>;
}

export interface TrialPolicy extends TrialNeeds {
  /** What the person's own code gets. */
  ownLocalFiles: LocalFiles;
}

/** Who follows the work, and can stop it. */
interface Watcher {
  signal: AbortSignal;
  /** Told what is being done, in a few words. */
  progress(step: string): void;
}

/** A private member is lost in a spread and cannot be written out, so no object passes for a context by its shape. */
declare class Opened {
  private readonly opened: true;
}

/** All that stays the same while trees are judged against one contract. Only `runs/judging/open.ts` makes one. */
export interface JudgeContext extends Opened, Readonly<Watcher> {
  readonly repo: Repo;
  readonly contract: Contract;
  readonly localFiles: LocalFiles;
  readonly sandbox: Sandbox;
  readonly withheld: Withheld | undefined;
  /** Null for the person's own code. See `trial/policy.ts`. */
  readonly trial: TrialPolicy | null;
  /** The tests that are in quarantine. */
  readonly excuses: readonly Excuse[];
  /** Changes to frozen files that no tree shows. */
  readonly hiddenEdits: readonly Finding[];
  /** Whether a person has accepted this patch despite its suspect findings. */
  isAccepted(patchDigest: string): Promise<boolean>;
  /** What an agent's requests have changed in this contract, whether a person has approved it yet or not. */
  requestedChanges(): Promise<Change[]>;
  /** For a step of the same work that goes by another form of the contract. All else stays. */
  under(contract: Contract): this;
  watchedBy(watcher: Partial<Watcher>): this;
  /** Use it through `underTrial` and `outsideTrial`. */
  withPolicy<T extends TrialPolicy | null>(trial: T, localFiles: LocalFiles): JudgeContext & { readonly trial: T };
}

/** For trees that may hold a change which no person has read. */
export interface TrialContext extends JudgeContext {
  readonly trial: TrialPolicy;
}
