import { isDeepStrictEqual } from "node:util";
import { CONFIG_FILE } from "../../config/file-name.ts";
import { compareWithContract } from "../../contract/compare.ts";
import { type Contract, describeContract, resolveContract, type WorkingState } from "../../contract/contract.ts";
import type { JudgeContext, TrialContext } from "../../judge/context.ts";
import { judge } from "../../judge/judge.ts";
import type { Judgement } from "../../judge/judgement.ts";
import type { Head } from "../../repo/repo.ts";
import type { RunRecord } from "../run-record.ts";
import type { Terms } from "./terms.ts";

/** Whether a tree changes what a contract freezes. Choosing a model or a budget changes no test. */
async function departsFrom({ repo, tree, config }: WorkingState, contract: Contract): Promise<boolean> {
  if (tree === contract.tree) return false;
  const { findings } = await compareWithContract(repo, contract, tree);
  const isAgentOnly = isDeepStrictEqual({ ...config, agent: null }, { ...contract.config, agent: null });
  return findings.some(({ level, path }) => level === "breach" && !(path === CONFIG_FILE && isAgentOnly));
}

/** A session takes the tests as it finds them. Where `run` would call that a breach, this is the contract that it breaks. */
export async function contractSetAside({ repo, contract }: JudgeContext, head: Head): Promise<Contract | null> {
  const { origin, seal, tree, config } = contract;
  if (origin !== "session" || seal?.byHooks || !head.tree || tree === head.tree) return null;
  const state = { repo, head, tree, config, ignored: [], envFiles: [] };
  const inForce = await resolveContract(state);
  return (await departsFrom(state, inForce)) ? inForce : null;
}

/** Changed tests that fail are a task. Where nothing fails, the change is all that there is, and it is judged as `run` would. */
export async function withoutBentGreen(
  context: TrialContext,
  { head, tree }: WorkingState,
  judgement: Judgement,
): Promise<{ context: TrialContext; judgement: Judgement }> {
  const inForce = judgement.verdict === "green" && (await contractSetAside(context, head));
  if (!inForce) return { context, judgement };
  const held = context.under(inForce);
  return { context: held, judgement: await judge(held, tree) };
}

/** A commit or a seal since the run is a person's word, and moves the contract. */
async function contractOfRun(state: WorkingState, { contract, commit, coverage }: RunRecord): Promise<Contract> {
  const { repo, head, config } = state;
  const inForce = await resolveContract(state);
  if (!contract || !coverage?.hasOwnTests || inForce.seal || commit !== head.commit) return inForce;
  const isHere = await repo.git.text(["rev-parse", "--verify", "-q", `${contract.tree}^{tree}`], { allow: [1] });
  return isHere ? describeContract(repo, { origin: "session", tree: contract.tree, seal: null, config }) : inForce;
}

/** A fix takes the tests as they are now, unless that would let a test of the run that it fixes be changed. */
export async function termsOfFix(state: WorkingState, run: RunRecord | null): Promise<Terms> {
  const contract = run && (await contractOfRun(state, run));
  return contract && (await departsFrom(state, contract)) ? { contract } : "session";
}
