import path from "node:path";
import picomatch from "picomatch";
import { parseDocument } from "yaml";
import * as z from "zod";
import { attempt } from "../../base/attempt.ts";
import { FOREIGN, groupByOwner, type ProjectTree } from "../../runners/common/project-tree.ts";

const table = z.record(z.string(), z.unknown()).catch({});
const globs = z.array(z.string());

/** A manifest may be broken, or odd in any key. What cannot be read counts as absent. */
const manifestSchema = z.object({
  name: z.string().catch(""),
  main: z.unknown().optional(),
  bin: z.unknown().optional(),
  exports: z.unknown().optional(),
  scripts: table,
  dependencies: table,
  devDependencies: table,
  peerDependencies: table,
  jest: table,
  workspaces: z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]),
});

type Manifest = z.output<typeof manifestSchema>;

export interface Package {
  folder: string;
  manifest: Manifest;
  /** What it depends on in any way, with the ranges. */
  uses: Record<string, unknown>;
  /** Its files that may be tests, from the repository's root. */
  tests: string[];
  /** Its Jest and Vitest configs, from the repository's root. */
  configs: string[];
  /** The folder, such as `dist`, or the file that its entry points lead to and git does not hold. */
  output: string | undefined;
}

const TEST_LIKE = /(^|\/)(tests?|specs?|__tests__)\/|(^|[/._-])(tests?|spec)\.\w+$|(^|\/)test-[^/]+$/;
const SCRIPT = /\.([cm]?[jt]s|[jt]sx|coffee)$/;
const RUNNER_CONFIG = /^(vite(st)?|jest)\.(config|workspace)\.\w+$/;

function readManifest(text: string | null): Manifest {
  return attempt(() => manifestSchema.parse(JSON.parse(text ?? "{}"))) ?? manifestSchema.parse({});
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
  const wanted = patterns.filter((glob) => !glob.startsWith("!"));
  const isMember = picomatch(wanted, { ignore });
  return folders.filter((folder) => isMember(folder));
}

function outputOf(folder: string, { main, exports, bin }: Manifest, files: string[]): string | undefined {
  const entries = JSON.stringify([main, exports, bin]).match(/(?<=")[^"]+\.[cm]?js(?=")|(?<=^\[")[^"]+/g) ?? [];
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
      configs: files.filter((file) => RUNNER_CONFIG.test(own(file))),
      output: outputOf(folder, manifest, files),
    };
  });
}

/** The text of all that configures Jest or Vitest in this package. */
export function runnerConfigOf({ manifest, configs }: Package, project: ProjectTree): string {
  return [JSON.stringify(manifest.jest), ...configs.map((file) => project.read(file))].join("\n");
}
