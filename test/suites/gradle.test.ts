import { expect, test } from "vitest";
import { runnerOf } from "../../src/runners/runners.ts";
import { need, TOOLCHAINS } from "../support/programs.ts";
import { makeProject } from "../support/project.ts";
import { GRADLE_BUILD } from "./dialects.ts";
import { roomWith } from "./room.ts";

const junit = (name, body) => `import org.junit.jupiter.api.*;\nclass ${name} {\n${body}\n}\n`;
const MODULES = {
  ".gitignore": "build/\n.gradle/\n",
  "settings.gradle": "include 'shapes', 'words', 'quits'\n",
  "build.gradle": `subprojects {\n${GRADLE_BUILD}test { ignoreFailures = true }\n}\n`,
  "shapes/src/main/java/Area.java": "class Area { static int of(int w, int h) { return w + h; } }\n",
  "shapes/src/test/java/AreaTest.java": junit(
    "AreaTest",
    "@Test void area() { Assertions.assertEquals(12, Area.of(3, 4)); }\n@Test void other() {}",
  ),
  "quits/src/test/java/QuitTest.java": junit("QuitTest", "@Test void leaves() { System.exit(0); }"),
  "words/src/test/java/WordTest.java": junit("WordTest", "@Test void fine() {}\n@Test @Disabled void later() {}"),
};

function needGradle(context) {
  need(context, "maven");
  need(context, "gradle", ["sh", "-c", "command -v gradle"]);
}

test("a Gradle project with modules shows a failure and an early exit, whatever its build file says", async (context) => {
  needGradle(context);
  const project = makeProject(MODULES, { env: TOOLCHAINS });
  project.replace("build.gradle", "ignoreFailures = true", "filter { excludeTestsMatching 'AreaTest' }");
  const { verdict, tests, findings } = await project.json("run");
  expect({ verdict, tests }).toMatchObject({ verdict: "breach", tests: { passed: 2, failed: 2, skipped: 2 } });
  expect(findings).toContainEqual(expect.objectContaining({ rule: "runner-config", path: "build.gradle" }));
});

test("Gradle runs one test of one module, in another order, and tells its line and values", async (context) => {
  needGradle(context);
  const file = "shapes/src/test/java/AreaTest.java";
  const { run } = await roomWith(MODULES);
  const only = [{ id: `${file}::AreaTest > area`, file, name: "AreaTest > area" }];
  expect(await run({ runner: "gradle" }, { only, env: runnerOf({ runner: "gradle" }).reorder(7).env })).toMatchObject({
    doubt: null,
    tests: [{ ...only[0], failure: { kind: "assertion", file, line: 3, expected: "12", actual: "7" } }],
  });
});
