import { expect, test, vi } from "vitest";
import { notifyJob } from "../../src/jobs/delivery/webhook.ts";
import { newJob } from "../../src/jobs/payloads.ts";
import { freePort } from "../support/ports.ts";
import { scratchFolder } from "../support/project.ts";
import { startService } from "../support/team.ts";

/** Starts one job twice, as a worker would after a failure or a crash, and gives how each start ended. */
async function startTwice(url) {
  vi.stubEnv("FAIRGREEN_WEBHOOK_URL", url);
  const notice = { headline: "Red", details: [], branches: [], page: "/" };
  const job = { ...newJob("notify", notice, { title: "Notify" }), result: null };
  const checkpoint = async (note) => {
    job.result = JSON.stringify(note);
  };
  const task = { job, checkpoint, repo: { root: scratchFolder() }, from: { signal: new AbortController().signal } };
  const start = () =>
    notifyJob(task).then(
      () => "sent",
      ({ code }) => code.replace("WEBHOOK_", ""),
    );
  return [await start(), await start()];
}

test.each([
  [200, ["sent", "UNSURE"], 1],
  [500, ["UNSURE", "UNSURE"], 1],
  [504, ["UNSURE", "UNSURE"], 1],
  [503, ["UNAVAILABLE", "UNAVAILABLE"], 2],
  [429, ["UNAVAILABLE", "UNAVAILABLE"], 2],
])("a webhook that answers %i gets the message again only if it turned it away", async (status, ends, sent) => {
  const { url, requests } = await startService(() => ({ status }));
  expect([await startTwice(url), requests.length]).toEqual([ends, sent]);
});

test("a webhook that nobody listens on is tried again", async () => {
  expect(await startTwice(`http://127.0.0.1:${await freePort()}`)).toEqual(["UNAVAILABLE", "UNAVAILABLE"]);
});
