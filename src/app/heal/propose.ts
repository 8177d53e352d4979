import { listSome } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { sha256 } from "../../base/text.ts";
import type { WorkingState } from "../../contract/contract.ts";
import type { Campaign } from "../../heal/campaign.ts";
import { findCampaign, type Step } from "../../heal/campaigns.ts";
import { runRound } from "../../heal/round.ts";
import { makeTask, type Targets } from "../../heal/task.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { openRepo } from "../../repo/repo.ts";
import { probeSandbox } from "../../sandbox/isolation.ts";
import { appendAudit } from "../../store/audit.ts";
import { openStore, type Store } from "../../store/store.ts";
import { loadRun } from "../history.ts";
import type { Invocation } from "../invocation.ts";
import { judgeContext, readWorkingState } from "../project.ts";
import { viewOf } from "./campaigns.ts";
import { requestHeal } from "./request.ts";
import { contractFor, type TakeOver, targetsOf, workOn } from "./scene.ts";
import type { CampaignView } from "./views.ts";

function unknownSuite({ contract }: JudgeContext, { tests }: Targets): Step | null {
  const unknown = tests.find(({ suite }) => !contract.suites.some(({ name }) => name === suite));
  const reason = `There is no suite "${unknown?.suite}" here. Run the tests with \`fairgreen run\`, and heal that run's cluster.`;
  return unknown ? { to: "round-failed", reason } : null;
}

function audited(step: Step, id: string): Step {
  const proposal = step.with?.proposal;
  if (!proposal) return step;
  const reason = `${listSome(
    proposal.files.map(({ path }) => path),
    10,
  )}: ${proposal.explanation}`;
  const entry = { actor: `${proposal.proposer} proposer`, action: "heal propose", subject: id, reason };
  return { ...step, alongside: (transaction: Store) => appendAudit(transaction, entry) };
}

/** Makes and reviews the proposal of a requested campaign. `given` stands in for the checkout. */
export async function proposeHeal(
  from: Invocation,
  id: string,
  given?: WorkingState,
  options: TakeOver = {},
): Promise<CampaignView> {
  const repo = given?.repo ?? (await openRepo(from.cwd));
  const store = await openStore(repo);
  const stored = await findCampaign(store, id);
  if (stored.campaign.state !== "requested" && stored.campaign.state !== "proposing") return viewOf(store, stored);
  const propose = async (campaign: Campaign): Promise<Step> => {
    const { clusterId, title, label, runId } = campaign;
    const [state, sandbox, run] = await Promise.all([
      given ?? readWorkingState(repo),
      probeSandbox(),
      loadRun(store, runId),
    ]);
    const context = judgeContext(state, await contractFor(state, !given), sandbox, from);
    const targets = await targetsOf(campaign, run);
    const readEvidence = async (name: string): Promise<Buffer | null> =>
      Object.hasOwn(run.evidence, name) ? store.blobs.get(run.evidence[name] ?? "") : null;
    const task = makeTask({
      ...targets,
      context,
      store,
      runId,
      readEvidence,
      tree: state.tree,
      cluster: { id: clusterId, title, label },
    });
    return unknownSuite(context, targets) ?? audited(await runRound(task, campaign), campaign.id);
  };
  return viewOf(store, await workOn(store, stored, { ...options, start: { to: "proposing" } }, propose));
}

/** `heal start`: the request and its proposal in one. */
export async function startHeal(from: Invocation, cluster: string, options: { patch?: Buffer }): Promise<CampaignView> {
  const { id, state, patch } = await requestHeal(from, cluster, options);
  const isOtherPatch = options.patch !== undefined && patch !== sha256(options.patch);
  if (state !== "requested" || isOtherPatch)
    from.say(
      `This cluster has an open campaign.${isOtherPatch ? " Your patch was not used: end that campaign first." : ""}`,
    );
  const campaign = await proposeHeal(from, id);
  if (!campaign.denial) return campaign;
  throw new Refusal(campaign.denial, { problem: campaign.reason ?? "", remedy: "`fairgreen log ai` has the denial." });
}
