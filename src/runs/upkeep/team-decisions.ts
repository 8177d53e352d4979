import { Refusal } from "../../base/refusal.ts";
import { findAudit } from "../../store/audit.ts";
import { type AnyRow, openCampaigns } from "../../store/copy.ts";
import type { Store } from "../../store/store.ts";
import type { Tables } from "../../store/tables.ts";
import { DATABASE_URL } from "../../store/team-mode.ts";
import { auditSubject } from "../../store/triage/quarantine.ts";
import { shortId } from "../run-record.ts";
import type { MergedClusters } from "./merged-clusters.ts";

/** To end a campaign or a quarantine is to delete rows. A later copy from a laptop must not bring those back. */
export class TeamDecisions {
  constructor(
    private readonly team: Store,
    private readonly campaigns: ReadonlySet<string>,
  ) {}

  /** Whether the team has ended what this row would bring back. */
  async overrule(table: keyof Tables, row: AnyRow): Promise<boolean> {
    if (table === "heal_places") return this.campaigns.has(`${row.campaign_id}`);
    if (table !== "quarantines") return false;
    const release = await findAudit(this.team, "release", auditSubject(JSON.parse(`${row.test}`)));
    return release !== undefined && release.at >= `${row.at}`;
  }

  async requireNoClash(local: Store, merged: MergedClusters): Promise<void> {
    const theirs = new Set((await openCampaigns(this.team)).map(({ scope }) => scope));
    for (const { scope, campaign_id: id } of await openCampaigns(local)) {
      if (this.campaigns.has(id) || !theirs.has(merged.inText(scope))) continue;
      throw new Refusal("CAMPAIGN_CLASH", {
        problem: `Campaign ${shortId(id)} is open here, and the team has one open for the same cluster. Nothing was copied.`,
        remedy: `End one of them, as with \`${DATABASE_URL}= fairgreen heal reject ${shortId(id)} --reason ...\`.`,
      });
    }
  }
}
