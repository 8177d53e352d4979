import { campaignText, outcomeText } from "../../heal/campaign-text.ts";
import type { CampaignView } from "../../heal/campaigns.ts";
import { approveHeal } from "../../heal/lifecycle/decide.ts";
import { startHeal } from "../../heal/lifecycle/propose.ts";
import { verifyHeals } from "../../heal/lifecycle/verify.ts";
import { storeOf } from "../../runs/records.ts";
import { shortId } from "../../runs/run-record.ts";
import { listClusters, triageCluster } from "../triage/clusters.ts";
import { openShop, REMOVAL, RENAME, SHOP_PAGE } from "./shop.ts";
import { OffScript, type Stage } from "./stage.ts";

/** Labels the cluster of one test file as maintenance, and starts its heal. */
async function heal(stage: Stage, file: string, expected: CampaignView["state"]): Promise<CampaignView> {
  const store = await storeOf(stage.from);
  const { items } = await listClusters(store, { limit: 10, status: "failing" });
  const cluster = items.find(({ tests }) => tests.every(({ id }) => id.includes(file)));
  if (!cluster) throw new OffScript(`${file} should have failed with a cause of its own.`);
  const id = shortId(cluster.id);
  const { label } = await triageCluster(stage.from, cluster.id, { label: "maintenance" });
  stage.command(`fairgreen triage ${id} maintenance`, "maintenance", {
    actual: label ?? "unlabelled",
    output: `Labelled ${label}.`,
  });
  const campaign = await startHeal(stage.from, cluster.id, {});
  const output = campaignText(campaign, { paint: stage.audience.paint, pictures: [], time: (iso) => iso });
  stage.command(`fairgreen heal start ${id}`, expected, { actual: campaign.state, output });
  return campaign;
}

export async function playHeal(stage: Stage): Promise<void> {
  await openShop(stage);
  stage.caption("A small shop, with two tests in a real browser. Fairgreen notes what each locator matches.");
  await stage.run("green");

  stage.caption("One button is renamed, and another is lost.");
  stage.scriptedEdit(SHOP_PAGE, ...RENAME);
  stage.scriptedEdit(SHOP_PAGE, ...REMOVAL);
  await stage.run("red");

  stage.caption("A person says that the first test is out of date. The proposal needs no model, and writes nothing.");
  const { id } = await heal(stage, "order.spec.js", "awaiting-review");

  stage.caption("The person approves it.");
  const [healed] = (await verifyHeals(stage.from, [(await approveHeal(stage.from, id)).id])) as [CampaignView];
  const output = outcomeText(healed, stage.audience.paint);
  stage.command(`fairgreen heal approve ${shortId(id)}`, "verified", { actual: healed.state, output });

  stage.caption(
    'The second test is labelled the same, by mistake. "Apply gift card" looks alike, but was always there.',
  );
  await heal(stage, "coupon.spec.js", "no-progress");
}
