import path from "node:path";
import { goWriter } from "../../languages/go/canary.ts";
import { underFolder } from "../common/arguments.ts";
import { type FoundSuite, foldersWith, groupByOwner, type ProjectTree, suiteIn } from "../common/project-tree.ts";
import { toolchainVersion } from "../common/versions.ts";
import { cannot, downloadsBy, type Runner, type TestKeys } from "../runner.ts";
import { plan } from "./plan.ts";

/** `./...` stops at another module, so each has a suite. */
function goSuites(project: ProjectTree): FoundSuite[] {
  const modules = foldersWith(project, "go.mod");
  const allModules = project.paths.filter((file) => path.posix.basename(file) === "go.mod").map(path.posix.dirname);
  const tests = project.paths.filter((file) => file.endsWith("_test.go") && !/(^|\/)(testdata|vendor)\//.test(file));
  const owned = groupByOwner(tests, allModules);
  return modules.filter((cwd) => owned.get(cwd)?.length).map((cwd) => suiteIn(cwd, "go", { runner: "go" }));
}

/** Replacing one of these replaces what a test's assertions mean. Any other replacement is the product's business. */
const TEST_LIBRARY = /test|assert|go-cmp|gomega|ginkgo|\/(check|is)\b/;

function goModuleKeys(text: string): TestKeys {
  const replacements = text.split("\n").flatMap((line) => {
    const words = line
      .replace(/\/\/.*|^\s*replace\b|[()"]/g, " ")
      .trim()
      .split(/\s+/);
    const [module = ""] = words;
    return words.includes("=>") && TEST_LIBRARY.test(module)
      ? [[`replace ${module}`, words[words.indexOf("=>") + 1]]]
      : [];
  });
  return Object.fromEntries(replacements);
}

export const go: Runner = {
  plan,
  downloads: downloadsBy("GOMODCACHE", "go/modules"),
  byHand: {
    start: (_, args) => (args.some((word) => word.startsWith(".")) ? "go test -v" : "go test -v ./..."),
    passed: (output) => (output.match(/^\s*--- PASS: /gm) ?? []).map(() => 1),
  },
  versions: toolchainVersion("go", "VERSION", /^go(\S+)/),

  detect: goSuites,

  testFiles: ({ cwd }) => underFolder(cwd, ["**/*_test.go"]),
  optionSyntax: null,
  steering: () => [],
  manifests: { "go.mod": goModuleKeys, "go.work": goModuleKeys },

  canary: goWriter,
  reorder: (seed) => ({ args: [`-shuffle=${seed}`] }),
  repeat: { how: "when run twice in one process", args: ["-count=2"] },
  startsAlone: 4,

  ...cannot("standby", "inPackages", "warnings", "settings", "frozenBy", "build", "inlineTests"),
  ...cannot("snapshots", "waitsMs"),
};
