import path from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import picomatch from "picomatch";
import { parseDocument } from "yaml";
import * as z from "zod";
import { FOREIGN, groupByOwner, isUnder, type ProjectTree } from "./tree.ts";

const table = z.record(z.string(), z.unknown()).catch({});
const globs = z.array(z.string());

/** A manifest may be broken, or odd in any key. What cannot be read counts as absent. */
const manifestSchema = z.object({
  name: z.string().catch(""),
  main: z.unknown().optional(),
  exports: z.unknown().optional(),
  scripts: table,
  dependencies: table,
  devDependencies: table,
  peerDependencies: table,
  jest: table,
  workspaces: z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]),
});

export type Manifest = z.output<typeof manifestSchema>;

export interface Package {
  folder: string;
  manifest: Manifest;
  /** What it depends on in any way, with the ranges. */
  uses: Record<string, unknown>;
  /** Its files that may be tests, from the repository's root. */
  tests: string[];
  /** The folder, such as `dist`, that its entry points lead to and git does not hold. */
  output: string | undefined;
}

const TEST_LIKE = /(^|\/)(tests?|specs?|__tests__)\/|(^|[/._-])(tests?|spec)\.\w+$|(^|\/)test-[^/]+$/;
const SCRIPT = /\.([cm]?[jt]s|[jt]sx|coffee)$/;

function readManifest(text: string | null): Manifest {
  try {
    return manifestSchema.parse(JSON.parse(text ?? "{}"));
  } catch {
    return manifestSchema.parse({});
  }
}

function memberFolders(project: ProjectTree): string[] {
  const pnpm = parseDocument(project.read("pnpm-workspace.yaml") ?? "");
  const listed = globs.catch([]).parse(pnpm.errors.length > 0 ? [] : pnpm.toJS()?.packages);
  const patterns = [...readManifest(project.read("package.json")).workspaces, ...listed]
    .map((glob) => glob.replace(/^(!?)\.\/|\/$/g, "$1"))
    .filter((glob) => glob !== "" && glob !== "!");
  const folders = project.paths.filter((file) => file.endsWith("/package.json")).map(path.posix.dirname);
  if (patterns.length === 0) {
    return folders.filter(
      (folder) => !FOREIGN.test(`${folder}/`) && !TEST_LIKE.test(`${folder}/`) && folder.split("/").length <= 2,
    );
  }
  const ignore = patterns.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const isMember = picomatch(
    patterns.filter((glob) => !glob.startsWith("!")),
    { ignore },
  );
  return folders.filter((folder) => isMember(folder));
}

function outputOf(folder: string, { main, exports }: Manifest, files: string[]): string | undefined {
  const entries = JSON.stringify([main, exports]).match(/(?<=")[^"]+\.[cm]?js(?=")|(?<=^\[")[^"]+/g) ?? [];
  const tops = new Set(entries.map((entry) => path.posix.normalize(entry).split("/", 1)[0] ?? ""));
  return [...tops].find((top) => {
    const start = path.posix.join(folder, top);
    return !files.some((file) => file === start || file.startsWith(`${start}/`) || file === `${start}.js`);
  });
}

/** The root first, even if it has no manifest. Then its workspaces, or else the packages near the top. */
export function packagesOf(project: ProjectTree): Package[] {
  return [...groupByOwner(project.paths, memberFolders(project).sort())].map(([folder, files]) => {
    const manifest = readManifest(project.read(path.posix.join(folder, "package.json")));
    const own = (file: string): string => (folder === "." ? file : file.slice(folder.length + 1));
    return {
      folder,
      manifest,
      uses: { ...manifest.peerDependencies, ...manifest.dependencies, ...manifest.devDependencies },
      tests: files.filter((file) => SCRIPT.test(file) && TEST_LIKE.test(own(file)) && !FOREIGN.test(own(file))),
      output: "build" in manifest.scripts ? outputOf(folder, manifest, files) : undefined,
    };
  });
}

/** How many of a package's tests are read to see what they use. */
const SAMPLE = 30;

const RUNNER_CONFIG = /^(vite(st)?|jest)\.config\.\w+$/;
/** A config also names the output as a place to write to, or to ignore. */
const LOADING_SETTING = /(setup|environment|mapper|alias|preset)\w*["']?\s*[:=]\s*(\[[^\]]*|\{[^}]*|.*)/gi;
const IMPORTED = /(?:from|import|require) ?\(?["']([^"'\n]+)["']/g;
/** Tests also start a built program, and name a built environment in a comment. */
const NEARBY_PATH = /(?<![\w./])(?:\.\.?|<rootDir>)\/[\w./-]+/g;

function testsOwnOutput({ folder, output, manifest: { name }, tests }: Package, project: ProjectTree): boolean {
  if (!output) return false;
  const configs = project.paths.filter(
    (file) => isUnder(folder, file) && RUNNER_CONFIG.test(path.posix.relative(folder, file)),
  );
  const code = tests.slice(0, SAMPLE).map((file) => project.read(file) ?? "");
  const settings = configs.flatMap((file) => project.read(file)?.match(LOADING_SETTING) ?? []);
  const imported = code.flatMap((text) => [...text.matchAll(IMPORTED)].map(([, wanted = ""]) => wanted));
  const mentioned = [...code, ...settings].flatMap((text) => text.match(NEARBY_PATH) ?? []);
  return (
    imported.some((wanted) => /^[./]+$/.test(wanted) || wanted === name || wanted.startsWith(`${name}/`)) ||
    mentioned.some((wanted) => wanted.split("/").includes(output))
  );
}

const taskTable = z.record(
  z.string(),
  z.object({ dependsOn: z.array(z.unknown()).catch([]) }).catch({ dependsOn: [] }),
);

/** Turborepo and Nx may build a package before its own tests, which then rely on it, as for generated source. */
function taskRunnerBuildsFirst(project: ProjectTree): (member: Package) => boolean {
  const [turbo, nx] = ["turbo.json", "nx.json"].map((file) => parseJsonc(project.read(file) ?? "{}"));
  const tasks = taskTable.catch({}).parse(turbo?.tasks ?? turbo?.pipeline ?? nx?.targetDefaults);
  return ({ manifest }) => (tasks[`${manifest.name}#test`] ?? tasks.test)?.dependsOn.includes("build") ?? false;
}

/** The packages to build before these are tested, dependencies first. Else broken source would pass on an old build. */
export function packagesToBuild(tested: Package[], all: Package[], project: ProjectTree): Package[] {
  const byName = new Map(all.map((member) => [member.manifest.name, member]));
  const buildsFirst = taskRunnerBuildsFirst(project);
  const visited = new Set<Package>();
  const ordered: Package[] = [];
  const visit = (member: Package | undefined): void => {
    if (!member || visited.has(member)) return;
    visited.add(member);
    for (const name of Object.keys(member.uses)) visit(byName.get(name));
    if (member.output) ordered.push(member);
  };
  for (const member of tested) {
    for (const name of Object.keys(member.uses)) visit(byName.get(name));
    if (buildsFirst(member) || testsOwnOutput(member, project)) visit(member);
  }
  return ordered;
}
