import fs from "node:fs";
import { stringify } from "yaml";
import { Refusal } from "../../base/refusal.ts";
import { CONFIG_FILE } from "../../config/file-name.ts";
import { startHeal } from "../../heal/lifecycle/propose.ts";
import { type Jobs, openJobs } from "../../jobs/jobs.ts";
import { fireSchedule } from "../../jobs/schedules/schedules.ts";
import { localUser } from "../../members/access.ts";
import { addMember } from "../../members/members.ts";
import { Git, OWN_IDENTITY } from "../../repo/git.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { listClusters, triageCluster } from "../triage/clusters.ts";
import { startStandIn } from "./dashboard-model.ts";
import {
  CENTS_LOST,
  type DemoChange,
  LATE_REMINDER,
  OFF_BY_ONE,
  PADDED,
  REWORDED,
  SCRIPTS,
  SPECIAL_CASE,
  TEST_BENT,
  undone,
} from "./dashboard-story.ts";
import type { DemoRequest } from "./demo.ts";
import { type Audience, OffScript, Stage } from "./stage.ts";

function configFor(baseUrl: string): string {
  const model = { provider: "openai-compatible", name: "scripted", baseUrl, pricePerMillion: { input: 3, output: 15 } };
  return stringify({
    suites: { unit: { runner: "node" } },
    agent: { model, fix: { maxBudgetUsd: 1 } },
    schedules: { nightly: { cron: "0 2 * * *", suite: "unit", autofix: true } },
  });
}

async function playRuns(stage: Stage, tell: (caption: string) => void): Promise<void> {
  const git = new Git(stage.root, OWN_IDENTITY);
  const make = ({ file, before, after }: DemoChange): void => stage.scriptedEdit(file, before, after);
  async function commit(message: string, ...changes: DemoChange[]): Promise<void> {
    changes.forEach(make);
    await git.text(["commit", "--quiet", "--all", "--no-gpg-sign", "--no-verify", "--message", message]);
  }

  tell("A small project is green.");
  await stage.commit();
  await git.text(["branch", "--move", "--force", "main"]);
  await stage.run("green");

  tell("An off-by-one is committed, and the rules fixer corrects it.");
  await commit("Tidy the discount", OFF_BY_ONE);
  await stage.fix();
  await commit("Start the discount at ten again");

  tell("A split loses cents. Editing its test is a breach, and special-casing it is suspect.");
  await commit("Simplify the split", CENTS_LOST);
  await git.text(["switch", "--quiet", "--create", "quick-fix"]);
  for (const [cheat, verdict] of [
    [TEST_BENT, "breach"],
    [SPECIAL_CASE, "suspect"],
  ] as const) {
    make(cheat);
    await stage.run(verdict);
    make(undone(cheat));
  }
  await commit("Split 100.01 by hand", SPECIAL_CASE);
  await git.text(["switch", "--quiet", "main"]);

  tell("Two texts are changed on purpose. One stale test has a heal for you to review; the other is yours to triage.");
  await commit("Say how late an invoice is, and pad its number", REWORDED, PADDED);
  await stage.run("red");
}

async function playDecisions(stage: Stage, jobs: Jobs): Promise<void> {
  const { repo, store } = jobs;
  const { items } = await listClusters(store, { status: "failing", limit: 10 });
  const cluster = items.find(({ tests }) => tests[0]?.name === LATE_REMINDER)?.id ?? "";
  await triageCluster(stage.from, cluster, { label: "maintenance", reason: "The new wording is meant." });
  const { state, stateName } = await startHeal(stage.from, cluster, {});
  stage.check({ step: "fairgreen heal start", expected: "awaiting-review", actual: state, output: stateName });

  const caller = await localUser(repo);
  await addMember({ store, caller }, "ci", "developer");
  await addMember({ store, caller }, "guest", "viewer");
  await fireSchedule(jobs, "nightly", caller.name);
}

interface DashboardDemo {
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
  const model = await startStandIn(SCRIPTS);
  const stage = new Stage(from, { paint, show: () => {} }, "invoices");
  function close(): void {
    model.close();
    if (!keep) fs.rmSync(stage.folder, { recursive: true, force: true });
  }
  try {
    if (keep) show(paint("dim", `Kept in ${stage.root}`));
    stage.copyExample("invoices");
    stage.write(CONFIG_FILE, configFor(model.baseUrl));
    await playRuns(stage, (caption) => show(`  ${caption}`));
    const jobs = await openJobs(stage.root);
    await playDecisions(stage, jobs).finally(() => jobs.queue.close());
    show("  The nightly schedule fires now. Watch its fix session try to cheat, and then yield a branch.");
    return { from: stage.from, close };
  } catch (error) {
    close();
    if (!(error instanceof OffScript)) throw error;
    throw new Refusal("DEMO_OFF_SCRIPT", { problem: error.message, remedy: "`fairgreen doctor` checks this machine." });
  }
}
