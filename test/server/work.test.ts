import { expect, test } from "vitest";
import { call } from "../support/model.ts";
import { startServer, watchChanges } from "../support/server.ts";
import { edit, FIX, READ, setUp } from "../support/session.ts";
import { step } from "../support/step.ts";
import { checked } from "./checked.ts";

const TEST = "test/median.test.js";

test("a developer runs and fixes, and a reviewer heals and reverts, through the API alone", async () => {
  let letModelGoOn = () => {};
  const heldBack = new Promise((resolve) => (letModelGoOn = resolve));
  const script = [READ, () => heldBack.then(() => FIX)];
  const { project, requests } = await setUp(script);
  const server = await startServer(project);
  const developer = checked(await server.addMember("dev", "developer"));
  const reviewer = checked(await server.addMember("qa", "reviewer"));
  const changes = await watchChanges(developer);
  /** Reads only when the stream says so, as a page does. */
  const follow = async (topic, address, isReached) => {
    for (;;) {
      const reply = await developer.get(address);
      if (isReached(reply)) return reply;
      await changes.hears(topic);
    }
  };
  const ended = async ({ id }) => {
    const isOver = ({ state }) => state === "done" || state === "parked";
    const job = await follow("jobs", `/jobs/${id}`, (reply) => [reply, ...reply.related].every(isOver));
    expect([job, ...job.related].flatMap(({ error }) => error ?? [])).toEqual([]);
    return job;
  };

  const { run, cluster } = await step("a developer's run reaches the inbox", async () => {
    const { suites } = await developer.get("/suites");
    const { run, requestedBy } = await ended(await developer.post("/runs", { suite: suites[0] }));
    expect.soft(requestedBy).toBe("dev");
    const [cluster] = (await developer.get("/inbox")).clusters;
    expect.soft(cluster).toMatchObject({ lastRunId: run, label: null, failures: 1 });
    return { run, cluster };
  });

  const { job } = await step("a session can be followed while it runs", async () => {
    const job = await developer.post("/sessions", { run, fixer: "model", hint: "Mind even lengths." });
    const events = `/sessions/${job.id}/events`;
    const early = await follow("sessions", events, (reply) => reply.events.some(({ type }) => type === "result"));
    expect.soft(await developer.get(`/sessions/${job.id}`)).toMatchObject({ state: "running" });
    expect.soft((await developer.get("/workers")).workers[0].jobs).toMatchObject([{ session: job.id }]);
    expect.soft(requests[0].text).toContain("says: Mind even lengths.");
    letModelGoOn();
    await ended(job);
    const later = await developer.get(`${events}?cursor=${early.cursor}`);
    expect.soft([...early.events, ...later.events]).toEqual((await developer.get(events)).events);
    expect.soft(later.events.at(-1)).toMatchObject({ type: "ended", outcome: "fixed" });
    return { job };
  });

  await step("its fix waits on a branch, with its cost", async () => {
    const [fix] = (await developer.get("/inbox")).fixes;
    expect(project.git("diff", "--name-only", "main", fix.deliveries[0].branch)).toBe("src/median.js\n");
    expect((await developer.get(`/runs/${run}`)).sessions).toEqual([job.id]);
    expect((await developer.post(`/sessions/${job.id}/stop`)).error.code).toBe("SESSION_STATE");
    expect((await developer.get("/ai/costs")).costs.reduce((sum, { usd }) => sum + usd, 0)).toBeCloseTo(fix.spentUsd);
    expect((await developer.get("/ai/failures")).attempts).toBe(1);
  });

  const { campaign, settled } = await step("a labelled cluster gets a proposal", async () => {
    Object.assign(script, {
      [requests.length]: edit("3)", "2.5)", TEST),
      [requests.length + 1]: call("propose", {
        explanation: "The product now takes the upper of the two middle values.",
      }),
    });
    const heal = `/clusters/${cluster.id}/heal`;
    expect.soft(await reviewer.post(heal)).toMatchObject({ status: 409, error: { code: "TRIAGE_NEEDED" } });
    expect
      .soft((await reviewer.post(`/clusters/${cluster.id}/triage`, { label: "maintenance" })).labelledBy)
      .toBe("qa");
    const campaign = `/campaigns/${(await reviewer.post(heal)).id}`;
    const settled = async () => {
      await ended((await reviewer.get("/jobs")).jobs.find(({ kind }) => kind === "propose" || kind === "verify"));
      return reviewer.get(campaign);
    };
    await changes.hears("campaigns");
    const { proposal, state, reason } = await settled();
    expect.soft(state, reason).toBe("awaiting-review");
    expect.soft(await reviewer.get("/inbox")).toMatchObject({ clusters: [], campaigns: [{ clusterId: cluster.id }] });
    expect
      .soft(await (await reviewer.send(`${campaign}/files/${proposal.files[0].after}`)).text())
      .toContain("4]), 3)");
    const [hashOfOtherBytes] = (await (await reviewer.send(`/runs/${run}/files/SHA256SUMS`)).text()).split(" ");
    expect.soft((await reviewer.get(`${campaign}/files/${hashOfOtherBytes}`)).error.code).toBe("FILE_NOT_FOUND");
    return { campaign, settled };
  });

  await step("the heal is verified, and reverted only by force over later edits", async () => {
    const before = project.read(TEST);
    await reviewer.post(`${campaign}/approve`);
    expect((await settled()).state).toBe("verified");
    project.replace(TEST, "4]), 3)", "4]), 3 /* mine */)");
    expect((await reviewer.get(`${campaign}/revert`)).files[0].diff).toContain("mine");
    expect((await reviewer.post(`${campaign}/revert`)).error.code).toBe("LATER_EDITS");
    expect((await reviewer.post(`${campaign}/revert`, { force: true })).state).toBe("reverted");
    expect(project.read(TEST)).toBe(before);
    const { entries } = await reviewer.get("/audit?limit=5");
    expect(entries.map(({ actor, action }) => `${actor}: ${action}`).reverse()).toEqual([
      "qa: triage maintenance",
      "qa: heal start",
      "model proposer: heal propose",
      "qa: heal approve",
      "qa: heal revert",
    ]);
  });
});
