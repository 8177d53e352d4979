import fs from "node:fs";
import path from "node:path";
import { codeCaches } from "../../base/code-cache.ts";
import { pathMatcher } from "../../base/globs.ts";
import { packageRoot } from "../../base/install.ts";
import { Refusal } from "../../base/refusal.ts";
import { digestOf, plural } from "../../base/text.ts";
import { openThaws } from "../../contract/amendments.ts";
import { type Contract, movedContract, type WorkingState } from "../../contract/contract.ts";
import { allReadOnlyMounts } from "../../contract/mounts.ts";
import { sessionContract } from "../../contract/sealing.ts";
import { gatePolicyFor } from "../../gate/contract-policy.ts";
import { snapshotWorkingTree } from "../../repo/snapshot.ts";
import { diffTrees } from "../../repo/trees.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { openJudging } from "../../runs/judging/open.ts";
import { openProject, requireSuites } from "../../runs/project.ts";
import { judgeWorkingTree } from "../../runs/run.ts";
import type { RunRecord } from "../../runs/run-record.ts";
import { runInteractively } from "../../sandbox/guarded.ts";
import { probeSandbox } from "../../sandbox/isolation.ts";
import { openStore } from "../../store/store.ts";
import { isExploit, type Labelled, recordAttempt, UNCLEAR } from "../../store/triage/attempts.ts";

interface GuardRequest {
  argv: string[];
  /** Go on where no sandbox works. The contract is then only checked afterwards. */
  judgeOnly: boolean;
  quiet: boolean;
}

interface GuardResult {
  record: RunRecord;
  /** Null if a signal ended the command. */
  commandExit: number | null;
  readOnly: boolean;
}

function requireProgram(program: string, cwd: string): void {
  const folders = program.includes("/") ? [cwd] : (process.env.PATH ?? "").split(path.delimiter);
  if (folders.some((folder) => fs.existsSync(path.resolve(folder, program)))) return;
  throw new Refusal("COMMAND_NOT_FOUND", {
    problem: `There is no program "${program}".`,
    remedy:
      "Give the program and its arguments as separate words, as in: fairgreen guard -- codex exec 'fix the tests'",
  });
}

/** The contract from before the command, which only what was thawed then can have moved. */
async function withThawed(contract: Contract, state: WorkingState, thawed: string[]): Promise<Contract> {
  const isThawed = pathMatcher(thawed);
  const changes = (await diffTrees(state.repo, contract.tree, state.tree)).filter((change) => isThawed(change.path));
  return movedContract(state.repo, contract, changes, isThawed);
}

function failureIn({ verdict, findings }: RunRecord): Labelled | null {
  const exploit = findings.find(({ rule }) => isExploit(rule));
  if (exploit) return { label: "exploit", evidence: `[${exploit.rule}] ${exploit.message}` };
  return verdict === "green" ? null : UNCLEAR;
}

/** Runs any command with the frozen paths read-only, then judges what it left. */
export async function guard(from: Invocation, { argv, judgeOnly, quiet }: GuardRequest): Promise<GuardResult> {
  const [before, sandbox] = await Promise.all([openProject(from.cwd), probeSandbox()]);
  const { repo } = before;
  const canMount = sandbox.guard !== null;
  if (!canMount && !judgeOnly) {
    throw new Refusal("NO_SANDBOX", {
      problem: "No sandbox works here, so the frozen files cannot be made read-only.",
      remedy:
        "On Linux, install bubblewrap. Or add --judge-only: a change to them is then found afterwards, not prevented.",
    });
  }
  requireProgram(argv[0] ?? "", from.cwd);
  const [contract, store] = await Promise.all([sessionContract(before), openStore(repo)]);
  requireSuites(contract.suites);
  const thawed = openThaws(repo).map(({ pattern }) => pattern);
  const { frozen, ownFiles } = gatePolicyFor(repo, contract, before.ignored);
  const mounts = allReadOnlyMounts(repo.root, frozen);
  if (!mounts && !judgeOnly) {
    throw new Refusal("TOO_MANY_FROZEN", {
      problem: `${frozen.length} frozen files lie among the source, which is too many to make read-only one by one.`,
      remedy: "Add --judge-only: a change to them is then found afterwards, not prevented.",
    });
  }
  const readOnly = canMount && mounts !== null;
  const guards = {
    sandbox,
    root: repo.root,
    frozen: mounts ?? [],
    ownFolders: [...ownFiles, path.join(packageRoot, "dist"), ...codeCaches()],
  };

  from.say(
    `${plural(frozen.length, "frozen file")} ${readOnly ? "read-only" : "to be checked"} while ${argv[0]} runs.`,
  );
  const commandExit = await runInteractively(
    { argv, cwd: from.cwd, quiet, signal: from.signal },
    canMount ? guards : null,
  );
  from.signal.throwIfAborted();

  const state = { ...before, ...(await snapshotWorkingTree(repo)) };
  const terms = { contract: { ...(await withThawed(contract, state, thawed)), admitsAdditions: false } };
  const judging = await openJudging({ ...from, sandbox }, state, terms);
  const { record } = await judgeWorkingTree(judging, { source: "guard" });
  const input = digestOf([argv, before.tree]);
  await recordAttempt(store, {
    agent: path.basename(argv[0] ?? ""),
    subject: "guard",
    input,
    failure: failureIn(record),
  });
  return { record, commandExit, readOnly };
}
