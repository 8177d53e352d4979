import { gunzipSync, gzipSync } from "node:zlib";
import { chunksOf } from "../base/lists.ts";
import { type Scrubber, scrubbedJson } from "../base/secrets.ts";
import { IMPORTED_SUITE } from "../judge/same-test.ts";
import { NOTES_VERSION, type PassNotes } from "../runners/playwright/runtime/locator-notes.ts";
import type { SuiteRun, TestResult } from "../runners/results.ts";
import { readSightings, saveSightings } from "../store/sightings.ts";
import type { Store } from "../store/store.ts";
import { brokenTextSign, newErrorSign, type PageEvidence } from "../triage/breakage.ts";

const ROWS_PER_STATEMENT = 100;
const MAX_SIGHTINGS = 150;

const NO_PASS: PassNotes = { sightings: [] };

async function readPasses(store: Store, suite: string, tests: string[]): Promise<Map<string, PassNotes>> {
  const rows = await readSightings(store, suite, tests);
  return new Map(
    rows.flatMap(({ test_key, content }) => {
      const { version, ...notes } = JSON.parse(gunzipSync(Buffer.from(content, "base64")).toString());
      return version === NOTES_VERSION ? [[test_key, notes]] : [];
    }),
  );
}

/** A locator that the test no longer uses keeps its sighting, since the heal that replaced it may be undone. */
function joined({ sightings, pageErrors }: PassNotes, earlier = NO_PASS): PassNotes {
  const others = earlier.sightings.filter((old) => !sightings.some(({ selector }) => selector === old.selector));
  return { sightings: [...sightings, ...others].slice(0, MAX_SIGHTINGS), pageErrors };
}

/** Keeps what each passing test's locators matched, in place of what they matched before. */
export async function keepSightings(
  store: Store,
  runs: readonly Pick<SuiteRun, "suite" | "locatorNotes">[],
  scrub: Scrubber,
): Promise<void> {
  for (const { suite, locatorNotes = [] } of runs) {
    const latest = new Map(locatorNotes.filter(({ passed }) => passed).map((notes) => [notes.test, notes]));
    // In one order, so that two machines cannot each hold a row that the other waits for.
    for (const tests of chunksOf([...latest.keys()].sort(), ROWS_PER_STATEMENT)) {
      const earlier = await readPasses(store, suite, tests);
      const rows = tests.map((test) => {
        const notes = scrubbedJson(joined(latest.get(test) ?? NO_PASS, earlier.get(test)), scrub);
        const content = gzipSync(JSON.stringify({ version: NOTES_VERSION, ...notes })).toString("base64");
        return { suite, test_key: test, content };
      });
      await saveSightings(store, rows);
    }
  }
}

/** Empty for a test that has not passed, or that another release saw. A server may not know a report's suite. */
export async function lastPassOf(store: Store, suite: string, test: string): Promise<PassNotes> {
  const own = (await readPasses(store, suite, [test])).get(test);
  return own ?? (await readPasses(store, IMPORTED_SUITE, [test])).get(test) ?? NO_PASS;
}

/** A failed test, with what its page showed of a broken product. */
export async function withBreakage<T extends TestResult & { suite: string }>(
  store: Store,
  test: T,
  page: PageEvidence,
): Promise<T> {
  const { notes } = page;
  const pass = notes ? await lastPassOf(store, test.suite, notes.test) : NO_PASS;
  const breakage = brokenTextSign(test, page, pass) ?? newErrorSign(notes, pass);
  return breakage ? { ...test, breakage } : test;
}
