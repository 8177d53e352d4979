import fs from "node:fs";
import path from "node:path";
import { writeAtomically } from "../../base/files.ts";
import { listSome } from "../../base/lists.ts";
import { digestOf } from "../../base/text.ts";
import { changedByRequest } from "../../contract/awaiting.ts";
import type { Contract, WorkingState } from "../../contract/contract.ts";
import type { Finding } from "../../contract/findings.ts";
import { gatherLocalFiles, isCheckedOut, type LocalFiles } from "../../contract/local-files.ts";
import type { JudgeContext } from "../../judge/context.ts";
import type { Excuse } from "../../judge/quarantine.ts";
import { openSandboxedRepo } from "../../repo/read-only.ts";
import { openRepo, type Repo } from "../../repo/repo.ts";
import { snapshotWorkingTree } from "../../repo/snapshot.ts";
import { probeSandbox, type Sandbox } from "../../sandbox/isolation.ts";
import { openStore, type Store } from "../../store/store.ts";
import { listQuarantines } from "../../store/triage/quarantine.ts";
import { findAcceptance } from "../accept.ts";
import type { Invocation } from "../invocation.ts";
import { readSettledState, requireSuites } from "../project.ts";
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

/** Under a read-only `.git`, `store` is a stand-in that anyone can write, and holds no person's decision. */
async function ask<T>(repo: Repo, store: Store, question: (store: Store) => Promise<T>): Promise<T | null> {
  if (!repo.isReadOnly || store.engine === "postgres") return question(store);
  const { readLocalStore } = await import("../../store/read-only.ts");
  return readLocalStore(await openRepo(repo.root), question);
}

/** What people have set aside: the tests in quarantine, and the suspect patches that they accepted. */
async function decisionsOn(
  repo: Repo,
  store: Store,
  { origin }: Contract,
): Promise<Pick<JudgeContext, "excuses" | "isAccepted">> {
  return {
    excuses: (await ask(repo, store, listQuarantines)) ?? [],
    // A branch's findings are approved on its pull request, by their digest.
    isAccepted: async (patchDigest) =>
      origin !== "base" && (await ask(repo, store, (own) => findAcceptance(own, patchDigest))) !== null,
  };
}

function mentionMissingSandbox({ stateDir }: Repo, { say, isAttended }: Invocation): void {
  const marker = path.join(stateDir, "told-no-sandbox");
  if (fs.existsSync(marker)) return;
  say(
    "Tests run without a sandbox here: in a copy of the project, with all your rights. " +
      "Verdicts hold all the same. On Linux, install bubblewrap to get one.",
  );
  if (isAttended) writeAtomically(marker, "");
}

/** Tests would fail for this reason with an error that names something else. */
function mentionMissingSubmodules(repo: Repo, { submodules }: Contract, { say }: Invocation): void {
  const missing = submodules.filter((folder) => !isCheckedOut(repo, folder));
  if (missing.length > 0)
    say(
      `The submodule ${listSome(missing)} is not checked out. If tests need it, run \`git submodule update --init\`.`,
    );
}

/** Tells the person what the clean room will lack on this machine. */
function mentionGaps(repo: Repo, contract: Contract, sandbox: Sandbox, from: Invocation): void {
  if (!sandbox.confinesWrites) mentionMissingSandbox(repo, from);
  mentionMissingSubmodules(repo, contract, from);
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
