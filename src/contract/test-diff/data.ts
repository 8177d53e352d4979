import type { TextChange } from "../../repo/trees.ts";
import { splitLines } from "../../syntax/changed-lines.ts";
import { MAX_TREE_DEPTH } from "../../syntax/read-tree.ts";
import { isPureReformat } from "../../syntax/same-meaning.ts";
import { changedTestKeys } from "../manifests.ts";
import { CODE } from "../naming.ts";
import type { Edit } from "./edit.ts";
import { editOfGap, gapsBetween, insertionsInto, lineEdits, listed } from "./lines.ts";
import { CASES_KEY, EXCUSING_NAME, HIDES_THE_REST, LEAVES_OR_EXCUSES, OPENS_A_BLOCK } from "./words.ts";

/** Each gap costs one more parse of the manifest. Past this, all of them are listed. */
const MAX_MANIFEST_GAPS = 50;

const isComposite = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** Numbers stay as written, since a parsed one forgets digits. Undefined for broken JSON. */
function parseExactly(text: string): unknown {
  const tagged = (token: string): string => (token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token}"`);
  try {
    return JSON.parse(text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, tagged));
  } catch {
    return undefined;
  }
}

/** A list may gain rows and a map may gain keys, but a row itself stays as it was. */
function onlyGainsRows(old: unknown, now: unknown, key: string | null, depth: number): boolean {
  if (!isComposite(old) || !isComposite(now)) return old === now;
  if (depth > MAX_TREE_DEPTH || Array.isArray(old) !== Array.isArray(now)) return false;
  if (Array.isArray(old) && Array.isArray(now)) {
    const holdsCases = key === null || CASES_KEY.test(key) || (old.every(isComposite) && !EXCUSING_NAME.test(key));
    const rows = (list: unknown[]): string[] => list.map((row) => JSON.stringify(row));
    return (holdsCases || old.length === now.length) && insertionsInto(rows(old), rows(now)) !== null;
  }
  return (
    Object.keys(now).every((name) => Object.hasOwn(old, name) || !EXCUSING_NAME.test(name.slice(1))) &&
    Object.keys(old).every((name) => onlyGainsRows(old[name], now[name], name.slice(1), depth + 1))
  );
}

function jsonGrows(before: string, after: string): boolean | null {
  const [old, now] = [parseExactly(before), parseExactly(after)];
  try {
    return old === undefined || now === undefined ? null : onlyGainsRows(old, now, null, 0);
  } catch {
    // A row nested too deeply to be written out.
    return false;
  }
}

function subjectOf(path: string): string {
  if (/snap|\.ambr$|golden|approved/.test(path)) return "A snapshot";
  return CODE.test(path) ? "Test code" : "A fixture";
}

/** New lines in code that is not parsed. A new test may hold anything, unless it takes an old one's name. */
function mayWeaken(before: string, { after }: Edit): boolean {
  const text = after ?? "";
  const defined = (code: string): string[] => code.match(/\b(def|fun|function) +[\w.?!]+/g) ?? [];
  const old = new Set(defined(before));
  const redefines = defined(text).some((name) => old.has(name) && /test/i.test(name));
  const isNewBlock = OPENS_A_BLOCK.test(text.replace(/^([ \t]*(end|\}\)?;?|(#(?!\[)|\/\/).*)?\n)+/, ""));
  return redefines || HIDES_THE_REST.test(text) || (!isNewBlock && LEAVES_OR_EXCUSES.test(text));
}

/** Fixtures, snapshots, and code in a language that is not parsed. */
export function dataEdits(change: TextChange & { before: string; after: string }): Edit[] {
  const { path, before, after } = change;
  const isJson = path.endsWith(".json");
  if (isJson && isPureReformat(path, before, after)) return [];
  const edits = lineEdits(change, subjectOf(path));
  const grows = isJson ? jsonGrows(before, after) : null;
  if (EXCUSING_NAME.test(path.split("/").at(-1) ?? "") && !CODE.test(path) && !/snap|\.ambr$/.test(path))
    return edits.map(listed);
  if (grows === null) return edits.map((edit) => (CODE.test(path) && mayWeaken(before, edit) ? listed(edit) : edit));
  return edits.map((edit) => (grows ? { ...edit, kind: "inserted" } : listed(edit)));
}

/** Only the lines that bear on the test keys, so that a version bump beside them is no part of an approval. */
export function manifestEdits({ path, before, after }: TextChange): Edit[] {
  const keys = changedTestKeys(path, before, after);
  if (keys.length === 0) return [];
  const [old, now] = [splitLines(before ?? ""), splitLines(after ?? "")];
  const gaps = gapsBetween(old, now);
  const bearing = (gaps.length > MAX_MANIFEST_GAPS ? [] : gaps).filter(({ oldStart, oldEnd, newStart, newEnd }) => {
    const without = [...now.slice(0, newStart), ...old.slice(oldStart, oldEnd), ...now.slice(newEnd)];
    return changedTestKeys(path, without.join("\n"), after).length > 0;
  });
  const subject = `The runner's config (${keys.join(", ")})`;
  return (bearing.length > 0 ? bearing : gaps).map((gap) => listed(editOfGap(path, subject, old, now, gap)));
}
