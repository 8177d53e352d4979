import fs from "node:fs";
import { readJson } from "../../base/files.ts";
import { Refusal } from "../../base/refusal.ts";
import { type PullHead, ReviewThread } from "../../forges/github/review-thread.ts";
import { importReports } from "../../import/import.ts";
import { overNetwork } from "../../jobs/git-transfer.ts";
import type { Git } from "../../repo/git.ts";
import { REMOTE, REMOTE_BRANCHES } from "../../repo/remote.ts";
import { openRepo, type Repo, readHead } from "../../repo/repo.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { approveOffer, type CommentEdit, offerRef } from "./heal-approval.ts";
import { COMMENT_MARK, commentText } from "./heal-comment.ts";
import { prepareOffer } from "./heal-offer.ts";
import { annotation } from "./report.ts";
import { isInputTrue, takeEnvironment } from "./step.ts";

interface PullEvent {
  number: number;
  base: { ref: string };
  head: PullHead;
}

interface HealEvent extends Partial<CommentEdit> {
  pull_request?: PullEvent;
  issue?: { number: number; pull_request?: object };
}

interface ActionJob {
  from: Invocation;
  env: NodeJS.ProcessEnv;
  repo: Repo;
}

function threadOf({ from, env }: ActionJob, number: number): ReviewThread {
  const access = {
    apiUrl: env.GITHUB_API_URL ?? "https://api.github.com",
    repository: env.GITHUB_REPOSITORY ?? "",
    token: env.FAIRGREEN_GITHUB_TOKEN ?? "",
    signal: from.signal,
    remedy: "Give the job `contents: write` and `pull-requests: write`.",
  };
  return new ReviewThread(access, number);
}

/** The token reaches these commands alone, and no file of the checkout. It takes the place of one that lies there. */
function withToken({ env, repo }: ActionJob): Git {
  const key = `http.${env.GITHUB_SERVER_URL ?? "https://github.com"}/.extraheader`;
  const login = Buffer.from(`x-access-token:${env.FAIRGREEN_GITHUB_TOKEN}`).toString("base64");
  const settings = { GIT_CONFIG_KEY_0: key, GIT_CONFIG_VALUE_0: "", GIT_CONFIG_KEY_1: key };
  return overNetwork(repo).with({
    GIT_CONFIG_COUNT: "2",
    ...settings,
    GIT_CONFIG_VALUE_1: `AUTHORIZATION: basic ${login}`,
  });
}

async function offerHeals(job: ActionJob, { number, base, head }: PullEvent): Promise<string> {
  const { from, env, repo } = job;
  const reports = (env.FAIRGREEN_REPORTS ?? "").split("\n").flatMap((line) => line.trim() || []);
  if (reports.length === 0)
    throw new Refusal("USAGE", {
      problem: "The input reports is empty.",
      remedy: "Name the folder that holds the shards' reports.",
    });
  if ((await readHead(repo)).commit !== head.sha) {
    throw new Refusal("NOT_THE_HEAD", {
      problem: "The checkout is not the pull request's own last commit, on which a heal is to be made.",
      remedy: "Give actions/checkout the `ref` github.event.pull_request.head.sha.",
    });
  }
  const thread = threadOf(job, number);
  const isFork = thread.isFork(head);
  const terms = {
    base: `${REMOTE_BRANCHES}/${base.ref}`,
    isPaid: isInputTrue("paid", env.FAIRGREEN_PAID) && !isFork,
    fixer: (!isFork && env.FAIRGREEN_FIXER) || null,
  };
  // A fork's branch may have the name of one of ours.
  const run = await importReports(from, { reports, commit: head.sha, branch: isFork ? `pull/${number}` : head.ref });
  const offer = run.verdict === "red" ? await prepareOffer(from, run, terms) : null;
  const body = commentText(run, offer, !isFork);
  if (env.GITHUB_STEP_SUMMARY) fs.writeFileSync(env.GITHUB_STEP_SUMMARY, body);
  if (isFork) return "A fork's job cannot comment or push. The review is in the job's summary.";
  if ((await thread.read()).head.sha !== head.sha) return "The branch has moved on, and its next run will comment.";
  if (offer?.commit)
    await withToken(job).bytes(["push", "--quiet", "--force", REMOTE, `${offer.commit}:${offerRef(number)}`]);
  const existing = await thread.findComment(COMMENT_MARK);
  if (existing || run.verdict !== "green") await thread.saveComment(body, existing);
  return offer?.commit ? `Commit ${offer.commit} waits for approval in the comment.` : "There is nothing to approve.";
}

function handleEvent(job: ActionJob): Promise<string> {
  const { GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: file } = job.env;
  const { pull_request: pull, issue, comment, sender, changes } = (file && readJson<HealEvent>(file)) || {};
  if (name === "pull_request" && pull) return offerHeals(job, pull);
  if (name === "issue_comment" && issue?.pull_request && comment && sender)
    return approveOffer(withToken(job), threadOf(job, issue.number), { comment, sender, changes });
  throw new Refusal("EVENT_UNSAFE", {
    problem: `Heals are not made on ${name}. Under some events, a fork's code would run with this repository's secrets.`,
    remedy: "Start the workflow on pull_request, and on issue_comment for a pull request.",
  });
}

/** The Action's mode `heal`: it offers heals on a pull request's run, and pushes them on a maintainer's tick. */
export async function runHealAction(from: Invocation): Promise<{ isRefused: boolean; log: string }> {
  const env = takeEnvironment("GITHUB_TOKEN", "FAIRGREEN_GITHUB_TOKEN");
  try {
    const message = await handleEvent({ from, env, repo: await openRepo(from.cwd) });
    return { isRefused: false, log: annotation("notice", { title: "Fairgreen", message }) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { isRefused: true, log: annotation("error", { title: error.code, message: error.message }) };
  }
}
