import { groupBy } from "../../../base/lists.ts";
import { interpretedOf } from "../../../languages/languages.ts";
import { add, print, type Rewrites, type Switches } from "../../../languages/rewrites.ts";
import { ancestorsOf } from "../../../syntax/forms.ts";
import type { Tree } from "../../../syntax/tree.ts";
import type { SourceFile } from "../../coverage/statements.ts";
import type { TestFunction } from "../../coverage/trace.ts";
import type { Correction } from "../corrections.ts";
import { edited } from "../proposer.ts";
import type { Switch } from "./protocol.ts";

const switchesOf = ({ path }: SourceFile): Switches | undefined => interpretedOf(path)?.coverage.switches;

/** The piece of source that a correction gives another version of. Null if none can be chosen while a test runs. */
export function siteOf(correction: Correction): Tree | null {
  const { file, inFunction } = correction.at.statement;
  const site = inFunction && switchesOf(file)?.siteAround(correction.node);
  return site && site.start <= correction.start && correction.end <= site.end ? site : null;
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

/** The source with all the corrections in it, each behind a switch, and these tests repeated for each. */
export function withSwitches({ corrections, running, tests }: Parts, runtimeFolder: string): Switched {
  const switched: Switched = { files: new Map(), corrections: new Map() };
  const sites = [...groupBy(corrections, siteOf)];
  for (const [file, node] of new Map([...running, ...tests].map(({ file, node }) => [file, node]))) {
    const [switches, root] = [switchesOf(file), ancestorsOf(node).at(-1)];
    if (!switches || !root) continue;
    const rewrites: Rewrites = new Map();
    for (const [site, [piece, versions]] of sites.entries()) {
      if (!piece || versions[0]?.at.statement.file !== file) continue;
      const texts = versions.map((correction) => edited(piece, correction));
      add(rewrites, piece, (original) => switches.choose({ site, piece, original, versions: texts }, file.text));
      const statement = sites.findIndex(([other, [first]]) => other && first?.at === versions[0]?.at);
      for (const [version, one] of versions.entries()) switched.corrections.set({ site, version, statement }, one);
    }
    for (const test of tests) if (test.file === file) switches.repeat(rewrites, test.node, file.text);
    switches.prepare(rewrites, root, runtimeFolder);
    switched.files.set(file, file.text.slice(0, root.start) + print(root, file.text, rewrites));
  }
  return switched;
}
