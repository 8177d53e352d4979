import * as z from "zod";
import { jsonIn } from "../runners/common/lines.ts";
import { NOTES_VERSION, type TestNotes } from "../runners/playwright/runtime/locator-notes.ts";

const text = z.string().max(2000);

const element = z.object({
  tag: text,
  role: text,
  name: text,
  namedBy: z.enum(["label", "content", "attribute", "parts"]),
  classes: z.array(text),
  attributes: z.record(text, text),
  isDisabled: z.boolean(),
  isVisible: z.boolean(),
  section: text,
  row: text,
  before: text,
  after: text,
  path: text,
});

const sighting = z.object({
  selector: text,
  matched: z.array(element),
  beside: z.array(element),
  elsewhere: z.array(text),
});

const miss = z.object({
  selector: text,
  link: text,
  count: z.number(),
  use: z.enum(["action", "check", "text-check", "capture"]),
  allowsSeveral: z.boolean(),
  sites: z.array(z.object({ file: text, line: z.number() })),
  elements: z.array(element),
  isCut: z.boolean(),
  testIdAttribute: text,
});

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
