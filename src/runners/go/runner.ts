import path from "node:path";
import { goWriter } from "../../languages/go/canary.ts";
import { underFolder } from "../common/arguments.ts";
import { foldersWith, suiteIn } from "../common/manifest-folders.ts";
import { type FoundSuite, groupByOwner, type ProjectTree } from "../common/project-tree.ts";
import { toolchainVersion } from "../common/versions.ts";
import { cannot, type Runner } from "../runner.ts";
import { goModuleKeys } from "./manifest.ts";
import { plan } from "./plan.ts";

/** `./...` stops at another module, so each has a suite. */
function goSuites(project: ProjectTree): FoundSuite[] {
  const modules = foldersWith(project, "go.mod");
  const allModules = project.paths.filter((file) => path.posix.basename(file) === "go.mod").map(path.posix.dirname);
  const tests = project.paths.filter((file) => file.endsWith("_test.go") && !/(^|\/)(testdata|vendor)\//.test(file));
  const owned = groupByOwner(tests, allModules);
  return modules.filter((cwd) => owned.get(cwd)?.length).map((cwd) => suiteIn(cwd, "go", { runner: "go" }));
}

export const go: Runner = {
  plan,
  downloads: {
    pattern: "go/modules",
    variables: (folder): Record<string, string> => (folder ? { GOMODCACHE: folder } : {}),
    ownFolders: () => [],
  },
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
