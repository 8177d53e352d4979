import type { PageView } from "./locator-notes.ts";

const MAX_LISTED = 20;
const MAX_FRAMES = 5;
const PATIENCE = { timeout: 3000 };
const OPEN_DIALOGS = "dialog[open], [role=dialog]:visible, [role=alertdialog]:visible, [aria-modal=true]:visible";

interface Outlined {
  ariaSnapshot(options: typeof PATIENCE): Promise<string>;
  all(): Promise<Outlined[]>;
}

interface SentRequest {
  method(): string;
  url(): string;
  failure(): { errorText: string } | null;
}

/** As much of Playwright's page as is used here. */
export interface BrowserPage {
  url(): string;
  isClosed(): boolean;
  frames(): { locator(selector: string): Outlined }[];
  screenshot(options: typeof PATIENCE & { type: "jpeg"; scale: "css" }): Promise<Buffer>;
  on(event: "pageerror", listener: (error: Error) => void): void;
  on(event: "console", listener: (message: { type(): string; text(): string }) => void): void;
  on(event: "requestfailed", listener: (request: SentRequest) => void): void;
  on(event: "response", listener: (response: { status(): number; request(): SentRequest }) => void): void;
}

/** Follows a page from its start, so as to show it whole when a test fails. Only a heal's trials pay for this. */
export class PageViewer {
  private readonly failedRequests: string[] = [];
  private readonly consoleErrors: string[] = [];

  constructor(private readonly page: BrowserPage) {
    const listed = new WeakSet<SentRequest>();
    const fail = (request: SentRequest, how: unknown): void => {
      if (!listed.has(request)) this.failedRequests.push(`${request.method()} ${request.url()}: ${how}`);
      listed.add(request);
    };
    page.on("console", (message) => message.type() === "error" && this.consoleErrors.push(message.text()));
    page.on("requestfailed", (request) => fail(request, request.failure()?.errorText));
    // A request whose body the page never reads does not finish, so it goes by the response.
    page.on("response", (response) => response.status() >= 400 && fail(response.request(), response.status()));
  }

  /** What cannot be read, as from a page that hangs, is left empty. */
  async view(): Promise<PageView> {
    const outlineOf = (part: Outlined): Promise<string> => part.ariaSnapshot(PATIENCE).catch(() => "");
    const frames = this.page.frames().slice(0, MAX_FRAMES);
    const dialogs = await Promise.all(
      frames.map((frame) =>
        frame
          .locator(OPEN_DIALOGS)
          .all()
          .catch(() => []),
      ),
    );
    const [dialogOutlines, outlines, screenshot] = await Promise.all([
      Promise.all(dialogs.flat().slice(0, MAX_LISTED).map(outlineOf)),
      Promise.all(frames.map((frame) => outlineOf(frame.locator("body")))),
      this.page.screenshot({ ...PATIENCE, type: "jpeg", scale: "css" }).catch(() => null),
    ]);
    return {
      dialogs: dialogOutlines.filter(Boolean),
      frames: outlines.filter(Boolean),
      failedRequests: this.failedRequests.slice(-MAX_LISTED),
      consoleErrors: this.consoleErrors.slice(-MAX_LISTED),
      screenshot: screenshot?.toString("base64") ?? null,
    };
  }
}
