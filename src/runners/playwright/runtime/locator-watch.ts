import { setTimeout as sleep } from "node:timers/promises";
import { look, type Use } from "./locator-calls.ts";
import { type LocatorSighting, type Miss, NOTES_VERSION, type Site, type TestNotes } from "./locator-notes.ts";
import type { BrowserPage, PageViewer } from "./page-view.ts";
import { type PageReading, type ReadingRequest, readPage } from "./read-page.ts";
import { linksOf, type SelectorLink } from "./selector-links.ts";

const MAX_SIGHTINGS = 100;
const MAX_PAGE_ERRORS = 20;
/** How often a call that is still waiting for its element is looked in on: soon at first, then seldom. */
const pauseAfter = (looks: number): number => Math.min(25 + 5 * looks, 250);

export interface TestInfo {
  testId: string;
  title: string;
  status?: string;
  titlePath: string[];
  project: { name: string; use: { testIdAttribute?: string } };
  attachments: { name: string; contentType: string; body: Buffer }[];
}

interface WatchedCall {
  uses: Use[];
  state: "waiting" | "done" | "failed";
  sitesOf(link: SelectorLink): Site[];
}

/** Notes what the locators of one test match. The test never waits for it, until a page is closed. */
export class LocatorWatch {
  readonly broken = new Set<string>();
  readonly pageErrors = new Set<string>();
  /** The page that the test used last. */
  page: BrowserPage | null = null;
  /** Calls that are made meanwhile are ours, and not the test's. */
  isViewing = false;
  private left: Pick<TestNotes, "url" | "page"> | null = null;
  private readonly sightings = new Map<string, LocatorSighting>();
  private readonly looks = new Set<Promise<unknown>>();
  private misses: Miss[] = [];
  private lastCall: WatchedCall | null = null;
  private hasFailedCall = false;
  private readonly testIdAttribute: string;

  constructor(readonly info: TestInfo) {
    this.testIdAttribute = info.project.use.testIdAttribute?.split(",")[0] ?? "data-testid";
  }

  /** A page may be closed, or navigate, under any look. */
  private start(work: Promise<unknown>): void {
    const quiet: Promise<unknown> = work.catch(() => {}).finally(() => this.looks.delete(quiet));
    this.looks.add(quiet);
  }

  private read({ frame }: Use, selector: string, read: ReadingRequest["read"]): Promise<PageReading | null> {
    return look(frame, selector, readPage, { read, testIdAttribute: this.testIdAttribute });
  }

  /** True once every link has been seen. */
  private async sight({ uses }: WatchedCall): Promise<boolean> {
    const unseen = uses
      .filter((use) => !use.expectsNothing)
      .flatMap((use) => linksOf(use.selector).map(({ selector }) => ({ use, selector })))
      .filter(({ selector }) => !this.sightings.has(selector) && this.sightings.size < MAX_SIGHTINGS);
    const found = unseen.map(async ({ use, selector }) => {
      const reading = await this.read(use, selector, "around").catch(() => null);
      if (!reading) return false;
      const { matched, beside, elsewhere } = reading;
      this.sightings.set(selector, { selector, matched, beside, elsewhere });
      return true;
    });
    return (await Promise.all(found)).every(Boolean);
  }

  private async sightWhileWaiting(call: WatchedCall): Promise<void> {
    for (let looks = 0; call.state === "waiting"; looks++) {
      if (await this.sight(call)) return;
      await sleep(pauseAfter(looks), undefined, { ref: false });
    }
  }

  private async missOf(call: WatchedCall, use: Use): Promise<Miss[]> {
    for (const link of linksOf(use.selector)) {
      const count = await look(use.frame, link.selector, (elements) => elements.length, null);
      const allowsSeveral = use.allowsSeveral || !link.isLast;
      if (count === 1 || (count > 1 && allowsSeveral)) continue;
      const isWholePage = link.scope === "" || link.scope.endsWith("enter-frame");
      const scope = isWholePage ? [link.scope, ":root"].filter(Boolean).join(" >> ") : link.scope;
      const reading = await this.read(use, scope, "within");
      if (!reading) return [];
      return [
        {
          selector: link.selector,
          link: link.part,
          count,
          use: use.kind,
          allowsSeveral,
          sites: call.sitesOf(link),
          elements: reading.matched,
          isCut: reading.isCut,
          testIdAttribute: this.testIdAttribute,
        },
      ];
    }
    return [];
  }

  /** A test may catch a failure and go on, so only the latest counts. */
  private async noteMisses(call: WatchedCall): Promise<void> {
    const uses = call.uses.filter((use) => !use.expectsNothing);
    this.misses = (await Promise.all(uses.map((use) => this.missOf(call, use)))).flat();
  }

  /** Call it just before the call is sent, and its result when the call has ended. */
  follow(uses: Use[], sitesOf: WatchedCall["sitesOf"]): (hasFailed: boolean) => void {
    const call: WatchedCall = { uses, sitesOf, state: "waiting" };
    this.lastCall = call;
    this.start(this.sightWhileWaiting(call));
    return (hasFailed) => {
      call.state = hasFailed ? "failed" : "done";
      this.hasFailedCall ||= hasFailed;
      // After an action the page has moved on, and the locator may match something else.
      if (hasFailed) this.start(this.noteMisses(call));
      else if (uses.every((use) => use.kind !== "action")) this.start(this.sight(call));
    };
  }

  private async view(page: BrowserPage, viewer: PageViewer | undefined): Promise<void> {
    this.left = { url: page.url() };
    this.isViewing = true;
    this.left.page = await viewer?.view().catch(() => undefined);
    this.isViewing = false;
  }

  /** The last chance to look. A test that timed out is still waiting; one that read an empty list saw no failed call. */
  async beforeClose(viewerOf: (page: BrowserPage) => PageViewer | undefined): Promise<void> {
    const call = this.lastCall;
    const hasFailed = this.info.status === "failed" || this.info.status === "timedOut";
    const isSuspect = call?.state === "waiting" || (!this.hasFailedCall && call?.uses[0]?.kind !== "action");
    if (call && hasFailed && isSuspect) {
      call.state = "failed";
      this.lastCall = null;
      this.start(this.noteMisses(call));
    }
    if (hasFailed && this.page && !this.left && !this.page.isClosed())
      this.start(this.view(this.page, viewerOf(this.page)));
    await Promise.race([Promise.all(this.looks), sleep(hasFailed ? 10_000 : 250, undefined, { ref: false })]);
  }

  notes(): TestNotes {
    const passed = this.info.status === "passed";
    const [file = "", ...titles] = this.info.titlePath;
    return {
      version: NOTES_VERSION,
      test: this.info.testId,
      title: this.info.title,
      place: {
        project: this.info.project.name,
        file: file.replaceAll("\\", "/"),
        name: titles.filter(Boolean).join(" > "),
      },
      passed,
      ...this.left,
      pageErrors: [...this.pageErrors].slice(0, MAX_PAGE_ERRORS),
      broken: [...this.broken],
      sightings: passed ? [...this.sightings.values()].filter(({ matched }) => matched.length > 0) : [],
      misses: passed ? [] : this.misses,
    };
  }
}
