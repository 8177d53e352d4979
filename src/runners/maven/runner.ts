import fs from "node:fs";
import path from "node:path";
import { isAtOrBelow } from "../../base/globs.ts";
import { javaWriter } from "../../languages/java/canary.ts";
import { underFolder } from "../common/arguments.ts";
import { type FoundSuite, foldersWith, outermost, type ProjectTree, suiteIn } from "../common/project-tree.ts";
import { toolchainVersion } from "../common/versions.ts";
import { cannot, type Runner } from "../runner.ts";
import { downloads } from "./downloads.ts";
import { licenceWarnings } from "./licence-check.ts";
import { pomKeys } from "./manifest.ts";
import { plan } from "./plan.ts";

function mavenSuites(project: ProjectTree): FoundSuite[] {
  const hasModules = (folder: string): boolean =>
    /<(module|subproject)>/.test(project.read(path.posix.join(folder, "pom.xml")) ?? "");
  const tests = project.paths.filter((file) => /(^|\/)src\/test\/|Test\.java$/.test(file));
  return outermost(foldersWith(project, "pom.xml"), hasModules)
    .filter((cwd) => tests.some((file) => isAtOrBelow(cwd, file)))
    .map((cwd) => suiteIn(cwd, "java", { runner: "maven" }));
}

function mavenPasses(output: string): number[] {
  const totals = output.matchAll(/Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(, Flakes: \d+)?$/gm);
  return [...totals].map(
    ([, run, failed, broken, skipped]) => Number(run) - Number(failed) - Number(broken) - Number(skipped),
  );
}

export const maven: Runner = {
  plan,
  downloads,
  byHand: {
    start: (folder) => `${fs.existsSync(path.join(folder, "mvnw")) ? "./mvnw" : "mvn"} -B test`,
    passed: mavenPasses,
  },
  versions: toolchainVersion("java", "release", /^JAVA_VERSION="(.+)"/m),

  detect: mavenSuites,
  warnings: licenceWarnings,

  testFiles: ({ cwd }) => underFolder(cwd, ["**/src/test/{java,kotlin,scala,groovy}/**"]),
  optionSyntax: null,
  steering: () => [
    "mvnw",
    ".mvn/*.{config,xml}",
    ".mvn/wrapper/*.properties",
    "src/*/resources/junit-platform.properties",
    "src/*/resources/META-INF/services/org.{junit,testng}.*",
  ],
  manifests: { "pom.xml": pomKeys },

  canary: (host) => (host.file.endsWith(".java") ? javaWriter(host) : null),
  reorder: (seed) => ({
    args: [
      "-Dsurefire.runOrder=reversealphabetical",
      "-Djunit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random",
      `-Djunit.jupiter.execution.order.random.seed=${seed}`,
    ],
  }),
  // Each of its starts takes seconds.
  startsAlone: 2,

  ...cannot("standby", "inPackages", "settings", "frozenBy", "build", "inlineTests", "repeat", "snapshots", "waitsMs"),
};
