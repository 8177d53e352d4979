import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { readJson } from "../../base/files.ts";
import { Refusal } from "../../base/refusal.ts";
import type { Verdict } from "../../judge/judgement.ts";
import { REMOTE_BRANCHES } from "../../repo/remote.ts";
import { loadRun, runFolder } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { openRecords } from "../../runs/records.ts";
import { junitReport } from "../../runs/reports/junit.ts";
import { run } from "../../runs/run.ts";
import type { RunRecord } from "../../runs/run-record.ts";
import { DIGEST, LABEL_PREFIX } from "../approval.ts";
import { runBranch } from "../run-branch.ts";
import { annotation, githubLog, githubSummary, labelToAdd } from "./report.ts";
import { isInputTrue, takeEnvironment } from "./step.ts";

/** The parts of GitHub's event that are read. */
interface GithubEvent {
  pull_request?: { base: { ref: string }; labels?: { name: string }[] };
  merge_group?: { base_sha: string };
}

function baseOf(env: NodeJS.ProcessEnv, event: GithubEvent): string | undefined {
  // The event's `base.sha` may be older than what GitHub merged the branch with. A full name cannot be a tag's.
  const branch = event.pull_request && `${REMOTE_BRANCHES}/${event.pull_request.base.ref}`;
  return env.FAIRGREEN_BASE || branch || event.merge_group?.base_sha;
}

function allowedDigests(env: NodeJS.ProcessEnv, event: GithubEvent): string[] {
  const labelled = (event.pull_request?.labels ?? [])
    .filter(({ name }) => name.startsWith(LABEL_PREFIX))
    .map(({ name }) => name.slice(LABEL_PREFIX.length))
    .filter((digest) => DIGEST.test(digest));
  return [...labelled, ...(env.FAIRGREEN_ALLOW_CONTRACT?.match(/\S+/g) ?? [])];
}

async function judgeEvent(from: Invocation, env: NodeJS.ProcessEnv): Promise<RunRecord> {
  if (env.GITHUB_EVENT_NAME === "pull_request_target") {
    throw new Refusal("EVENT_UNSAFE", {
      problem: "Under pull_request_target, the branch's tests would run with this repository's secrets and caches.",
      remedy: "Start the workflow on pull_request.",
    });
  }
  const event = (env.GITHUB_EVENT_PATH && readJson<GithubEvent>(env.GITHUB_EVENT_PATH)) || {};
  const [base, suite] = [baseOf(env, event), env.FAIRGREEN_SUITE || undefined];
  const wantsReader = isInputTrue("second-reader", env.FAIRGREEN_SECOND_READER);
  const read = wantsReader ? (await import("../../fix/reader/on-request.ts")).secondReading(from) : undefined;
  return base
    ? runBranch(from, { base, suite, read, allowed: allowedDigests(env, event) })
    : run(from, { suite, read });
}

function writeOutputs(env: NodeJS.ProcessEnv, outputs: Record<string, string>): void {
  const end = randomUUID();
  const text = Object.entries(outputs).map(([name, value]) => `${name}<<${end}\n${value}\n${end}\n`);
  if (env.GITHUB_OUTPUT) fs.appendFileSync(env.GITHUB_OUTPUT, text.join(""));
}

async function publish({ cwd }: Invocation, env: NodeJS.ProcessEnv, record: RunRecord): Promise<void> {
  const { repo, store } = await openRecords(cwd);
  const junit = path.join(env.RUNNER_TEMP ?? os.tmpdir(), `fairgreen-${record.id}.xml`);
  await fs.promises.writeFile(junit, junitReport(await loadRun(store, record.id)));
  // The run's own folder is under .git, and hidden folders are not uploaded.
  const folder = junit.replace(/\.xml$/, "");
  fs.cpSync(runFolder(repo, record.id), folder, { recursive: true });
  if (env.GITHUB_STEP_SUMMARY) fs.writeFileSync(env.GITHUB_STEP_SUMMARY, githubSummary(record));
  writeOutputs(env, {
    verdict: record.verdict,
    run: record.id,
    folder,
    junit,
    approval: record.pullRequest?.approval ?? "not-needed",
    digest: record.pullRequest?.digest ?? "",
    label: labelToAdd(record) ?? "",
  });
}

/** Judges what the workflow has checked out, and tells GitHub through its environment files. */
export async function runAction(from: Invocation): Promise<{ verdict: Verdict | "refused"; log: string }> {
  const env = takeEnvironment();
  try {
    const record = await judgeEvent(from, env);
    await publish(from, env, record);
    return { verdict: record.verdict, log: githubLog(record) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    writeOutputs(env, { verdict: "refused" });
    return { verdict: "refused", log: annotation("error", { title: error.code, message: error.message }) };
  }
}
