import path from "node:path";
import { parentsOf } from "../base/globs.ts";
import { groupBy } from "../base/lists.ts";
import { CODE } from "../contract/naming.ts";
import { mentionedPaths, moduleName, PathIndex } from "../contract/references.ts";

const RELATIVE_PATH = /["'`](\.\.?(?:\/[^"'`\n$]{0,300})?)["'`]/g;
const BARE_IMPORT = /(?:from|import|require)\s*\(?\s*["']((?:@[\w.-]+\/)?[\w.-]+)/g;
const PACKAGE_NAME = /"name"\s*:\s*"([^"]+)"/;
const GO_MODULE = /^module\s+"?([^\s"]+)/m;
const GO_IMPORT = /"([\w.~/-]{1,300})"/g;

const { basename, dirname, join } = path.posix;
const isPackageManifest = (file: string): boolean => basename(file) === "package.json";

/** Code, and the manifests that give a folder the name it is imported by. */
export function isInGraph(file: string): boolean {
  return CODE.test(file) || isPackageManifest(file) || basename(file) === "go.mod";
}

/** Which files may load or start which. Where a name could mean several files, it means them all. */
export class ImportGraph {
  private readonly users = new Map<string, string[]>();
  private readonly byModule: Map<string, string[]>;
  private readonly byEnding: PathIndex;
  private readonly packages = new Map<string, string>();
  private readonly goModules: { name: string; folder: string }[] = [];

  /** A deleted file is given with an empty text, so that what still imports it is found. */
  constructor(private readonly texts: ReadonlyMap<string, string>) {
    const code = [...texts.keys()].filter((file) => CODE.test(file));
    this.byModule = groupBy(code, (file) => moduleName(`./${file}`));
    this.byEnding = new PathIndex(code, moduleName);
    for (const [file, text] of texts) {
      const name = isPackageManifest(file) && PACKAGE_NAME.exec(text)?.[1];
      if (name) this.packages.set(name, file);
      const goModule = basename(file) === "go.mod" && GO_MODULE.exec(text)?.[1];
      if (goModule) this.goModules.push({ name: goModule, folder: dirname(file) });
    }
    for (const [file, text] of texts) {
      if (file.endsWith(".go")) this.linkGo(file, text);
      else this.link(file, [...this.relativeImports(file, text), ...this.namedImports(file, text)]);
    }
  }

  private link(user: string, used: Iterable<string>): void {
    for (const file of new Set(used)) {
      const users = this.users.get(file) ?? [];
      users.push(user);
      this.users.set(file, users);
    }
  }

  /** Go compiles a folder as one package, which stands in the graph as the folder's path. */
  private linkGo(file: string, text: string): void {
    const imported = [...text.matchAll(GO_IMPORT)].flatMap(([, literal = ""]) =>
      this.goModules
        .filter(({ name }) => `${literal}/`.startsWith(`${name}/`))
        .map(({ name, folder }) => join(folder, literal.slice(name.length + 1))),
    );
    this.link(file, [dirname(file), ...imported]);
    if (!file.endsWith("_test.go")) this.link(dirname(file), [file]);
  }

  private relativeImports(file: string, text: string): string[] {
    return [...text.matchAll(RELATIVE_PATH)].flatMap(([, literal = ""]) => {
      const target = join(dirname(file), literal).replace(/\/$/, "");
      const modules = this.byModule.get(target === "." ? "." : moduleName(`./${target}`)) ?? [];
      return [...modules, join(target, "package.json")];
    });
  }

  private namedImports(file: string, text: string): string[] {
    const mentions = mentionedPaths(text.replace(RELATIVE_PATH, '""'), false);
    const packages = [...text.matchAll(BARE_IMPORT)].flatMap(([, name = ""]) => this.packages.get(name) ?? []);
    // Python runs each package's __init__.py on the way to a module.
    const inits = file.endsWith(".py") ? parentsOf(file).map((folder) => `${folder}/__init__.py`) : [];
    const entry = isPackageManifest(file) ? this.relativeImports(file, text.replace(/"(?=\w+\.[cm]?js")/g, '"./')) : [];
    const named = mentions.flatMap((mention) => this.byEnding.endingWith(mention));
    return [...named, ...packages, ...entry, ...inits.filter((init) => this.texts.has(init))];
  }

  /** The file itself, and all that use it at any distance. */
  dependentsOf(file: string): Set<string> {
    const found = new Set([file]);
    for (const used of found) for (const user of this.users.get(used) ?? []) found.add(user);
    return found;
  }
}
