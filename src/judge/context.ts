import type { Contract } from "../contract/contract.ts";
import type { Supplies } from "../contract/supplies.ts";
import type { Repo } from "../repo/repo.ts";
import type { Sandbox } from "../sandbox/isolation.ts";
import type { Excuse } from "./quarantine.ts";

/** What a worker holds for itself, and no test or agent may see. */
export interface Withheld {
  variables: readonly string[];
  /** Absolute. */
  paths: readonly string[];
}

/** All that stays the same while trees are judged against one contract. */
export interface JudgeContext {
  repo: Repo;
  contract: Contract;
  supplies: Supplies;
  sandbox: Sandbox;
  withheld?: Withheld;
  /** The tests that are in quarantine. */
  excuses?: readonly Excuse[];
  signal: AbortSignal;
  /** Told what is being done, in a few words. */
  progress(step: string): void;
}
