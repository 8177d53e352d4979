import type { LocatorSighting, Miss } from "../note-shapes.ts";

export type { LocatorSighting, Miss, PageElement } from "../note-shapes.ts";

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

/** 1-based. A worker writes an absolute path, which its reader makes relative to the repository. */
export interface Site {
  file: string;
  line: number;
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
