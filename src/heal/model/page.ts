import { clip } from "../../base/text.ts";
import type { PageView } from "../../runners/playwright/runtime/locator-notes.ts";
import type { TrialRun } from "../proposer.ts";

const MAX_PAGE_LENGTH = 24_000;
const MAX_PART_LENGTH = 3000;

/** The page on which a test stopped. */
export interface SeenPage {
  text: string;
  screenshot: Buffer | null;
}

function describe(view: PageView, url: string, pageErrors: string[]): string {
  const section = (heading: string, lines: string[], most = MAX_PART_LENGTH): string =>
    lines.length > 0 ? `${heading}:\n${clip(lines.join("\n"), most)}` : "";
  return [
    `Address: ${url}`,
    section("Open dialogs", view.dialogs),
    section("Failed requests", view.failedRequests),
    section("Console errors", [...pageErrors, ...view.consoleErrors]),
    section("The whole page, and its frames", view.frames, MAX_PAGE_LENGTH),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** That of the first of the task's tests to fail. Null if none failed in a browser. */
export function pageOf({ runs, tests }: TrialRun): SeenPage | null {
  const failed = new Set(tests.filter(({ status }) => status === "failed").map(({ name }) => name));
  const notes = runs
    .flatMap((run) => run.locatorNotes ?? [])
    .find(({ page, place }) => page && failed.has(place?.name ?? ""));
  if (!notes?.page) return null;
  const { page, url = "", pageErrors = [], title } = notes;
  return {
    text: `The page when ${JSON.stringify(title)} failed.\n${describe(page, url, pageErrors)}`,
    screenshot: page.screenshot === null ? null : Buffer.from(page.screenshot, "base64"),
  };
}
