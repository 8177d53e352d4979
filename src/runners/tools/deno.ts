import path from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { isAtOrBelow } from "../../base/globs.ts";
import { unique } from "../../base/lists.ts";
import { SCRIPT_EXTENSIONS } from "../common/arguments.ts";
import { type FoundSuite, foldersWith, outermost, type ProjectTree, suiteIn } from "../common/project-tree.ts";
import { MAY_BE_ADDED } from "../runner.ts";
import { REPORT, type TestTool } from "./tool.ts";

const CONFIGS = ["deno.json", "deno.jsonc"];
const TEST_NAME = /(^|[/._])test\.[cm]?[jt]sx?$/;

/** How many tests are read to see whether they are Deno's. */
const SAMPLE = 5;

function suiteAt(project: ProjectTree, cwd: string): FoundSuite {
  const text = CONFIGS.map((name) => project.read(path.posix.join(cwd, name))).find(Boolean);
  const task: unknown = parseJsonc(text ?? "{}")?.tasks?.test ?? "deno test";
  const isPlain = typeof task === "string" && /^(\w+=\S+ )*deno test\b[^&;|<>]*$/.test(task);
  if (!isPlain) return suiteIn(cwd, "deno", { runner: "command", command: "deno task test" });
  const command = task.replace(/ --watch\S*/, "").replace("deno test", `deno test --junit-path=${REPORT}`);
  return suiteIn(cwd, "deno", { runner: "junit", command, reports: REPORT });
}

function detect(project: ProjectTree): FoundSuite[] {
  const tests = project.paths.filter((file) => TEST_NAME.test(file));
  const configured = unique(CONFIGS.flatMap((name) => foldersWith(project, name)));
  const isBare =
    configured.length === 0 && tests.slice(0, SAMPLE).some((file) => project.read(file)?.includes("Deno.test"));
  return outermost(isBare ? ["."] : configured, () => true)
    .filter((cwd) => tests.some((file) => isAtOrBelow(cwd, file)))
    .map((cwd) => suiteAt(project, cwd));
}

/** Where an assertion library comes from, without its version. */
function assertionSources(imports: unknown): [string, string][] {
  return Object.entries(imports ?? {})
    .filter(([name]) => /assert|expect|testing/.test(name))
    .map(([name, source]) => [`imports.${name}`, String(source).replace(/(?<=\w)@[\^~]?\d[^/]*/, "")]);
}

function keys(text: string): Record<string, unknown> {
  const { test, exclude, tasks, imports, workspace } = parseJsonc(text) ?? {};
  const sources = assertionSources(imports).map(([key, source]) => [
    key,
    source.startsWith("jsr:@std/") ? undefined : source,
  ]);
  const members = [workspace?.members ?? workspace ?? []].flat().map((member) => [`workspace ${member}`, MAY_BE_ADDED]);
  return { test, exclude, "tasks.test": tasks?.test, ...Object.fromEntries([...sources, ...members]) };
}

export const deno: TestTool = {
  command: /\bdeno (task )?test\b/,
  detect,
  runsBesideOthers: false,
  testFiles: [`**/{*_,*.,}test.${SCRIPT_EXTENSIONS}`],
  steering: [],
  build: { files: ["**/deno.json{,c}"], keys, output: [] },
};
