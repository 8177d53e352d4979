import fs from "node:fs";
import path from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { unique } from "../../base/lists.ts";
import { type FoundSuite, foldersWith, outermost, type ProjectTree, suiteIn } from "../common/project-tree.ts";
import { REPORT, type TestTool } from "./tool.ts";

const CONFIGS = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];

function detect(project: ProjectTree): FoundSuite[] {
  const configured = unique(CONFIGS.flatMap((name) => foldersWith(project, name)));
  const hasBareTests = configured.length === 0 && project.paths.some((file) => /^tests\/.*Test\.php$/.test(file));
  return outermost(hasBareTests ? ["."] : configured, () => true).map((cwd) => {
    const manifest = project.read(path.posix.join(cwd, "composer.json")) ?? "";
    // Pest is built on PHPUnit, and takes the same options.
    const name = manifest.includes('"pestphp/pest"') ? "pest" : "phpunit";
    const isInstalled = fs.existsSync(path.join(project.root, cwd, "vendor/bin", name));
    const command = `${isInstalled ? "vendor/bin/" : ""}${name} --log-junit ${REPORT}${hasBareTests ? " tests" : ""}`;
    return suiteIn(cwd, "php", { runner: "junit", command, reports: REPORT });
  });
}

function keys(text: string): Record<string, unknown> {
  const manifest = parseJsonc(text);
  return { "autoload-dev": manifest?.["autoload-dev"], "scripts.test": manifest?.scripts?.test };
}

export const phpunit: TestTool = {
  command: /\b(phpunit|pest)\b/,
  detect,
  runsBesideOthers: true,
  testFiles: ["**/*Test.php", "{test,tests,Tests}/**/*.{php,phpt}"],
  steering: CONFIGS,
  build: { files: ["composer.json"], keys, output: [] },
};
