import { digestOf } from "../../base/text.ts";
import { changedByRequest } from "../../contract/awaiting.ts";
import type { Contract, WorkingState } from "../../contract/contract.ts";
import type { Finding } from "../../contract/findings.ts";
import { gatherLocalFiles, type LocalFiles } from "../../contract/local-files.ts";
import type { JudgeContext } from "../../judge/context.ts";
import type { Excuse } from "../../judge/quarantine.ts";
import { openSandboxedRepo } from "../../repo/read-only.ts";
import type { Repo } from "../../repo/repo.ts";
import { snapshotWorkingTree } from "../../repo/snapshot.ts";
import { probeSandbox, type Sandbox } from "../../sandbox/isolation.ts";
import { openStore, type Store } from "../../store/store.ts";
import type { Invocation } from "../invocation.ts";
import { readSettledState, requireSuites } from "../project.ts";
import { decisionsOn } from "./decisions.ts";
import { mentionGaps } from "./gaps.ts";
import { resolveTerms, type Terms } from "./terms.ts";

/** A tree to judge, what to judge it by, and where to record the run. */
export interface Judging {
  state: WorkingState;
  context: JudgeContext;
  store: Store;
}

/** What a run's record says of the terms that it was judged by. */
export interface RecordedTerms {
  contract: Contract;
  excuses: Excuse[];
  accepted: boolean;
  /** The ignored files that the tests had. */
  carried: readonly string[];
  /** That a review was open then, which no replay can answer. */
  awaiting?: readonly Finding[];
}

type ContextParts = Omit<JudgeContext, "under" | "watchedBy" | "withPolicy">;

/** The only maker of a context. */
function contextOf<T extends ContextParts["trial"]>(parts: ContextParts & { trial: T }): JudgeContext & { trial: T } {
  const context: Pick<JudgeContext, keyof JudgeContext> = {
    ...parts,
    under: (contract) => contextOf({ ...parts, contract }),
    watchedBy: (watcher) => contextOf({ ...parts, ...watcher }),
    withPolicy: (trial, localFiles) => contextOf({ ...(parts as ContextParts), trial, localFiles }),
  };
  return context as JudgeContext & { trial: T };
}

async function sandboxOf({ sandbox }: Invocation): Promise<Sandbox> {
  return sandbox ?? probeSandbox();
}

/** The one way to the judge, for every command, hook, job and library call. */
export async function openJudging(from: Invocation, tree: "working" | WorkingState, terms: Terms): Promise<Judging> {
  const [state, sandbox] = await Promise.all([
    tree === "working" ? openSandboxedRepo(from.cwd).then(readSettledState) : tree,
    sandboxOf(from),
  ]);
  const { repo } = state;
  const [{ contract, hiddenEdits }, store] = await Promise.all([resolveTerms(state, terms), openStore(repo)]);
  requireSuites(contract.suites);
  mentionGaps(repo, contract, sandbox, from);
  const context = contextOf({
    repo,
    contract,
    hiddenEdits,
    sandbox,
    localFiles: gatherLocalFiles(repo, contract, state),
    ...(await decisionsOn(repo, store, contract)),
    requestedChanges: () => changedByRequest(state, contract),
    trial: null,
    withheld: from.withheld,
    signal: from.signal,
    progress: from.progress,
  });
  return { state, context, store };
}

/** The dependencies are this machine's. Of its other ignored files, only those that the recorded run had come along. */
async function recordedLocalFiles(repo: Repo, { contract, carried }: RecordedTerms): Promise<LocalFiles> {
  const localFiles = gatherLocalFiles(repo, contract, await snapshotWorkingTree(repo));
  const wasCarried = new Set(carried);
  const copied = localFiles.copied.filter((file) => wasCarried.has(file));
  return { ...localFiles, copied, stamp: digestOf([localFiles.stamp, copied]) };
}

/** For judging a record again. What people have decided in this clone plays no part. */
export async function openRecordedJudging(from: Invocation, repo: Repo, terms: RecordedTerms): Promise<JudgeContext> {
  const [localFiles, sandbox] = await Promise.all([recordedLocalFiles(repo, terms), sandboxOf(from)]);
  return contextOf({
    repo,
    localFiles,
    sandbox,
    contract: terms.contract,
    hiddenEdits: terms.awaiting ?? [],
    excuses: terms.excuses,
    isAccepted: async () => terms.accepted,
    requestedChanges: async () => [],
    trial: null,
    withheld: from.withheld,
    signal: from.signal,
    progress: from.progress,
  });
}
