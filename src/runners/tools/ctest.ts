import type { FoundSuite, ProjectTree } from "../common/project-tree.ts";
import { MAY_BE_ADDED } from "../runner.ts";
import { COMPILED_TESTS } from "./make.ts";
import { REPORT, type TestTool } from "./tool.ts";

const FOLDER = ".fairgreen-build";
const CALL = /\b(\w+)\s*\(((?:"(?:[^"\\]|\\.)*"|\([^()]*\)|[^()"])*)\)/g;

/** These declare tests, decide whether they are built, or turn `assert` off. */
const STEERS = /tests?(?![a-z])|testing|NDEBUG|CMAKE_BUILD_TYPE|^return\(/i;

/** Many projects build their tests only if an option says so. */
const TEST_OPTION =
  /^\s*option\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_(?:UNIT_?)?TEST(?:S|ING)?|[a-z\d]+_TEST(?:S|ING))\s/gim;

function detect({ paths, read }: ProjectTree): FoundSuite[] {
  const text = read("CMakeLists.txt");
  const enables = (file: string): boolean =>
    /^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)/im.test(read(file) ?? "");
  if (text === null || !["CMakeLists.txt", ...paths.filter((file) => /^cmake\/.*\.cmake$/.test(file))].some(enables))
    return [];
  const options = [...text.matchAll(TEST_OPTION)].map(([, name]) => ` -D${name}=ON`).join("");
  const setup = `rm -rf ${FOLDER} && cmake -S . -B ${FOLDER}${options} && cmake --build ${FOLDER}`;
  const command = `ctest --test-dir ${FOLDER} --output-on-failure --output-junit ../${REPORT}`;
  return [{ name: "ctest", suite: { runner: "junit", setup, command, reports: REPORT } }];
}

/** Each call that bears on the tests, under the conditions that hold it. */
function keys(text: string): Record<string, unknown> {
  const found: Record<string, unknown> = {};
  const conditions: string[] = [];
  const code = text.replace(/("(?:[^"\\]|\\.)*")|#\[(=*)\[[\s\S]*?\]\2\]|#.*/g, "$1");
  for (const [, name = "", words = ""] of code.matchAll(CALL)) {
    const command = name.toLowerCase();
    const call = `${command}(${words.trim().replace(/\s+/g, " ")})`;
    if (/^(if|foreach|while|function|macro)$/.test(command)) conditions.push(call);
    else if (/^else(if)?$/.test(command)) conditions.push(`${conditions.pop()} ${call}`);
    else if (/^end(if|foreach|while|function|macro)$/.test(command)) conditions.pop();
    else if (command !== "message" && (STEERS.test(call) || command === "add_subdirectory")) {
      // What builds or declares a new test takes nothing from the others.
      const onlyAdds = /^(add_(test|executable|subdirectory)|target_link_libraries|\w+_discover_tests)$/.test(command);
      found[[...conditions, call].join(" > ")] = onlyAdds ? MAY_BE_ADDED : true;
    }
  }
  return found;
}

export const ctest: TestTool = {
  command: /\bctest\b/,
  detect,
  runsBesideOthers: false,
  testFiles: COMPILED_TESTS,
  steering: ["CTest{Config,Custom}.cmake{,.in}"],
  build: { files: ["**/CMakeLists.txt", "**/*.cmake"], keys, output: ["cmake-build-*{,/**}"] },
};
