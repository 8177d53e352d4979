import * as z from "zod";
import { jsonIn } from "../common/lines.ts";
import { NOTES_VERSION, type TestNotes } from "./runtime/locator-notes.ts";

const text = z.string().max(2000);

/** One element of a page. What a person typed into a field is never read. */
const element = z.object({
  tag: text,
  /** Empty for an element that has none. */
  role: text,
  /** Its accessible name, or else the start of its text. A box with no text of its own is named by its `parts`. */
  name: text,
  namedBy: z.enum(["label", "content", "attribute", "parts"]),
  classes: z.array(text),
  /** Those that tell elements apart, such as `id`, `name`, `href` and the test id, which is under `testid`. */
  attributes: z.record(text, text),
  isDisabled: z.boolean(),
  isVisible: z.boolean(),
  /** The heading or name of the nearest section, form or dialog. */
  section: text,
  /** The start of the row, card or list item that it is in, without the controls. */
  row: text,
  /** The text just before and after it. */
  before: text,
  after: text,
  /** Its ancestors' tags, nearest first. */
  path: text,
});
export type PageElement = z.infer<typeof element>;

/** What one link of a locator matched, and what else was there. */
const sighting = z.object({
  /** Playwright's own selector, up to that link. */
  selector: text,
  matched: z.array(element),
  /** The nearest other elements of the same kind. */
  beside: z.array(element),
  /** The names of those further away. */
  elsewhere: z.array(text),
});
export type LocatorSighting = z.infer<typeof sighting>;

/** A link of a locator that matched nothing, or too much, when a test failed. */
const miss = z.object({
  selector: text,
  /** The last part of `selector`. */
  link: text,
  /** How many elements it matched: none, or several where one was needed. */
  count: z.number(),
  /** `capture` is a screenshot's subject or mask. */
  use: z.enum(["action", "check", "text-check", "capture"]),
  /** Whether the link is narrowed afterwards, or else may match several. */
  allowsSeveral: z.boolean(),
  /** Where the link was written, then the callers. */
  sites: z.array(z.object({ file: text, line: z.number() })),
  /** All that the link could have matched. */
  elements: z.array(element),
  /** The page has more elements than were read. */
  isCut: z.boolean(),
  testIdAttribute: text,
});
export type Miss = z.infer<typeof miss>;

const notes = z.object({
  version: z.literal(NOTES_VERSION),
  test: z.string().max(200),
  title: text,
  passed: z.boolean(),
  sightings: z.array(sighting),
  pageErrors: z.array(text),
  misses: z.array(miss),
  broken: z.array(text),
});

/** What the reporter `fairgreen/playwright` attached to a test. Notes of another form are passed over. */
export function parseNotes(bytes: Buffer): TestNotes | undefined {
  return notes.safeParse(jsonIn(bytes.toString())).data;
}
