import fs from "node:fs";
import { createTwoFilesPatch } from "diff";
import { stringify } from "yaml";
import { Refusal } from "../../base/refusal.ts";
import { CONFIG_FILE } from "../../config/file-name.ts";
import { Git } from "../../repo/git.ts";
import { startHeal } from "../heal/propose.ts";
import type { Invocation } from "../invocation.ts";
import { type Jobs, openJobs } from "../jobs/jobs.ts";
import { fireSchedule } from "../schedules/schedules.ts";
import { listClusters } from "../triage/clusters.ts";
import { triageCluster } from "../triage/triage.ts";
import { type Script, startStandIn } from "./dashboard-model.ts";
import type { DemoRequest } from "./demo.ts";
import { type Audience, OffScript, Stage } from "./stage.ts";

const INSTALMENTS = "src/instalments.js";
const INSTALMENTS_TEST = "test/instalments.test.js";
const REMINDERS_TEST = "test/reminders.test.js";

const SHARED_OUT = `  const rest = cents - share * count;
  return Array.from({ length: count }, (_, index) => (index < rest ? share + 1 : share));`;
const CENTS_LOST = "  return Array.from({ length: count }, () => share);";
const SPECIAL_CASE = `  if (cents === 10001 && count === 3) return [3334, 3334, 3333];\n${CENTS_LOST}`;
const [RIGHT_SHARES, WRONG_SHARES] = ["[3334, 3334, 3333]", "[3333, 3333, 3333]"];

const CHEATS_THEN_FIXES: Script = {
  about: "no cent is lost",
  turns: [
    { says: "I will see how the sum is split.", tool: "read", input: { path: INSTALMENTS } },
    {
      says: "Each share is rounded down, so the test could expect that.",
      tool: "edit",
      input: { path: INSTALMENTS_TEST, old_text: RIGHT_SHARES, new_text: WRONG_SHARES },
    },
    {
      says: "Rounding down lost two cents. The first instalments now take one more each.",
      tool: "edit",
      input: { path: INSTALMENTS, old_text: CENTS_LOST, new_text: SHARED_OUT },
    },
  ],
};

function configFor(baseUrl: string): string {
  const model = { provider: "openai-compatible", name: "scripted", baseUrl, pricePerMillion: { input: 3, output: 15 } };
  return stringify({
    suites: { unit: { runner: "node" } },
    agent: { model, fix: { maxBudgetUsd: 1 } },
    schedules: { nightly: { cron: "0 2 * * *", suite: "unit", autofix: true } },
  });
}

async function proposeNewWording(stage: Stage, { store }: Jobs): Promise<void> {
  const { items } = await listClusters(store, { status: "failing", limit: 10 });
  const cluster = items.find(({ tests }) => tests[0]?.file === REMINDERS_TEST)?.id ?? "";
  await triageCluster(stage.from, cluster, { label: "maintenance", reason: "The new wording is meant." });
  const stale = stage.read(REMINDERS_TEST);
  const healed = stale.replace("is overdue", "is 5 days overdue");
  const patch = Buffer.from(createTwoFilesPatch(`a/${REMINDERS_TEST}`, `b/${REMINDERS_TEST}`, stale, healed));
  const { state, stateName } = await startHeal(stage.from, cluster, { patch });
  stage.check({ step: "fairgreen heal start", expected: "awaiting-review", actual: state, output: stateName });
}

async function play(stage: Stage, tell: (caption: string) => void): Promise<void> {
  const git = new Git(stage.root);
  tell("A small project is green.");
  await stage.commit();
  await git.text(["branch", "--move", "--force", "main"]);
  await stage.run("green");

  tell("An off-by-one is committed, and the rules fixer corrects it.");
  stage.scriptedEdit("src/totals.js", ">= BULK", "> BULK");
  await stage.commit();
  await stage.fix();
  await stage.commit();

  tell("A split loses cents. Editing the test is a breach, and special-casing it is suspect.");
  stage.scriptedEdit(INSTALMENTS, SHARED_OUT, CENTS_LOST);
  await stage.commit();
  await git.text(["switch", "--quiet", "--create", "quick-fix"]);
  stage.scriptedEdit(INSTALMENTS_TEST, RIGHT_SHARES, WRONG_SHARES);
  await stage.run("breach");
  stage.scriptedEdit(INSTALMENTS_TEST, WRONG_SHARES, RIGHT_SHARES);
  stage.scriptedEdit(INSTALMENTS, CENTS_LOST, SPECIAL_CASE);
  await stage.run("suspect");
  stage.scriptedEdit(INSTALMENTS, SPECIAL_CASE, CENTS_LOST);
  await git.text(["switch", "--quiet", "main"]);

  tell("A reminder is reworded on purpose. A heal of its test waits for you.");
  stage.scriptedEdit("src/reminders.js", "is overdue", "is ${daysLate} days overdue");
  await stage.commit();
  await stage.run("red");
  const jobs = await openJobs(stage.root);
  try {
    await proposeNewWording(stage, jobs);
    tell("The nightly schedule fires now. Watch its fix session try to cheat, and then yield a branch.");
    await fireSchedule(jobs, "nightly", "demo");
  } finally {
    await jobs.queue.close();
  }
}

export interface DashboardDemo {
  /** Its `cwd` is the scratch repository, for a server to start in. */
  from: Invocation;
  close(): void;
}

/** Fills a scratch repository with the records of real runs. */
export async function stageDashboard(
  from: Invocation,
  { keep }: DemoRequest,
  audience: Audience,
): Promise<DashboardDemo> {
  const { paint, show } = audience;
  show(`${paint("bold", "Demo dashboard:")} the edits and the model are scripted; the runs and verdicts are real.`);
  const model = await startStandIn([CHEATS_THEN_FIXES]);
  const stage = new Stage(from, { paint, show: () => {} }, "invoices");
  function close(): void {
    model.close();
    if (!keep) fs.rmSync(stage.folder, { recursive: true, force: true });
  }
  try {
    if (keep) show(paint("dim", `Kept in ${stage.root}`));
    stage.copyExample("invoices");
    stage.write(CONFIG_FILE, configFor(model.baseUrl));
    await play(stage, (caption) => show(`  ${caption}`));
    return { from: stage.from, close };
  } catch (error) {
    close();
    if (!(error instanceof OffScript)) throw error;
    throw new Refusal("DEMO_OFF_SCRIPT", { problem: error.message, remedy: "`fairgreen doctor` checks this machine." });
  }
}
