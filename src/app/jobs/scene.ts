import path from "node:path";
import { pathMatcher } from "../../base/globs.ts";
import { envFilesAmong } from "../../base/secrets.ts";
import { CONFIG_FILE } from "../../config/file-name.ts";
import { parseConfig } from "../../config/parse.ts";
import type { Config } from "../../config/schema.ts";
import { type Contract, describeContract, type WorkingState } from "../../contract/contract.ts";
import { BUILD_OUTPUT } from "../../contract/naming.ts";
import { listIgnored } from "../../repo/snapshot.ts";
import { listTree, readLinkedText } from "../../repo/trees.ts";
import { listQuarantines } from "../../triage/quarantine.ts";
import type { Invocation } from "../invocation.ts";
import { contractAsFound, judgeContext, readConfig } from "../project.ts";
import { RULE_IDS } from "../rules.ts";
import { type Scene, selectSuites } from "../runs/run.ts";
import { findLender } from "./dependencies.ts";
import { obtainCommits } from "./git-transfer.ts";
import type { Scope, Source } from "./payloads.ts";
import type { Task } from "./task.ts";
import { limitedBy, secretFiles, withheldOn } from "./withheld.ts";

/** A source as if it were checked out. Only clean rooms hold its files: the clone's own are never written. */
export interface JobScene extends Scene {
  from: Invocation;
}

/** Ends the name of a suite as it runs without a schedule's arguments. */
const WITHOUT_ARGS = " without the schedule's args";

export const isUnscoped = (suiteName: string): boolean => suiteName.endsWith(WITHOUT_ARGS);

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

export async function openState(task: Task, source: Source): Promise<Pick<JobScene, "state" | "from">> {
  const { repo } = task;
  const { commit, seal, head, branch } = source;
  await obtainCommits(task, seal ? [commit, seal.commit] : [commit], source.pack);
  const own = readConfig(repo);
  const [tree, ignored] = await Promise.all([treeOf(task, commit), listIgnored(repo.git)]);
  const config = await configIn(task, tree, own);
  const secret = secretFiles(task, own, ignored);
  const { variables, paths } = withheldOn(task, own);
  const from = { ...task.from, withheld: { variables, paths } };
  const clone = { root: repo.root, ignored: ignored.filter((file) => file !== CONFIG_FILE && !secret.includes(file)) };
  const isOwnTree = source.origin === "working-tree" && !task.isTeam;
  const files = secret.map((file) => path.join(repo.root, file));
  const elsewhere = { ...from, withheld: { variables, paths: [...paths, ...files] } };
  const lender = isOwnTree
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
    head: { commit: head, branch, tree: head === commit ? tree : head && (await treeOf(task, head)) },
    ignored: isOwnTree ? lender.ignored : withoutBuilds(lender.ignored, config),
    envFiles: envFilesAmong([...(await listTree(repo, tree)).keys()], []),
  };
  return { state, from: lender.root === repo.root ? from : elsewhere };
}

/** A fix must hold for the tests that the arguments leave out too, so each such suite gets a twin without them. */
function withArguments(contract: Contract, { suite, args }: Scope): Config {
  const scoped = selectSuites(contract, suite);
  const suites = contract.suites.flatMap((entry) => {
    const { name, ...settings } = entry;
    if (!scoped.includes(entry)) return [[name, settings]];
    return [
      [name, { ...settings, args: [...settings.args, ...args] }],
      [name + WITHOUT_ARGS, settings],
    ];
  });
  return { ...contract.config, suites: Object.fromEntries(suites) };
}

/** The person's seal, if one came along. Else a run of their files is held against their HEAD, as `run` does. */
async function contractFor(task: Task, state: WorkingState, source: Source): Promise<Contract> {
  const { seal } = source;
  const { repo, head } = state;
  const withoutSeal = task.job.kind === "run" ? head.tree : null;
  const tree = seal ? await treeOf(task, seal.commit) : withoutSeal;
  if (tree) {
    const config = tree === state.tree ? state.config : await configIn(task, tree, state.config);
    const terms = { origin: seal ? "seal" : "head", tree, seal: null, config } as const;
    const contract = await describeContract(repo, { ...terms, paths: seal?.paths, pins: seal?.pins });
    if (contract.suites.length > 0) return contract;
  }
  return contractAsFound(state);
}

export async function openScene(task: Task, source: Source, scope: Scope): Promise<JobScene> {
  const { state, from } = await openState(task, source);
  const whole = await contractFor(task, state, source);
  const contract =
    scope.args.length === 0
      ? whole
      : await describeContract(state.repo, { ...whole, config: withArguments(whole, scope), pins: source.seal?.pins });
  const context = { ...judgeContext(state, contract, task.sandbox, from), excuses: await listQuarantines(task.store) };
  return { state, from, context, store: task.store };
}
