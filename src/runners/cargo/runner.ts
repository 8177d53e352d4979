import path from "node:path";
import { isAtOrBelow } from "../../base/globs.ts";
import { rustWriter } from "../../languages/rust/canary.ts";
import { underFolder } from "../common/arguments.ts";
import { numbers } from "../common/output.ts";
import { type FoundSuite, foldersWith, outermost, type ProjectTree, suiteIn } from "../common/project-tree.ts";
import { noVersions } from "../common/versions.ts";
import { cannot, downloadsBy, type InlineTests, type Runner } from "../runner.ts";
import { cargoKeys, toolchainKeys } from "./manifest.ts";
import { plan } from "./plan.ts";

const TEST_MODULE =
  /#\[cfg\(test\)\]\s*(?:#\[path\s*=\s*"([^"]+)"\]\s*|#\[[^\]]*\]\s*)*(?:pub(?:\(\w+\))?\s+)?mod\s+(\w+)\s*;/g;

/** `#[cfg(test)] mod tests;` makes a whole file, and the folder of that name, a test. */
function testModulesOf(file: string, text: string): string[] {
  const { dir, name } = path.posix.parse(file);
  const folder = ["lib", "main", "mod"].includes(name) ? dir : path.posix.join(dir, name);
  return [...text.matchAll(TEST_MODULE)].flatMap(([, given, module = ""]) =>
    given ? [path.posix.join(dir, given)] : [path.posix.join(folder, `${module}.rs`), path.posix.join(folder, module)],
  );
}

const INCLUDED_PAGE = /^[^/\n]*\b(?:doc\s*=\s*include_str|doctest)!\(\s*"([^"]+\.md)"/gm;

const inlineTests: InlineTests = {
  names: /\.rs$/,
  marks: ["#!?\\[cfg\\((all\\(.*)?test", "#\\[[a-z_:]*test(_case)?[](]", "//[/!] *(```|~~~)"],
  areRun: () => true,
  manifest: "Cargo.toml",
  // Rustdoc runs the examples of a README that a crate includes in its documentation.
  includes: {
    marks: ["include_str!(", "doctest!("],
    of: (file, text) => [...text.matchAll(INCLUDED_PAGE)].map(([, page = ""]) => path.posix.join(file, "..", page)),
  },
  wholeTests: (file, text) => [...(/^#!\[cfg\(test\)\]/m.test(text) ? [file] : []), ...testModulesOf(file, text)],
};

/** How many source files of a crate are read to see that it has tests. */
const SAMPLE = 200;

function cargoSuites(project: ProjectTree): FoundSuite[] {
  const isWorkspace = (folder: string): boolean =>
    /^\s*\[workspace\b/m.test(project.read(path.posix.join(folder, "Cargo.toml")) ?? "");
  const hasTests = (cwd: string): boolean => {
    const files = project.paths.filter((file) => file.endsWith(".rs") && isAtOrBelow(cwd, file));
    const holdsTests = (file: string): boolean =>
      /#\[(cfg\(test|[\w:]*test\b)|\/\/[/!] ```/.test(project.read(file) ?? "");
    return files.some((file) => /(^|\/)tests\//.test(file)) || files.slice(0, SAMPLE).some(holdsTests);
  };
  return outermost(foldersWith(project, "Cargo.toml"), isWorkspace)
    .filter(hasTests)
    .map((cwd) => suiteIn(cwd, "rust", { runner: "cargo", args: isWorkspace(cwd) ? ["--workspace"] : [] }));
}

export const cargo: Runner = {
  plan,
  downloads: downloadsBy("CARGO_HOME", "cargo-*/home"),
  byHand: { start: () => "cargo test", passed: numbers(/^test result: \w+\. (\d+) passed/gm) },
  versions: noVersions,

  detect: cargoSuites,

  testFiles: ({ cwd }) => underFolder(cwd, ["**/tests/**/*.rs"]),
  optionSyntax: null,
  steering: () => [".cargo/config", ".cargo/config.toml"],
  manifests: { "Cargo.toml": cargoKeys, "rust-toolchain.toml": toolchainKeys },
  inlineTests,

  canary: (host) => (host.file.endsWith(".rs") ? rustWriter(host) : null),
  // Stable Rust can neither shuffle, nor repeat a test within one process.
  reorder: null,
  startsAlone: 4,

  ...cannot("standby", "inPackages", "warnings", "settings", "frozenBy", "build", "repeat", "snapshots", "waitsMs"),
};
