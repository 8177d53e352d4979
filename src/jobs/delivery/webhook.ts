import { Refusal } from "../../base/refusal.ts";
import { firstLine } from "../../base/text.ts";
import { send } from "../../forges/http.ts";
import { Postponed } from "../../queue/postponed.ts";
import { readConfig } from "../../runs/project.ts";
import { readDelivery } from "../../store/deliveries.ts";
import type { NewJob } from "../../store/jobs.ts";
import { type Notice, newJob, payloadOf, resultOf } from "../payloads.ts";
import type { Done, Task } from "../task.ts";
import { pageUrl } from "./pull-request-text.ts";

const WEBHOOK_URL = "FAIRGREEN_WEBHOOK_URL";

/** Slack splits a message past 4,000 characters. */
const MAX_LINES = 6;
const MAX_LINE_LENGTH = 200;

const line = (text: string): string => firstLine(text).slice(0, MAX_LINE_LENGTH);

function some(lines: string[]): string[] {
  const rest = lines.length - MAX_LINES;
  return [...lines.slice(0, MAX_LINES), ...(rest > 0 ? [`and ${rest} more`] : [])];
}

/** None unless a webhook is set. */
export function noticeJobs(notice: Notice): NewJob[] {
  if (!process.env[WEBHOOK_URL]?.trim()) return [];
  const headline = line(notice.headline);
  const shortened = { ...notice, headline, details: some(notice.details).map(line) };
  return [newJob("notify", shortened, { title: `Notify: ${headline}` })];
}

/** Slack reads links and mentions between angle brackets. Services that copy its format also read a bare `@all`. */
function asText(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/@(?=\w)/g, "@\u200b");
}

async function messageText({ store, repo }: Task, { headline, details, branches, page }: Notice): Promise<string> {
  const { dashboardUrl } = readConfig(repo).delivery;
  const places = await Promise.all(
    branches.map(async (branch) => (await readDelivery(store, branch))?.url ?? `Branch ${branch}`),
  );
  const link = dashboardUrl ? [pageUrl(dashboardUrl, page)] : [];
  return [`Fairgreen: ${headline}`, ...details.map((detail) => `• ${detail}`), ...some(places), ...link]
    .map(asText)
    .join("\n");
}

const mayHaveArrived = (why: string): Refusal =>
  new Refusal("WEBHOOK_UNSURE", {
    problem: `${why} The message may have arrived, so it is not sent again.`,
    remedy: "If it did not, try the job again. If it did, dismiss it.",
  });

/** A webhook cannot tell a repeat from news. So the job notes that it is sending, and takes that back only when sure. */
async function sendOnce({ job, from, checkpoint }: Task, url: string, body: string): ReturnType<typeof send> {
  if (resultOf<{ isSent?: true }>(job)?.isSent) throw mayHaveArrived("This job was cut off while it was sending.");
  await checkpoint({ isSent: true });
  let isTurnedAway = false;
  const onTurnedAway = (): void => {
    isTurnedAway = true;
  };
  const service = { name: "The webhook", code: "WEBHOOK", signal: from.signal, onTurnedAway };
  const request = {
    method: "POST",
    redirect: "manual",
    headers: { "content-type": "application/json" },
    body,
  } as const;
  return send(service, url, request).catch(async (error: unknown) => {
    if (!isTurnedAway) throw error instanceof Postponed ? mayHaveArrived(firstLine(error.message)) : error;
    await checkpoint({});
    throw error;
  });
}

export async function notifyJob(task: Task): Promise<Done> {
  const url = process.env[WEBHOOK_URL]?.trim() ?? "";
  const refusal = (problem: string): Refusal =>
    new Refusal("WEBHOOK_REFUSED", {
      problem,
      remedy: `Check ${WEBHOOK_URL} on every worker, then try the job again.`,
    });
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) throw refusal(`${WEBHOOK_URL} is no http or https URL here.`);
  const text = await messageText(task, payloadOf<"notify">(task.job));
  const answer = await sendOnce(task, url, JSON.stringify({ text, mrkdwn: false, unfurl_links: false }));
  if (answer.status >= 300) throw refusal(`The webhook answered ${answer.status}: ${line(answer.text)}`);
  return {};
}
