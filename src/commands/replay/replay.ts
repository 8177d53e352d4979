import path from "node:path";
import { listSome } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { inScratchFolder } from "../../base/scratch.ts";
import type { Contract } from "../../contract/contract.ts";
import type { LocalFiles } from "../../contract/local-files.ts";
import { roomEnvironment } from "../../judge/clean-room.ts";
import type { Verdict } from "../../judge/judgement.ts";
import { testsOf } from "../../judge/test-inventory.ts";
import { openRepo, type Repo } from "../../repo/repo.ts";
import { lastWords } from "../../runners/common/output.ts";
import { shellArgv } from "../../runners/common/programs.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { openRecordedJudging } from "../../runs/judging/open.ts";
import { compareFindings, compareTests, compareValues, type Difference } from "../../runs/replay/compare.ts";
import { type RunFolder, readRunFolder } from "../../runs/replay/folder.ts";
import { previewOf } from "../../runs/replay/preview.ts";
import { hasTree, rebuildContract, unpackBundle } from "../../runs/replay/rebuild.ts";
import { toolVersions } from "../../runs/replay/tool-versions.ts";
import { countTests, EVIDENCE, type TestCounts } from "../../runs/run-record.ts";
import { probeSandbox } from "../../sandbox/isolation.ts";
import { runProcess } from "../../sandbox/process.ts";
import { listRunRows } from "../../store/runs.ts";
import { openStore } from "../../store/store.ts";
import { planReplay, type ReplayPlan } from "./plan.ts";

const INSTALL_TIMEOUT_MS = 30 * 60_000;

interface ReplayRequest {
  folder: string;
  /** For an export: the command that installs its dependencies. */
  install?: string;
  /** Asked after the commands were shown, unless this store made the record. It throws to decline. */
  confirm(): Promise<void>;
}

export interface ReplayResult {
  id: string;
  agrees: boolean;
  recorded: { verdict: Verdict; tests: TestCounts };
  replayed: { verdict: Verdict; tests: TestCounts };
  /** Other tool versions alone are no disagreement. */
  differences: Record<"tests" | "findings" | "tools", Difference[]>;
  commands: string[];
  /** What was not as it was for the recorded run. */
  notices: string[];
}

/** The id alone could be copied, so every file must be the one that this store holds. */
async function wasMadeHere(repo: Repo, { record, hashes }: RunFolder): Promise<boolean> {
  const [row] = await listRunRows(await openStore(repo), 1, record.id);
  const stored = JSON.parse(row?.evidence ?? "{}") as Record<string, string>;
  return Object.entries(hashes).every(([name, hash]) => name === EVIDENCE.bundle || stored[name] === hash);
}

async function installDependencies(repo: Repo, { config }: Contract, command: string, from: Invocation): Promise<void> {
  from.progress(command);
  const result = await runProcess({
    argv: shellArgv(command),
    cwd: repo.root,
    env: roomEnvironment(config),
    timeoutMs: INSTALL_TIMEOUT_MS,
    signal: from.signal,
  });
  from.signal.throwIfAborted();
  if (result.exitCode === 0) return;
  throw new Refusal("INSTALL_FAILED", {
    problem: `\`${command}\` failed:\n${lastWords(result)}`,
    remedy: "Correct --install. It runs at the root of the recorded tree.",
  });
}

function noticesOf({ recipe }: RunFolder, plan: ReplayPlan, localFiles: LocalFiles): string[] {
  const copied = new Set(localFiles.copied);
  const absent = recipe.carried.filter((file) => !copied.has(file));
  return [
    recipe.withheld.length > 0 &&
      `The record leaves out the changes to ${listSome(recipe.withheld)}, for a secret in them.`,
    absent.length > 0 && `The recorded run had ignored files that this one went without: ${listSome(absent)}.`,
    plan.trustsApproval &&
      "The record says that a person approved its findings, or put tests in quarantine. That was taken on trust.",
    plan.hasObjection && "The second reader's objection was taken from the record. No model was asked.",
  ].filter((notice) => notice !== false);
}

/** The person's clone, or a scratch repository that was unpacked from an export. */
interface Venue {
  repo: Repo;
  isScratch: boolean;
}

async function replayIn(
  { repo, isScratch }: Venue,
  folder: RunFolder,
  from: Invocation,
  request: ReplayRequest,
): Promise<ReplayResult> {
  const { record, recipe } = folder;
  const [contract, sandbox] = await Promise.all([rebuildContract(repo, folder), probeSandbox()]);
  const plan = await planReplay(repo, contract, folder);
  const commands = previewOf(contract, plan.suites, request.install);
  from.say(
    [`Replaying runs the record's code, ${sandbox.confinesWrites ? "in" : "without"} a sandbox:`, ...commands].join(
      "\n  ",
    ),
  );
  if (isScratch || !(await wasMadeHere(repo, folder))) await request.confirm();

  if (isScratch) await repo.git.bytes(["read-tree", "--reset", "-u", recipe.trees.judged]);
  if (request.install) await installDependencies(repo, contract, request.install, from);
  const context = await openRecordedJudging({ ...from, sandbox }, repo, plan.terms);
  const { verdict, runs, findings } = await plan.judge(context);

  const tests = testsOf(runs);
  const tools = { ...toolVersions(repo.root, plan.suites, runs), isolation: sandbox.name };
  const differences = {
    tests: compareTests(folder.tests, tests),
    findings: compareFindings(record.findings, findings),
    tools: compareValues({ ...recipe.tools, isolation: record.isolation }, tools),
  };
  const agrees = verdict === record.verdict && differences.tests.length === 0;
  const notices = [
    ...noticesOf(folder, plan, context.localFiles),
    ...runs.flatMap(({ suite, doubt }) => (doubt ? `${suite}: ${doubt.message}` : [])),
  ];
  if (isScratch && !agrees && !request.install)
    notices.push('An export holds no dependencies. Try --install "npm ci", or its like.');
  return {
    id: record.id,
    agrees,
    recorded: { verdict: record.verdict, tests: countTests(folder.tests) },
    replayed: { verdict, tests: countTests(tests) },
    differences,
    commands,
    notices,
  };
}

/** Judges a recorded run again, and compares. The user's tree, index, seal and list of runs stay as they are. */
export async function replayFolder(from: Invocation, request: ReplayRequest): Promise<ReplayResult> {
  const folder = await readRunFolder(path.resolve(from.cwd, request.folder));
  const { bundle, recipe } = folder;
  if (!bundle && request.install) {
    throw new Refusal("USAGE", {
      problem: "--install is for an export. This folder is replayed with your clone's dependencies.",
      remedy: "Install them in your clone, and leave the option out.",
    });
  }
  if (!bundle) return replayIn({ repo: await openRepo(from.cwd), isScratch: false }, folder, from, request);
  const clone = request.install ? null : await openRepo(from.cwd).catch(() => null);
  if (clone && (await hasTree(clone, recipe.trees.base)))
    return replayIn({ repo: clone, isScratch: false }, folder, from, request);
  return inScratchFolder("replay", async (scratch) => {
    const repo = await unpackBundle(scratch, bundle, recipe.trees.base);
    return replayIn({ repo, isScratch: true }, folder, from, request);
  });
}
