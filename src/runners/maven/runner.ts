import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { readText } from "../../base/files.ts";
import { isAtOrBelow } from "../../base/globs.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { javaWriter } from "../../languages/java/canary.ts";
import { underFolder } from "../common/arguments.ts";
import { type FoundSuite, foldersWith, outermost, type ProjectTree, suiteIn } from "../common/project-tree.ts";
import { toolchainVersion } from "../common/versions.ts";
import { cannot, type Downloads, type Runner } from "../runner.ts";
import { licenceWarnings } from "./licence-check.ts";
import { pomKeys } from "./manifest.ts";
import { plan } from "./plan.ts";

/** Maven's settings hold passwords, so trial code goes without them. Two of their effects are kept. */
function mavenOptions(folder: string | undefined, { MAVEN_OPTS = "" }: Suite["env"]): Suite["env"] {
  const usual = ownMavenRepository();
  const options = [
    // Maven notes which mirror each package came from, and would not use it without that mirror.
    "-Daether.enhancedLocalRepository.trackingFilename=_unread",
    (folder ?? usual) && `-Dmaven.repo.local=${folder ?? usual}`,
    folder && `-Dmaven.repo.local.tail=${usual ?? path.join(os.homedir(), ".m2", "repository")}`,
  ];
  return { MAVEN_OPTS: [...options, MAVEN_OPTS].filter(Boolean).join(" ") };
}

/** The repository that the user's settings name in place of the usual one. */
function ownMavenRepository(): string | undefined {
  const settings = readText(path.join(os.homedir(), ".m2", "settings.xml"))?.replace(/<!--.*?-->/gs, "") ?? "";
  const named = /<localRepository>\s*(\S+?)\s*</.exec(settings)?.[1];
  return named?.replace(/^\$\{(user\.home|env\.HOME)\}/, os.homedir());
}

export const downloads: Downloads = {
  pattern: "maven-*/repository",
  variables: mavenOptions,
  ownFolders: () => [ownMavenRepository() ?? []].flat(),
};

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
