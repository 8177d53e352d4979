import fs from "node:fs";
import path from "node:path";
import { isAtOrBelow } from "../../base/globs.ts";
import { unique } from "../../base/lists.ts";
import { escapeRegExp } from "../../base/text.ts";
import type { CanaryWriter, Host } from "../../languages/canary.ts";
import { javaWriter } from "../../languages/java/canary.ts";
import { underFolder } from "../common/arguments.ts";
import { type FoundSuite, foldersWith, outermost, type ProjectTree, suiteIn } from "../common/project-tree.ts";
import { toolchainVersion } from "../common/versions.ts";
import { cannot, downloadsBy, type Runner } from "../runner.ts";
import { BUILD_FILES, buildKeys } from "./build-keys.ts";

import { plan } from "./plan.ts";

const MANIFESTS = ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

/** Gradle's own helpers, and the shell that React Native, Capacitor or Flutter generates around an app. */
const NOT_THE_PROJECT = /(^|\/)(buildSrc|build-logic|android)(\/|$)/;

/** Not all of `build`, which is also what a web app beside it calls its own. */
const OUTPUT = ["**/build", "**/{.gradle,build/{classes,kotlin,libs,resources,generated,tmp}}{,/**}"];

function gradleSuites(project: ProjectTree, found: readonly FoundSuite[]): FoundSuite[] {
  const folders = unique(MANIFESTS.flatMap((name) => foldersWith(project, name)));
  const tests = project.paths.filter((file) => /(^|\/)src\/test\/|Test\.(java|kt|groovy)$/.test(file));
  // A project may keep a Maven build beside it, or start Gradle from a script.
  const isRun = (cwd: string): boolean =>
    found.some(
      ({ suite }) =>
        /\bgradlew?\b/.test(suite.command ?? "") || (suite.runner === "maven" && isAtOrBelow(suite.cwd ?? ".", cwd)),
    );
  return outermost(folders, () => true)
    .filter((cwd) => !NOT_THE_PROJECT.test(cwd) && !isRun(cwd) && tests.some((file) => isAtOrBelow(cwd, file)))
    .map((cwd) => suiteIn(cwd, "java", { runner: "gradle" }));
}

/** Tests go at the end of the class that the file is named after, if it has tests of JUnit's kind. */
function canary(host: Host): CanaryWriter | null {
  const { file, text } = host;
  if (file.endsWith(".java")) return javaWriter(host);
  const declared = new RegExp(`^\\w*\\s?class ${escapeRegExp(path.parse(file).name)}\\b[\\s\\S]*?^(?=\\})`, "m").exec(
    text,
  );
  const annotation = /^import (kotlin\.test|org\.junit(?:\.jupiter\.api)?)\.(?:Test|\*);?$/m.exec(text)?.[1];
  if (!declared || !annotation || !/\.(kt|groovy)$/.test(file)) return null;
  const assertions = { "org.junit": ".Assert", "org.junit.jupiter.api": ".Assertions" }[annotation] ?? "";
  return {
    head: "",
    claims: ["assertTrue(false)", 'assertEquals("a", "b")'].map((claim) => `${annotation}${assertions}.${claim}`),
    test: (name, claim) => `@${annotation}.Test ${file.endsWith(".kt") ? "fun" : "void"} ${name}() { ${claim} }`,
    place: { at: declared.index + declared[0].length, foot: "" },
  };
}

export const gradle: Runner = {
  plan,
  downloads: downloadsBy("GRADLE_RO_DEP_CACHE", "gradle-*/caches"),
  byHand: {
    start: (folder, args) =>
      `${fs.existsSync(path.join(folder, "gradlew")) ? "./gradlew" : "gradle"} --no-daemon${args.length > 0 ? "" : " test"}`,
    // It prints no count while its tests pass.
    passed: null,
  },
  versions: toolchainVersion("java", "release", /^JAVA_VERSION="(.+)"/m),

  detect: gradleSuites,

  testFiles: ({ cwd }) =>
    underFolder(cwd, [
      "**/src/{test,test[A-Z]*,*Test}/{java,kotlin,scala,groovy}/**",
      "**/test/**/*Test.{java,kt,groovy}",
    ]),
  optionSyntax: null,
  steering: () => [
    "gradlew",
    "gradle/wrapper/*",
    "src/*/resources/junit-platform.properties",
    "src/*/resources/META-INF/services/org.{junit,testng}.*",
  ],
  build: () => ({ files: BUILD_FILES, keys: buildKeys, output: OUTPUT }),

  canary,
  reorder: (seed) => ({ env: { FAIRGREEN_SEED: String(seed) } }),
  // Each of its starts takes many seconds.
  startsAlone: 1,

  ...cannot("standby", "inPackages", "warnings", "settings", "frozenBy", "manifests", "inlineTests"),
  ...cannot("repeat", "snapshots", "waitsMs"),
};
