import { groupBy } from "../../base/lists.ts";
import { languageOf } from "../../languages/languages.ts";
import type { Region, Regions } from "../../languages/region.ts";
import { pageRegions } from "../../languages/rust/rustdoc.ts";
import { readTree } from "../../syntax/read-tree.ts";
import { type Replacement, replaceRanges } from "../../syntax/replacements.ts";
import { isPureReformat } from "../../syntax/same-meaning.ts";
import { descendantsOf, type Tree } from "../../syntax/tree.ts";

interface Offence {
  key: string;
  how: "edited" | "deleted" | "added";
  line: number | undefined;
}

interface Repair extends Offence {
  /** Null where it has no place to go back to. */
  edit: Replacement | null;
}

interface RegionsVersion extends Regions {
  text: string;
  /** Null for Markdown. */
  root: Tree | null;
}

function readVersion(file: string, text: string): RegionsVersion | null {
  if (file.endsWith(".md")) return { ...pageRegions(text), text, root: null };
  const root = readTree(file, text);
  return root && { regions: [], places: new Map(), ...languageOf(file)?.regions?.(root, text), text, root };
}

/** A new example before an old one may not bind a name, or it could replace what the old one calls. */
function keepsExamples(old: string[], now: string[]): boolean {
  let next = 0;
  for (const example of now) {
    if (example === old[next]) next++;
    else if (next < old.length && /^>>> (import|from|def|class|[^(\n]*[^=!<>]=[^=])|setattr|patch/.test(example))
      return false;
  }
  return next === old.length;
}

/** Whether the code uses a name as that of a function, a macro, a type or a module. */
function refersTo(code: string, name: string): boolean {
  if (!/^\w+$/.test(name)) return false;
  return new RegExp(/^[A-Z]/.test(name) ? `\\b${name}\\b` : `\\b${name}(\\(|!|::)`).test(code);
}

class RegionComparison {
  readonly repairs: Repair[] = [];
  /** What would give the regions that were only reformatted their old layout. */
  readonly layout: Replacement[] = [];

  constructor(
    private readonly file: string,
    private readonly before: RegionsVersion,
    private readonly after: RegionsVersion,
  ) {}

  private isSame(old: Region, now: Region): boolean {
    if (old.examples) return keepsExamples(old.examples, now.examples ?? []);
    return old.code === now.code || isPureReformat(this.file, old.code, now.code);
  }

  private textOf({ start, end }: Region): string {
    return this.before.text.slice(start, end);
  }

  private replace(now: Region, how: Offence["how"], text: string): void {
    this.repairs.push({ key: now.key, how, line: now.line, edit: { start: now.start, end: now.end, text } });
  }

  private putBack(old: Region, groupEnd?: number): void {
    const place = groupEnd === undefined ? this.after.places.get(old.place ?? "") : { at: groupEnd, indent: "" };
    const lead = place && !old.examples && /\S/.test(this.after.text.charAt(place.at - 1)) ? "\n" : "";
    const edit = place && { start: place.at, end: place.at, text: `${lead}${this.textOf(old)}\n${place.indent}` };
    this.repairs.push({ key: old.key, how: "deleted", line: undefined, edit: edit ?? null });
  }

  /** Pairs each old region with a new one that is the same. A doctest may follow its function to a new name. */
  private pair(olds: Region[], free: Set<Region>): Map<Region, Region> {
    const pairs = new Map<Region, Region>();
    const lookUps = [(region: Region) => region.key, (region: Region) => region.examples?.[0] ?? region.code];
    for (const lookUp of lookUps) {
      const candidates = groupBy(free, lookUp);
      for (const old of olds.filter((region) => !pairs.has(region))) {
        const twin = candidates.get(lookUp(old))?.find((now) => free.has(now) && this.isSame(old, now));
        if (twin && free.delete(twin)) pairs.set(old, twin);
      }
    }
    return pairs;
  }

  compare(olds: Region[], news: Region[], groupEnd?: number): void {
    const free = new Set(news);
    const pairs = this.pair(olds, free);
    const imported = new Map(news.flatMap((now) => [...(now.imports ?? [])]));
    for (const old of olds) {
      const twin = pairs.get(old);
      if (twin?.group && old.group) this.compare(old.group.members, twin.group.members, twin.group.end);
      else if (twin && !old.examples && twin.code !== old.code)
        this.layout.push({ start: twin.start, end: twin.end, text: this.textOf(old) });
      if (twin || (old.imports && [...old.imports].every(([name, origin]) => imported.get(name) === origin))) continue;
      const isHeir = (now: Region): boolean =>
        now.key === old.key || now.defines.some((name) => old.imports?.has(name));
      const heir = [...free].find(isHeir);
      if (heir && free.delete(heir)) this.replace(heir, "edited", this.textOf(old));
      else this.putBack(old, groupEnd);
    }
    const frozenCode = olds.map((old) => this.textOf(old)).join("\n");
    const oldImports = new Set(olds.flatMap((old) => [...(old.imports?.keys() ?? [])]));
    for (const added of free) {
      const shadows = added.defines.some((name) => !oldImports.has(name) && refersTo(frozenCode, name));
      if (shadows || (added.steers && groupEnd !== undefined)) this.replace(added, "added", "");
    }
  }
}

/** In the middle of an edit the source may not parse, and then the tree can hide regions that are untouched. */
function standsUntouched(before: RegionsVersion, after: RegionsVersion): boolean {
  const nodes = after.root ? descendantsOf(after.root) : [];
  if (!nodes.some(({ kind, text }) => kind === "ERROR" || text === "")) return false;
  const quoted = nodes.filter(({ kind }) => kind === "comment" || kind.endsWith("string_literal"));
  return before.regions.every(({ start, end }) => {
    const at = after.text.indexOf(before.text.slice(start, end));
    return at >= 0 && !quoted.some((node) => node.start < at && at < node.end);
  });
}

function repairsFor(file: string, before: RegionsVersion, text: string | null): Repair[] {
  const after = text === null ? null : readVersion(file, text);
  if (!after) return before.regions.map(({ key }) => ({ key, how: "deleted", line: undefined, edit: null }));
  const comparison = new RegionComparison(file, before, after);
  comparison.compare(before.regions, after.regions);
  const isOnlyHidden = comparison.repairs.every(({ how }) => how === "deleted") && standsUntouched(before, after);
  return isOnlyHidden ? [] : comparison.repairs;
}

/** An insertion goes before a replacement that starts at the same place. */
function spliced(whole: string, edits: readonly Replacement[]): string {
  const shortestFirst = edits.toSorted((one, other) => one.end - other.end);
  return replaceRanges(whole, shortestFirst);
}

/** The changed text with its reformatted regions as they were. Null if there are none. */
export function restoreLayout(file: string, old: string, now: string): string | null {
  const [before, after] = [readVersion(file, old), readVersion(file, now)];
  if (!before || !after) return null;
  const comparison = new RegionComparison(file, before, after);
  comparison.compare(before.regions, after.regions);
  return comparison.layout.length > 0 ? spliced(now, comparison.layout) : null;
}

/**
 * What a change did to the regions of a file, and the changed text with those regions as they were. `restored` is
 * null where they cannot be put back, as when the file is gone.
 */
export function restoreRegions(
  file: string,
  old: string,
  now: string | null,
): { offences: Offence[]; restored: string | null } {
  const before = readVersion(file, old);
  // Where the regions cannot be told from the rest, the file is frozen whole.
  const whole: Repair = { key: "the code around the tests", how: "edited", line: undefined, edit: null };
  const offences = before ? repairsFor(file, before, now) : [whole];
  const edits = offences.flatMap(({ edit }) => edit ?? []);
  if (!before || now === null || edits.length === 0 || edits.length < offences.length)
    return { offences, restored: null };
  const restored = spliced(now, edits);
  return { offences, restored: repairsFor(file, before, restored).length === 0 ? restored : null };
}

/** The source with its regions blanked, line for line, and their text alone in the same way. */
export function splitAtRegions(file: string, text: string): { source: string; tests: string } {
  const blank = (part: string): string => part.replace(/[^\n]/g, " ");
  // A block that does more than test, such as setting the product's variables, is left for the rules to read.
  const isPlain = (member: Region): boolean => !member.steers || /^(#|before|after|vi\.)/.test(member.code);
  const all = readVersion(file, text)?.regions ?? [];
  const regions = all.filter(({ group, isApart }) => (group ? group.members.every(isPlain) : isApart));
  let [source, tests, at] = ["", "", 0];
  for (const { start, end } of regions.toSorted((one, other) => one.start - other.start)) {
    const [between, region] = [text.slice(at, start), text.slice(start, end)];
    source += between + blank(region);
    tests += blank(between) + region;
    at = end;
  }
  return { source: source + text.slice(at), tests };
}
