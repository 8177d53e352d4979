import { unique } from "../../base/lists.ts";
import { type SessionSummary, summarizeSession } from "../../fix/lifecycle/sessions.ts";
import type { Campaign } from "../../heal/campaign.ts";
import { pageCampaigns } from "../../heal/campaigns.ts";
import { isUnmerged } from "../../heal/lifecycle/review-run.ts";
import { healTrailer } from "../../heal/withdrawal.ts";
import { APPLY_FIX } from "../../jobs/fix/apply.ts";
import type { Records } from "../../runs/records.ts";
import { DISMISS, findAudit } from "../../store/audit.ts";
import { sessionsOfOpenCauses } from "../../store/sessions.ts";
import type { Store } from "../../store/store.ts";
import { failsSince, readOpenRuns } from "../../store/triage/open.ts";

const SEARCHED_HEALS = 50;

type SessionOutcome = Pick<SessionSummary, "id" | "state" | "run" | "finalRun" | "queued">;

/** A queued fix waits until the tests that it mends pass where they failed, or a person takes it or gives it up. */
export async function fixWaits(store: Store, { id, state, run, finalRun, queued }: SessionOutcome): Promise<boolean> {
  if (!queued || state === "running" || finalRun === run) return false;
  if ((await findAudit(store, DISMISS.session, id)) || (await findAudit(store, APPLY_FIX, id))) return false;
  return failsSince(store, run, { mendedIn: finalRun });
}

/** One that was delivered to the same branches again is listed once. */
export async function waitingFixes(store: Store): Promise<SessionSummary[]> {
  const seen = new Set<string>();
  const waiting: SessionSummary[] = [];
  for (const row of await sessionsOfOpenCauses(store)) {
    if (!(await failsSince(store, row.run_id, {}))) continue;
    const session = await summarizeSession(store, row);
    const branches = session.deliveries.map(({ branch }) => branch);
    const isRepeat = branches.length > 0 && branches.every((branch) => seen.has(branch));
    for (const branch of branches) seen.add(branch);
    if (!isRepeat && (await fixWaits(store, session))) waiting.push(session);
  }
  return waiting;
}

/** The messages of the heals that the commits which last ran have in their history. */
async function mergedMessages({ repo, store }: Records, since: string): Promise<string> {
  const runs = (await readOpenRuns(store)).filter(({ on_offer }) => on_offer !== 1);
  const commits = unique(runs.flatMap(({ head_commit }) => head_commit?.match(/^[0-9a-f]+$/) ?? []));
  if (commits.length === 0) return "";
  const query = [
    "rev-list",
    "--ignore-missing",
    "--stdin",
    `--since=${since}`,
    "--format=%B",
    `--grep=${healTrailer("")}`,
  ];
  return repo.git.text(query, { input: `${commits.join("\n")}\n`, allow: [128, 129] });
}

/** Of these heals, those that wait on a branch. A flaky test also passes without its heal, so for that git is asked. */
export async function unmergedAmong(records: Records, campaigns: readonly Campaign[]): Promise<Campaign[]> {
  const { store } = records;
  const candidates: Campaign[] = [];
  for (const campaign of campaigns) {
    const { id, state, delivery, label } = campaign;
    if (state !== "verified" || delivery?.to !== "branch" || !delivery.branch) continue;
    if (await findAudit(store, DISMISS.campaign, id)) continue;
    if (label === "flaky" || (await isUnmerged(store, campaign))) candidates.push(campaign);
  }
  const [oldest] = candidates.map(({ createdAt }) => createdAt).sort();
  const merged = oldest ? await mergedMessages(records, oldest) : "";
  return candidates.filter(({ id }) => !merged.includes(healTrailer(id)));
}

export async function unmergedHeals(records: Records, failingClusters: string[]): Promise<Campaign[]> {
  const verified = { state: "verified", limit: SEARCHED_HEALS } as const;
  const pages = await Promise.all(
    [verified, { ...verified, clusters: failingClusters }].map((filter) => pageCampaigns(records.store, filter)),
  );
  const campaigns = new Map(
    pages.flatMap(({ items }) => items.map(({ campaign }) => [campaign.id, campaign] as const)),
  );
  return unmergedAmong(records, [...campaigns.values()]);
}
