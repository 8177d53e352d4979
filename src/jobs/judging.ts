import path from "node:path";
import { pathMatcher } from "../base/globs.ts";
import { envFilesAmong } from "../base/secrets.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import { parseConfig } from "../config/parse.ts";
import type { Config } from "../config/schema.ts";
import type { Suite } from "../config/suite-schema.ts";
import { type Contract, configOf, describeContract, type WorkingState } from "../contract/contract.ts";
import { BUILD_OUTPUT } from "../contract/naming.ts";
import { listIgnored } from "../repo/snapshot.ts";
import { listTree, readLinkedText } from "../repo/trees.ts";
import { worktreeName } from "../runs/coverage.ts";
import type { Invocation } from "../runs/invocation.ts";
import { type Judging, openJudging } from "../runs/judging/open.ts";
import { contractAsFound, readConfig } from "../runs/project.ts";
import { unreviewedIn } from "../runs/review.ts";
import { RULE_IDS } from "../runs/rules.ts";
import { selectSuites } from "../runs/run.ts";
import { findLender } from "./dependencies.ts";
import { obtainCommits } from "./git-transfer.ts";
import type { JobSource, RunScope } from "./payloads.ts";
import type { Task } from "./task.ts";
import { limitedBy, secretFiles, withheldOn } from "./withheld.ts";

/** A source as if it were checked out. Only clean rooms hold its files: the clone's own are never written. */
export interface JobJudging extends Judging {
  from: Invocation;
  /** The contract's suites that are twins of others, without a schedule's arguments. */
  twins: Suite[];
}

const isOwnTree = ({ isTeam }: Task, { origin }: JobSource): boolean => origin === "working-tree" && !isTeam;

const treeOf = ({ repo }: Task, commit: string): Promise<string> => repo.git.text(["rev-parse", `${commit}^{tree}`]);

/** A config that is kept out of git is the worker's. */
async function configIn(task: Task, tree: string, own: Config): Promise<Config> {
  const text = await readLinkedText(task.repo, tree, CONFIG_FILE);
  const options = { label: `the job's ${CONFIG_FILE}`, ruleIds: RULE_IDS };
  return text === undefined ? own : limitedBy(own, parseConfig(text, options));
}

/** What was built from other code would answer in place of the job's source. */
function withoutBuilds(ignored: string[], { suites }: Config): string[] {
  const isNamed = pathMatcher(Object.values(suites).flatMap(({ carry }) => carry));
  const isBuilt = (file: string): boolean => BUILD_OUTPUT.test(file) && !/(^|\/)node_modules\/$/.test(file);
  return ignored.filter((file) => !isBuilt(file) || isNamed(file.replace(/\/$/, "")));
}

export async function openState(
  task: Task,
  source: JobSource,
  args: readonly string[] = [],
): Promise<Pick<JobJudging, "state" | "from">> {
  const { repo } = task;
  const { commit, terms, head, branch } = source;
  await obtainCommits(task, terms ? [commit, terms.commit] : [commit], source.pack);
  const own = readConfig(repo);
  const [tree, ignored] = await Promise.all([treeOf(task, commit), listIgnored(repo.git)]);
  const config = await configIn(task, tree, own);
  const secret = secretFiles(task, own, ignored);
  const withheld = withheldOn(task, own);
  const from = { ...task.from, withheld };
  const clone = { root: repo.root, ignored: ignored.filter((file) => file !== CONFIG_FILE && !secret.includes(file)) };
  const isOwn = isOwnTree(task, source);
  const files = secret.map((file) => path.join(repo.root, file));
  const elsewhere = { ...from, withheld: { ...withheld, paths: [...withheld.paths, ...files] } };
  const lender = isOwn
    ? clone
    : await findLender(
        { ...task, from: elsewhere },
        { ...clone, ignored: withoutBuilds(clone.ignored, config) },
        tree,
        config,
      );
  const state: WorkingState = {
    repo: { ...repo, root: lender.root },
    tree,
    config,
    head: {
      commit: head,
      branch,
      tree: head === commit ? tree : head && (await treeOf(task, head)),
      job: { worktree: source.origin === "working-tree" ? (source.worktree ?? worktreeName(repo)) : null, args },
    },
    ignored: isOwn ? lender.ignored : withoutBuilds(lender.ignored, config),
    envFiles: envFilesAmong([...(await listTree(repo, tree)).keys()], []),
  };
  return { state, from: lender.root === repo.root ? from : elsewhere };
}

async function contractFor(task: Task, state: WorkingState, source: JobSource): Promise<Contract> {
  const { repo } = state;
  const { terms } = source;
  if (!terms) return { ...(await contractAsFound(state)), origin: task.job.kind === "run" ? "head" : "session" };
  const { origin, paths, pins } = terms;
  const tree = await treeOf(task, terms.commit);
  const config = limitedBy(readConfig(task.repo), await configOf(state, tree, terms.seal));
  // A seal also vouches for ignored files and installed packages, and those of another clone were never under it.
  const seal = isOwnTree(task, source) ? terms.seal : null;
  const contract = await describeContract(repo, { origin, tree, seal, config, paths, pins });
  return contract.suites.length > 0 || terms.seal ? contract : contractAsFound(state);
}

/** A fix must hold for the tests that the arguments leave out too, so each such suite gets a twin without them. */
async function withArguments(
  { repo }: WorkingState,
  whole: Contract,
  { suite, args }: RunScope,
): Promise<{ contract: Contract; twins: Suite[] }> {
  if (args.length === 0) return { contract: whole, twins: [] };
  const scoped = selectSuites(whole, suite);
  const twins = scoped.map((entry) => ({ ...entry, name: `${entry.name} without the schedule's args` }));
  const narrowed = whole.suites.map((entry) =>
    scoped.includes(entry) ? { ...entry, args: [...entry.args, ...args] } : entry,
  );
  const suites = Object.fromEntries([...narrowed, ...twins].map(({ name, ...settings }) => [name, settings]));
  const described = await describeContract(repo, { ...whole, config: { ...whole.config, suites } });
  return { contract: { ...described, pins: whole.pins }, twins };
}

export async function openOwnJudging(task: Task, source: JobSource, scope: RunScope): Promise<JobJudging> {
  const { state, from } = await openState(task, source, scope.args);
  const { contract, twins } = await withArguments(state, await contractFor(task, state, source), scope);
  const hiddenEdits = source.terms?.hiddenEdits ?? (await unreviewedIn(task.repo, state.tree));
  const judging = await openJudging(from, state, { contract, hiddenEdits });
  return { ...judging, from, twins };
}

export const isTwin = ({ twins }: JobJudging, suite: string): boolean => twins.some(({ name }) => name === suite);
