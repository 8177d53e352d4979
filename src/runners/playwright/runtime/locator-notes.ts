/** What a Playwright worker notes about locators: one line of JSON for each run of a test. */
export const NOTES_VERSION = 1;

/** Names the folder for the notes. Without it, a worker notes nothing. */
export const NOTES_VARIABLE = "FAIRGREEN_LOCATOR_NOTES";

/** In place of a folder: each test gets its notes as an attachment of this name. */
export const AS_ATTACHMENTS = "fairgreen-locators";

/** If it is set, the notes of a failure hold a view of its page. */
export const VIEW_VARIABLE = "FAIRGREEN_PAGE_VIEW";

/** Holds a `Sabotage` as JSON. */
export const SABOTAGE_VARIABLE = "FAIRGREEN_SABOTAGE";

/** One element of a page. What a person typed into a field is never read. */
export interface PageElement {
  tag: string;
  /** Empty for an element that has none. */
  role: string;
  /** Its accessible name, or else the start of its text. A box with no text of its own is named by its `parts`. */
  name: string;
  namedBy: "label" | "content" | "attribute" | "parts";
  classes: string[];
  /** Those that tell elements apart, such as `id`, `name`, `href` and the test id, which is under `testid`. */
  attributes: Record<string, string>;
  isDisabled: boolean;
  isVisible: boolean;
  /** The heading or name of the nearest section, form or dialog. */
  section: string;
  /** The start of the row, card or list item that it is in, without the controls. */
  row: string;
  /** The text just before and after it. */
  before: string;
  after: string;
  /** Its ancestors' tags, nearest first. */
  path: string;
}

/** What one link of a locator matched, and what else was there. */
export interface LocatorSighting {
  /** Playwright's own selector, up to that link. */
  selector: string;
  matched: PageElement[];
  /** The nearest other elements of the same kind. */
  beside: PageElement[];
  /** The names of those further away. */
  elsewhere: string[];
}

/** 1-based. A worker writes an absolute path, which its reader makes relative to the repository. */
export interface Site {
  file: string;
  line: number;
}

/** A link of a locator that matched nothing, or too much, when a test failed. */
export interface Miss {
  selector: string;
  /** The last part of `selector`. */
  link: string;
  /** How many elements it matched: none, or several where one was needed. */
  count: number;
  /** `capture` is a screenshot's subject or mask. */
  use: "action" | "check" | "text-check" | "capture";
  /** Whether the link is narrowed afterwards, or else may match several. */
  allowsSeveral: boolean;
  /** Where the link was written, then the callers. */
  sites: Site[];
  /** All that the link could have matched. */
  elements: PageElement[];
  /** The page has more elements than were read. */
  isCut: boolean;
  testIdAttribute: string;
}

/** What is kept of a test's last pass. */
export interface PassNotes {
  sightings: LocatorSighting[];
  /** The errors that its pages threw and did not catch. An earlier release noted none. */
  pageErrors?: string[];
}

/** A page as the test left it. Outlines are Playwright's ARIA snapshots. */
export interface PageView {
  dialogs: string[];
  frames: string[];
  failedRequests: string[];
  consoleErrors: string[];
  /** A JPEG, in base64. */
  screenshot: string | null;
}

export interface TestNotes extends PassNotes {
  version: typeof NOTES_VERSION;
  /** Playwright's id, which is made of the project, the file and the titles. */
  test: string;
  title: string;
  /** Its file from the tests' root, and its name as a result has it. */
  place?: { project: string; file: string; name: string };
  passed: boolean;
  /** Where the page was when the test failed. */
  url?: string;
  page?: PageView;
  misses: Miss[];
  /** What a `Sabotage` broke, in words. */
  broken: string[];
}

/** Breaks the page under a healed test. Paths are from the repository's root. */
export interface Sabotage {
  /** `healed` breaks what these lines act on or check; `actions`, what they act on; `checks`, all that is checked. */
  aim: "healed" | "actions" | "checks";
  lines: Record<string, number[]>;
}
