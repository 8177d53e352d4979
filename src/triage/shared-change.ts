import { unique } from "../base/lists.ts";
import type { SuiteTest } from "../judge/test-inventory.ts";
import { linesOfValue, staleSignOf } from "./signs.ts";

const tidyLines = (lines: string[]): string[] => lines.map((line) => line.trim().replace(/,$/, "")).filter(Boolean);

/** The lines that a snapshot lost and gained. A new field is the same change whatever value it has. */
function snapshotChange({ failure }: SuiteTest): string | null {
  const { message = "", expected = "", actual = "" } = failure ?? {};
  const marked = (sign: string): string[] =>
    message
      .split("\n")
      .map((line) => line.replace(/^ {2}(?=[-+] )/, ""))
      .filter((line) => line.startsWith(sign) && !/^. ?(Snapshot|Expected|Received)\b/.test(line))
      .map((line) => line.slice(1));
  const hasDiff = marked("-").length + marked("+").length > 0;
  const old = tidyLines(hasDiff ? marked("-") : linesOfValue(expected));
  const now = tidyLines(hasDiff ? marked("+") : linesOfValue(actual));
  const lost = unique(old.filter((line) => !now.includes(line)));
  const gained = unique(now.filter((line) => !old.includes(line)));
  if (lost.length + gained.length === 0) return null;
  const isOneWay = lost.length === 0 || gained.length === 0;
  const shape = (lines: string[]): string[] =>
    unique(lines.map((line) => (isOneWay ? line.replace(/^("[^"]+"|\w+): .*/, "$1") : line))).sort();
  return JSON.stringify([shape(lost), shape(gained)]);
}

function changeOf(test: SuiteTest): string | null {
  const kind = staleSignOf(test)?.kind;
  const [frame] = test.failure?.stack ?? [];
  const isInHelper = frame !== undefined && frame.file !== test.file;
  const change = kind === "snapshot" ? snapshotChange(test) : kind === "locator" && isInHelper && frame;
  return change ? JSON.stringify([test.suite, typeof change === "string" ? change : [change.file, change.line]]) : null;
}

/** Names what these failures may share with other clusters: a page object's stale line, or a change to snapshots. */
export function sharedChangeOf(tests: readonly SuiteTest[]): string | null {
  const [change = null, ...others] = unique(tests.map(changeOf));
  return others.length === 0 ? change : null;
}
