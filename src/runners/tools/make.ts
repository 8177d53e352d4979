import type { FoundSuite, ProjectTree } from "../common/project-tree.ts";
import type { TestTool } from "./tool.ts";

/** In the order that Make looks for them. */
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

/** A target with neither a prerequisite nor a recipe passes without running anything. */
const doesWork = (target: string, text: string): boolean =>
  new RegExp(
    `^(?:[\\w-]+ +)*${target}(?: +[\\w-]+)* *::?(?![:=])(?:[ \\t]*[^\\s#][^=\\n]*$|[ \\t]*[;]|.*\\n(?:#.*\\n|\\n)*\\t)`,
    "m",
  ).test(text);

function detect({ read }: ProjectTree): FoundSuite[] {
  const text = MAKEFILES.map(read).find((each) => each !== null) ?? "";
  const target = ["test", "tests", "check"].find((name) => doesWork(name, text.replaceAll("\r", "")));
  // Without -B, a program that was built earlier, or a folder with the target's name, would count as up to date.
  return target ? [{ name: "make", suite: { runner: "command", command: `make -B ${target}` } }] : [];
}

export const COMPILED_TESTS = ["**/{test_*,*_test,*_tests,*_unittest,test,tests}.{c,cc,cpp,cxx}", "{test,tests}/**"];

export const make: TestTool = {
  command: /\bg?make\b[^&;|]* (tests?|check)(\s|$)/,
  detect,
  runsBesideOthers: false,
  testFiles: [...COMPILED_TESTS, "{t,spec}/**", "{test,tests,test_*,*_test,run[-_]tests}.sh"],
  steering: [...MAKEFILES, "*.mk", "{mk,make}/*.mk"],
  build: null,
};
