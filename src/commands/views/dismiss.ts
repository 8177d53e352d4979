import { showSession } from "../../fix/lifecycle/sessions.ts";
import { findCampaign } from "../../heal/campaigns.ts";
import { openDecider } from "../../runs/decider.ts";
import { loadRun } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { DISMISS } from "../../store/audit.ts";
import type { Store } from "../../store/store.ts";
import { findStanding } from "../../store/triage/standing.ts";

const FINDERS = {
  cluster: findStanding,
  run: async (store, id) => (await loadRun(store, id)).record,
  session: showSession,
  campaign: async (store, id) => (await findCampaign(store, id)).campaign,
} satisfies Record<string, (store: Store, id: string) => Promise<{ id: string }>>;

export const DISMISSIBLE = Object.keys(FINDERS) as (keyof typeof FINDERS)[];

/** Takes an item out of the inbox. It changes no verdict and no standing. */
export async function dismissItem(
  from: Invocation,
  { kind, id: idPart, reason }: { kind: keyof typeof FINDERS; id: string; reason?: string },
): Promise<{ id: string }> {
  const { store, record } = await openDecider(from);
  const { id } = await FINDERS[kind](store, idPart);
  await record(store, { action: DISMISS[kind], subject: id, reason: reason?.trim() || null });
  return { id };
}
