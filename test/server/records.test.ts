import { describe, expect, test } from "vitest";
import { newId, now } from "../../src/store/store.ts";
import { bothEngines } from "../store/engines.ts";
import { BUGGY, FIXED, medianProject } from "../support/median.ts";
import { startServer, watchChanges } from "../support/server.ts";
import { step } from "../support/step.ts";
import { checked } from "./checked.ts";

const COMMITS = ["a".repeat(40), "b".repeat(40)];
const LONG_NAME = Array.from({ length: 900 }, (_, index) => (index * 7919).toString(36)).join(" ");

const report = (cases) => `<testsuite name="shop">${cases.join("")}</testsuite>`;
const testCase = (name, inside = "") => `<testcase classname="cart" name="${name}">${inside}</testcase>`;
const FAILURE = '<failure message="expected 1 to be 2"/>';
const attaching = (...files) => `<system-out>${files.map((file) => `[[ATTACHMENT|${file}]]`).join("\n")}</system-out>`;

function form(fields) {
  const data = new FormData();
  for (const [field, name, content] of fields) data.append(field, new Blob([content]), name);
  return data;
}

/** Calls of tasks that take turns, as those of parallel workers do. */
function addCalls({ db, projectId }, calls) {
  const rows = calls.map((call) => {
    const [subject, refused] = call.split(" ");
    return {
      id: newId(),
      project_id: projectId,
      at: now(),
      lane: "fix",
      session_id: "one",
      model: "scripted",
      issue_id: subject,
      subject,
      state: refused ? "denied" : "charged",
      charged_micro_usd: refused ? 0 : 1000,
      reserved_micro_usd: 0,
      input_tokens: 0,
      cached_tokens: 0,
      output_tokens: 0,
    };
  });
  return db.insertInto("ledger").values(rows).execute();
}

describe.each(bothEngines())("on $name", ({ open }) => {
  test("CI uploads reports, people read them, and a reviewer accepts a suspect", async (context) => {
    const { project, store } = await open(context, { ...medianProject(), "notes.txt": "of the server's checkout" });
    const { token } = await project.json("members", "add", "lead", "--role", "admin");
    const server = await startServer(project, { env: { GITHUB_SHA: "c".repeat(40), GITHUB_REF_NAME: "the-server" } });
    const lead = checked(server.as(token));
    const ci = checked(server.as((await lead.post("/members", { name: "ci", role: "developer" })).token));

    const upload = async (commit, inside, branch = "trunk") => {
      const body = report([testCase("adds", inside)]);
      return (await ci.send(`/imports?commit=${commit}&branch=${branch}`, { method: "POST", body })).json();
    };

    const { first } = await step("a form of reports is one run", async () => {
      const named = ["out/shot.png", "out/page.html", "out/picture.svg", "notes.txt"];
      const first = await ci.post(
        "/imports",
        form([
          ["report", "junit.xml", report([testCase("adds", FAILURE + attaching(...named)), testCase(LONG_NAME)])],
          ["report", "../../junit.xml", report([testCase("Removes")])],
          ...named
            .slice(0, 3)
            .map((name) => ["attachment", name.replace("/shot", "\\shot"), "<script>alert(1)</script>"]),
        ]),
      );
      expect
        .soft(first)
        .toMatchObject({ status: 201, verdict: "red", tests: { total: 3 }, commit: null, branch: null });
      expect.soft(first.suites.map(({ name }) => name)).toEqual(["junit.xml", "junit (2).xml"]);
      expect.soft(first.notes).toMatchObject([{ message: expect.stringContaining("notes.txt was not kept") }]);
      return { first };
    });

    await step("an attachment never runs as the page", async () => {
      const served = [];
      for (const { file } of first.failures[0].attachments) {
        const reply = await lead.send(`/runs/${first.id}/files/${file}`);
        expect(await reply.text()).toBe("<script>alert(1)</script>");
        expect(reply.headers.get("content-security-policy")).toContain("sandbox");
        expect(reply.headers.get("content-disposition")).toMatch(/^attachment/);
        expect(reply.headers.get("x-content-type-options")).toBe("nosniff");
        served.push(reply.headers.get("content-type"));
      }
      expect(served).toEqual(["image/png", "application/octet-stream", "application/octet-stream"]);
    });

    const { later } = await step("a run serves only its own files, and a bad form is refused", async () => {
      const later = [await upload(COMMITS[0], FAILURE), await upload(COMMITS[1], FAILURE), await upload(COMMITS[1])];
      expect((await upload(COMMITS[1])).id).toBe(later[2].id);
      for (const name of ["attachments/1-shot.png", `..%2F${first.id}%2Frun.json`, "constructor"]) {
        expect.soft((await lead.get(`/runs/${later[0].id}/files/${name}`)).error.code, name).toBe("FILE_NOT_FOUND");
      }
      expect.soft((await ci.post("/imports", form([["reports", "a.xml", ""]]))).status).toBe(400);
      expect.soft((await ci.post("/imports", form([["report", "..", ""]]))).error.code).toBe("NAME_INVALID");
      return { later };
    });

    const { newestFirst } = await step("runs are paged, filtered and counted", async () => {
      const newestFirst = [first, ...later].map(({ id }) => id).reverse();
      expect.soft(await lead.all("/runs?limit=3", "runs")).toMatchObject(newestFirst.map((id) => ({ id })));
      expect.soft((await lead.get("/runs?verdict=red&branch=trunk")).runs).toHaveLength(2);
      const { days } = await lead.get("/verdicts?days=2");
      expect.soft([days[0].red + days[1].red, days[0].green + days[1].green]).toEqual([3, 1]);
      return { newestFirst };
    });

    await step("a test has its history and its flake rate", async () => {
      const tests = await lead.all(`/runs/${first.id}/tests?limit=1`, "tests");
      expect(tests.map(({ status }) => status)).toEqual(["failed", "passed", "passed"]);
      expect((await lead.get(`/runs/${first.id}/tests?status=passed&search=REMOVES`)).tests).toEqual([tests[2]]);
      const historyOf = ({ suite, id }) => `/tests/history?${new URLSearchParams({ suite, test: id, limit: 3 })}`;
      expect(await lead.all(historyOf(tests[0]), "results")).toMatchObject(newestFirst.map((run) => ({ run })));
      // Of three failures, only the one on a commit that also passed is a flake.
      expect((await lead.get(historyOf(tests[0]))).health).toEqual({ runs: 4, failed: 3, flakes: 1, flakeRate: 0.25 });
      expect((await lead.get(historyOf(tests[1]))).results).toMatchObject([{ run: first.id }]);
    });

    const { cluster } = await step("a cluster is resolved by a pass, and comes back", async () => {
      const [cluster] = await lead.all("/clusters?limit=1", "clusters");
      expect.soft(cluster).toMatchObject({ runs: 3, firstRunId: first.id, lastRunId: later[1].id });
      expect.soft(cluster.status).toBe("resolved");
      expect.soft((await lead.get("/clusters?status=failing")).clusters).toEqual([]);
      await upload(COMMITS[1], FAILURE);
      expect.soft((await lead.get("/inbox")).clusters).toMatchObject([{ id: cluster.id, status: "failing" }]);
      return { cluster };
    });

    await step("each branch speaks only for itself", async () => {
      await lead.post(`/clusters/${cluster.id}/triage`, { label: "regression" });
      const clusterAfter = async (inside, branch) => {
        await upload(COMMITS[0], inside, branch);
        return (await lead.all("/clusters", "clusters"))[0];
      };
      // It fails on trunk, whatever a feature branch does. That branch's pass does not end the label either.
      expect(await clusterAfter("", "feature")).toMatchObject({ status: "failing" });
      expect(await clusterAfter(FAILURE, "feature")).toMatchObject({ label: "regression" });
      expect(await clusterAfter("", "feature")).toMatchObject({ status: "failing" });
      // Nor does main speak for a branch whose commit it does not hold.
      expect(await clusterAfter("", "main")).toMatchObject({ status: "failing", branches: ["trunk"] });
      expect(await clusterAfter("", "trunk")).toMatchObject({ status: "resolved" });
    });

    await step("a reviewer accepts a suspect, with a reason", async () => {
      const changes = await watchChanges(lead);
      project.replace("src/median.js", BUGGY, `if (process.env.NODE_TEST_CONTEXT) { ${FIXED} }\n  ${BUGGY}`);
      const suspect = await project.json("run");
      await changes.hears("runs");
      const shown = await lead.get("/runs/latest");
      expect(shown).toMatchObject({ id: suspect.id, verdict: "suspect", accepted: null });
      expect(await (await lead.send(`/runs/${suspect.id}/files/changes.patch`)).text()).toContain("NODE_TEST_CONTEXT");
      expect((await lead.get("/inbox")).suspects).toMatchObject([{ id: suspect.id }]);
      expect((await lead.post(`/runs/${suspect.id}/accept`, { reason: " " })).error.code).toBe("REASON_MISSING");
      expect((await lead.post(`/runs/${suspect.id}/accept`, { reason: "meant" })).accepted.actor).toBe("lead");

      expect((await lead.get("/inbox")).suspects).toEqual([]);
    });

    await step("the AI log has an entry for each task and refusal", async () => {
      await addCalls(store, ["a", "b", "a refused", "a", "c", "b", "a refused", "a"]);
      const log = await lead.all("/ai/log?limit=2", "entries");
      expect(log.map(({ subject, kind, calls }) => `${subject} ${kind} ${calls}`)).toEqual([
        "a refusal 0",
        "c task 1",
        "a refusal 0",
        "b task 2",
        "a task 3",
      ]);
      expect(await lead.all("/ai/log?limit=1&kind=refusal", "entries")).toEqual([log[0], log[2]]);
    });

    await step("the metrics count all that, and name no run", async () => {
      const metrics = await (await lead.send("/metrics")).text();
      expect(metrics).toContain('fairgreen_jobs{state="parked"} 0');
      expect(metrics).toContain('_count{method="POST",route="/api/imports",status="201"} 11');
      expect(metrics).toMatch(/fairgreen_spent_today_usd\{model="scripted"\} 0\.006/);
      expect(metrics).not.toContain(first.id);
    });
  });
});
