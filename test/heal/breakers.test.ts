import fs from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Ledger, NO_TOKENS } from "../../src/budget/ledger.ts";
import { listClusters, showCluster, triageCluster } from "../../src/commands/triage/clusters.ts";
import { quarantineTest } from "../../src/commands/triage/quarantine.ts";
import { findCampaign, takeStep } from "../../src/heal/campaigns.ts";
import { newLease } from "../../src/heal/lease.ts";
import { listCampaigns, showCampaign } from "../../src/heal/lifecycle/campaigns.ts";
import { approveHeal, rejectHeal } from "../../src/heal/lifecycle/decide.ts";
import { requestHeal } from "../../src/heal/lifecycle/request.ts";
import { listAudit } from "../../src/store/audit.ts";
import { CAMPAIGN_CAP } from "../../src/store/spending/caps.ts";
import { costByDay, pageAiLog } from "../../src/store/spending/log.ts";
import { listQuarantines } from "../../src/store/triage/quarantine.ts";
import { bothEngines } from "../store/engines.ts";
import { step } from "../support/step.ts";
import { configOf, edit, patchOf, SHOP, TEST, testFile } from "./shop.ts";

const NAMES = ["one", "two", "three", "four"];
const FILES = {
  ...SHOP,
  "fairgreen.yaml": configOf({ heal: { maxAttemptsPerTest: 2, maxAttemptsPerRun: 4, maxTokensPerTask: 1000 } }),
  [TEST]: testFile(NAMES.map((name) => `test("${name}", () => assert.equal(label(), "${name}"));`).join("\n")),
};

describe.each(bothEngines())("on $name", ({ open }) => {
  test("every breaker holds against requests that come at once, and each denial is logged", async (context) => {
    const { project, store } = await open(context, FILES);
    vi.stubEnv("FAIRGREEN_DATABASE_URL", project.env.FAIRGREEN_DATABASE_URL);
    onTestFinished(() => vi.unstubAllEnvs());
    const from = { cwd: project.root, member: "reviewer" };
    const clusters = (await project.json("run")).clusters.map(({ id }) => id);
    const patch = (changes) => ({ patch: fs.readFileSync(patchOf(project, changes)) });
    const ask = (index, options) => requestHeal(from, clusters[index], options).catch((error) => error);
    const codeOf = async (index, options) => (await ask(index, options)).code;
    /** As a round would end that had something to propose. */
    async function proposeAndReject({ id }) {
      await takeStep(store, await findCampaign(store, id), { with: { proposal: { files: [] } } });
      await rejectHeal(from, id, { reason: "no" });
    }

    await step("a heal needs its label, and a patch to the tests", async () => {
      expect(await codeOf(0)).toBe("TRIAGE_NEEDED");
      for (const label of ["regression", "environment"]) {
        await triageCluster(from, clusters[0], { label });
        expect(await codeOf(0)).toBe(`HEAL_${label.toUpperCase()}`);
      }
      for (const id of clusters) await triageCluster(from, id, { label: "maintenance" });
      for (const file of ["src/button.js", "fairgreen.yaml", "package.json", ".claude/settings.json"])
        expect(await codeOf(0, patch({ [file]: "{}\n" }))).toBe("HEAL_NOT_TEST_SIDE");
    });

    const { same, second, waiting } = await step("requests at once share a campaign, or meet the limit", async () => {
      const same = await Promise.all([0, 0, 0].map((index) => ask(index)));
      expect.soft(new Set(same.map(({ id }) => id))).toEqual(new Set([expect.stringMatching(/^[0-9a-f-]{36}$/)]));
      const others = await Promise.all([1, 2, 3].map((index) => ask(index)));
      expect
        .soft(others.map(({ code, state }) => code ?? state).sort())
        .toEqual(["HEAL_CONCURRENT_LIMIT", "HEAL_CONCURRENT_LIMIT", "requested"]);
      const [second, waiting] = [others.find(({ id }) => id), 1 + others.findIndex(({ code }) => code)];
      return { same, second, waiting };
    });

    await step("calls at once keep to the campaign's tokens", async () => {
      const ledgers = [1, 2, 3, 4].map(() => new Ledger(store, same[0].id, CAMPAIGN_CAP));
      const task = { id: "task", title: "one" };
      const reserved = await Promise.all(
        ledgers.map((ledger) => ledger.reserve({ task, model: "m", worstCaseMicroUsd: 9, worstCaseTokens: 400 })),
      );
      expect(reserved.filter(Boolean)).toHaveLength(2);
      for (const [index, reservation] of reserved.entries())
        if (reservation) await ledgers[index].settle(reservation, { microUsd: 5, usage: { ...NO_TOKENS, input: 100 } });
      expect(await showCampaign(store, same[0].id)).toMatchObject({ tokens: 200, spentUsd: 0.00001 });
      expect(await costByDay(store)).toMatchObject([{ model: "m", calls: 2, inputTokens: 200 }]);
    });

    await step("a campaign whose lease ran out gives up its place", async () => {
      const proposingBy = async (lease) =>
        takeStep(store, await findCampaign(store, second.id), { to: "proposing", lease });
      await proposingBy(newLease());
      expect(await codeOf(waiting)).toBe("HEAL_CONCURRENT_LIMIT");
      await proposingBy({ ...newLease(), lease_ends_at: new Date().toISOString() });
      await proposeAndReject(await ask(waiting));
      expect((await showCampaign(store, second.id)).state).toBe("round-failed");
    });

    await step("one error and one test are tried only so often", async () => {
      for (const to of ["proposing", "no-progress"])
        await takeStep(store, await findCampaign(store, same[0].id), { to });
      expect(await codeOf(0)).toBe("HEAL_SAME_ERROR");
      await proposeAndReject(await ask(0, patch(edit(project, TEST, '"one"))', '"a"))'))));
      expect(await codeOf(0, patch(edit(project, TEST, '"one"))', '"b"))')))).toBe("HEAL_TEST_LIMIT");
    });

    await step("one of two decisions holds, and a run has its limit", async () => {
      const last = clusters.indexOf(second.clusterId);
      const { id } = await ask(last);
      await takeStep(store, await findCampaign(store, id), { to: "proposing" });
      await takeStep(store, await findCampaign(store, id), {
        to: "awaiting-review",
        with: { proposal: { files: [] } },
      });
      const approvals = await Promise.allSettled([approveHeal(from, id), rejectHeal(from, id, { reason: "no" })]);
      expect(approvals.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
      expect(await codeOf([1, 2, 3].find((index) => index !== last && index !== waiting))).toBe("HEAL_RUN_LIMIT");
    });

    await step("the logs and the lists have it all", async () => {
      const page = await pageAiLog(store, { limit: 10, refusalsOnly: true });
      const rest = await pageAiLog(store, { limit: 10, refusalsOnly: true, before: page.next });
      expect([page.items.length, rest.items.length, rest.next]).toEqual([10, 5, null]);
      expect(page.items[0].reason).toContain("maxAttemptsPerRun is 4");
      expect((await listCampaigns(store, { limit: 9, cluster: clusters[0] })).items).toHaveLength(2);
      expect((await showCluster(store, clusters[0])).campaigns).toHaveLength(2);
      const listed = await listClusters(store, { limit: 3, status: "failing" });
      expect(listed).toMatchObject({ items: { length: 3, 0: { labelledBy: "reviewer" } }, next: expect.any(String) });
      await quarantineTest(from, { test: "one", until: "2999-01-01", reason: "later" });
      expect(await listQuarantines(store)).toMatchObject([{ by: "reviewer", test: { name: "one" } }]);
      expect((await listAudit(store, 1))[0]).toMatchObject({ actor: "reviewer", action: "quarantine" });
    });
  });
});
