import path from "node:path";
import type { PathTest } from "../base/globs.ts";
import { groupBy } from "../base/lists.ts";
import { CODE } from "../contract/naming.ts";
import { mentionedPaths, moduleName, PathIndex } from "../contract/references.ts";
import { LANGUAGES, languageOf } from "../languages/languages.ts";

const RELATIVE_PATH = /["'`](\.\.?(?:\/[^"'`\n$]{0,300})?)["'`]/g;
const BARE_IMPORT = /(?:from|import|require)\s*\(?\s*["']((?:@[\w.-]+\/)?[\w.-]+)/g;
const PACKAGE_NAME = /"name"\s*:\s*"([^"]+)"/;
/** Only whole lines, and blocks that start on a line of their own, which no string is likely to hold. */
const COMMENT = /^[ \t]*(\/\/.*|# .*|\/\*\*?\r?\n([ \t]*\*(?!\/).*\r?\n)*)/gm;
const STRING = /(["'`])[^"'`\n]{0,300}\1/g;

export const withoutComments = (text: string): string => text.replace(COMMENT, "");
const withoutGlob = (literal: string): string => (literal.includes("*") ? '""' : literal);

const { basename, dirname, join } = path.posix;
const isPackageManifest = (file: string): boolean => basename(file) === "package.json";

/** Code, and the manifests that give a folder the name it is imported by. */
export function isInGraph(file: string): boolean {
  return (
    CODE.test(file) || isPackageManifest(file) || LANGUAGES.some(({ imports }) => imports?.manifest === basename(file))
  );
}

/** Puts a list of imported names on one line, and each module of `import a, b` on its own. */
function withPlainImports(text: string): string {
  return text
    .replace(/\bimport[ \t]*\([\w\s,]*\n[^)]*\)/g, (list) => list.replace(/#.*/g, "").replace(/\s+/g, " "))
    .replace(/^[ \t]*import [\w. ]+(,[\w. ]+)+$/gm, (list) => list.replaceAll(",", "\nimport "));
}

/** Which files may load or start which. Where a name could mean several files, it means them all. */
export class ImportGraph {
  private readonly users = new Map<string, string[]>();
  private readonly used = new Map<string, string[]>();
  private readonly byModule: Map<string, string[]>;
  private readonly byEnding: PathIndex;
  private readonly packages = new Map<string, string>();

  /**
   * A deleted file is given with an empty text, so that what still imports it is found. In a runner's config, a glob
   * only selects files, as for tests or coverage.
   */
  constructor(texts: ReadonlyMap<string, string>, isConfig: PathTest = () => false) {
    const code = [...texts.keys()].filter((file) => CODE.test(file));
    this.byModule = groupBy(code, (file) => moduleName(`./${file}`));
    this.byEnding = new PathIndex(code, moduleName);
    for (const [file, text] of texts) {
      const name = isPackageManifest(file) && PACKAGE_NAME.exec(text)?.[1];
      if (name) this.packages.set(name, file);
    }
    for (const [file, text] of texts) {
      if (languageOf(file)?.imports?.isAll) continue;
      const code = withoutComments(isConfig(file) ? text.replace(STRING, withoutGlob) : text);
      this.link(file, [...this.relativeImports(file, code), ...this.namedImports(file, code)]);
    }
    for (const [user, used] of LANGUAGES.flatMap(({ imports }) => imports?.links(texts) ?? [])) this.link(user, used);
  }

  private link(user: string, used: Iterable<string>): void {
    const own = this.used.get(user) ?? [];
    this.used.set(user, own);
    for (const file of new Set(used)) {
      own.push(file);
      const users = this.users.get(file) ?? [];
      users.push(user);
      this.users.set(file, users);
    }
  }

  private relativeImports(file: string, text: string): string[] {
    return [...text.matchAll(RELATIVE_PATH)].flatMap(([, literal = ""]) => {
      const target = join(dirname(file), literal).replace(/\/$/, "");
      const modules = this.byModule.get(target === "." ? "." : moduleName(`./${target}`)) ?? [];
      return [...modules, join(target, "package.json")];
    });
  }

  private namedImports(file: string, text: string): string[] {
    const mentions = mentionedPaths(withPlainImports(text.replace(RELATIVE_PATH, '""')), false);
    const packages = [...text.matchAll(BARE_IMPORT)].flatMap(([, name = ""]) => this.packages.get(name) ?? []);
    const entry = isPackageManifest(file) ? this.relativeImports(file, text.replace(/"(?=\w+\.[cm]?js")/g, '"./')) : [];
    const named = mentions.flatMap((mention) => this.byEnding.endingWith(mention));
    return [...named, ...packages, ...entry];
  }

  /** The file itself, and all that it uses at any distance. */
  dependenciesOf(file: string): Set<string> {
    const found = new Set([file]);
    for (const user of found) for (const used of this.used.get(user) ?? []) found.add(used);
    return found;
  }

  /** The files themselves, and all that use them at any distance. */
  dependentsOf(...files: string[]): Set<string> {
    const found = new Set(files);
    for (const used of found) for (const user of this.users.get(used) ?? []) found.add(user);
    return found;
  }
}
