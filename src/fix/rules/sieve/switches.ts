import { groupBy, unique } from "../../../base/lists.ts";
import { interpretedOf } from "../../../languages/languages.ts";
import { add, print, type Rewrites, type Switches } from "../../../languages/rewrites.ts";
import { ancestorsOf, contains } from "../../../syntax/forms.ts";
import { oncePer } from "../../../syntax/once.ts";
import type { Tree } from "../../../syntax/tree.ts";
import type { SourceFile } from "../../coverage/statements.ts";
import type { TestFunction } from "../../coverage/trace.ts";
import { type Correction, editsIn } from "../corrections.ts";
import { edited } from "../proposer.ts";
import type { Switch } from "./protocol.ts";

const switchesOf = ({ path }: SourceFile): Switches | undefined => interpretedOf(path)?.coverage.switches;

/** A piece of source, or the gap on one side of a statement, and the code that a correction puts there. */
interface Version {
  piece: Tree;
  side: "before" | "in" | "after";
  code: string;
}

function versionOf(part: Correction): Version | null {
  const { file, inFunction } = part.at.statement;
  const piece = inFunction && switchesOf(file)?.siteAround(part.node);
  if (!piece || part.start < piece.start || piece.end < part.end) return null;
  if (part.start === part.end && piece === part.node && /_(statement|declaration)$/.test(piece.kind))
    return { piece, side: part.start === piece.start ? "before" : "after", code: part.text.trim() };
  // In a block of its own, a declaration would be lost to the code after it.
  return piece.kind.endsWith("_declaration") ? null : { piece, side: "in", code: edited(piece, part) };
}

/** What a correction makes of each piece that it changes. Null if that cannot be chosen while a test runs. */
export const versionsOf = oncePer((correction: Correction): Version[] | null => {
  const parts = editsIn(correction);
  const found = parts.flatMap((part) => versionOf(part) ?? []);
  if (found.length < parts.length) return null;
  // An edit inside a piece that another edit changes goes into that piece's version.
  const holderOf = (one: Version): Version =>
    found.find(
      (other) =>
        other.side === "in" && (other.piece === one.piece ? one.side === "in" : contains(other.piece, one.piece)),
    ) ?? one;
  return [...groupBy(parts.entries(), ([at]) => holderOf(found[at] as Version))].map(([version, held]) =>
    held.length > 1 ? { ...version, code: edited(version.piece, ...held.map(([, part]) => part)) } : version,
  );
});

/** Writes in a choice at a version's place. `choose` is given the code that stands there, which in a gap is none. */
function addChoice(
  rewrites: Rewrites,
  { text }: SourceFile,
  switches: Switches,
  { piece, side }: Version,
  choose: (original: string) => string,
): void {
  const gap = `\n${text.slice(text.lastIndexOf("\n", piece.start) + 1, piece.start)}`;
  add(rewrites, piece, (original) => {
    const choice = switches.placed(piece, choose(side === "in" ? original : ""), text);
    return side === "in" ? choice : side === "before" ? choice + gap + original : original + gap + choice;
  });
}

const gapsLast = (one: Version, other: Version): number => Number(one.side !== "in") - Number(other.side !== "in");

const printed = ({ text }: SourceFile, root: Tree, rewrites: Rewrites): string =>
  text.slice(0, root.start) + print(root, text, rewrites);

/** The file with a correction that holds in the tests' own calls, and not when one of them is replayed. */
export function undoneInReplays(correction: Correction): string | null {
  const { file } = correction.at.statement;
  const [switches, versions, root] = [switchesOf(file), versionsOf(correction), ancestorsOf(correction.node).at(-1)];
  if (!switches || !versions || !root) return null;
  const rewrites: Rewrites = new Map();
  for (const one of versions.toSorted(gapsLast))
    addChoice(rewrites, file, switches, one, (yes) =>
      switches.either(one.piece, { when: switches.isReplay, yes, no: one.code }, file.text),
    );
  return printed(file, root, rewrites);
}

interface Switched {
  files: Map<SourceFile, string>;
  corrections: Map<Switch, Correction>;
}

interface Parts {
  corrections: Correction[];
  /** A node of each source file that the tests run, any of which may be made to loop. */
  running: { file: SourceFile; node: Tree }[];
  tests: TestFunction[];
}

type Numbered = Version & { chosen: Switch };

/** The versions of one place are told apart by halving, since a chain of a thousand choices would not compile. */
function choiceAmong(versions: Numbered[], switches: Switches, text: string): string {
  const half = versions.length >> 1;
  const { piece, code, chosen } = versions[half] as Numbered;
  if (half === 0) return code;
  const [yes = "", no = ""] = [versions.slice(0, half), versions.slice(half)].map((some) =>
    choiceAmong(some, switches, text),
  );
  return switches.either(piece, { when: `${switches.runtime}.version < ${chosen.version}`, yes, no }, text);
}

/** The source with all the corrections in it, each behind a switch, and these tests repeated for each. */
export function withSwitches({ corrections, running, tests }: Parts, runtimeFolder: string): Switched {
  const switched: Switched = { files: new Map(), corrections: new Map() };
  // A rare correction may stand where no test gets to, and is then known to change nothing.
  const regionOf = ({ isRare, at }: Correction): object | null => (isRare ? at.statement.inFunction : at);
  const regions = unique(corrections.map(regionOf));
  for (const [version, one] of corrections.entries())
    switched.corrections.set({ sites: [], version, region: regions.indexOf(regionOf(one)) }, one);
  let sites = 0;
  for (const [file, node] of new Map([...running, ...tests].map(({ file, node }) => [file, node]))) {
    const [switches, root] = [switchesOf(file), ancestorsOf(node).at(-1)];
    if (!switches || !root) continue;
    const rewrites: Rewrites = new Map();
    const all = [...switched.corrections].flatMap(([chosen, one]) =>
      one.at.statement.file === file ? (versionsOf(one) ?? []).map((version) => ({ ...version, chosen })) : [],
    );
    for (const versions of groupBy(
      all.sort(gapsLast),
      ({ piece, side }) => `${piece.start} ${piece.end} ${piece.kind} ${side}`,
    ).values()) {
      const [site, first] = [sites++, versions[0] as Numbered];
      for (const { chosen } of versions) chosen.sites.push(site);
      const choice = {
        when: `${switches.runtime}.isSwitched(${site})`,
        yes: choiceAmong(versions, switches, file.text),
      };
      addChoice(rewrites, file, switches, first, (no) => switches.either(first.piece, { ...choice, no }, file.text));
    }
    for (const test of tests) if (test.file === file) switches.repeat(rewrites, test.node, file.text);
    switches.prepare(rewrites, root, runtimeFolder);
    switched.files.set(file, printed(file, root, rewrites));
  }
  return switched;
}
