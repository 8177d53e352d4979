import fs from "node:fs";
import path from "node:path";
import { version } from "../../../package.json";
import { readText } from "../../base/files.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { sitePackages } from "../../contract/dependencies.ts";
import { ancestors, findOnPath } from "../../suites/programs.ts";
import { findVirtualEnvironment } from "../../suites/python.ts";
import type { SuiteRun } from "../../suites/results.ts";

type Versions = Record<string, string | undefined>;

function packageVersion(folder: string, name: string): string | undefined {
  const manifests = ancestors(folder).map((parent) =>
    readText(path.join(parent, "node_modules", name, "package.json")),
  );
  return /"version"\s*:\s*"([^"]+)"/.exec(manifests.find(Boolean) ?? "")?.[1];
}

function pythonVersions(root: string, suite: Suite, output: string): Versions {
  const header = /^platform \S+ -- Python (\S+), pytest-([^\s,]+)/m.exec(output);
  if (header) return { python: header[1], pytest: header[2] };
  const venv = findVirtualEnvironment(root, suite.cwd, process.env);
  if (!venv) return {};
  const installed = sitePackages(venv).flatMap((folder) => fs.readdirSync(folder));
  return {
    python: /^version(?:_info)? = (\d+\.\d+\.\d+)/m.exec(readText(path.join(venv, "pyvenv.cfg")) ?? "")?.[1],
    pytest: /^pytest-(\d.*)\.dist-info$/m.exec(installed.join("\n"))?.[1],
  };
}

/** Toolchains that state their version in a file beside their `bin` folder, by runner. */
const TOOLCHAINS: Record<string, { program: string; file: string; form: RegExp }> = {
  go: { program: "go", file: "VERSION", form: /^go(\S+)/ },
  maven: { program: "java", file: "release", form: /^JAVA_VERSION="(.+)"/m },
};

function toolchainVersion({ runner, env }: Suite): Versions {
  const toolchain = TOOLCHAINS[runner];
  const program = toolchain && findOnPath(toolchain.program, { ...process.env, ...env });
  if (!toolchain || !program) return {};
  const text = readText(path.join(fs.realpathSync(program), "../..", toolchain.file));
  return { [toolchain.program]: toolchain.form.exec(text ?? "")?.[1] };
}

function runnerVersions(root: string, suite: Suite, output: string): Versions {
  if (suite.runner === "pytest") return pythonVersions(root, suite, output);
  if (!["vitest", "jest", "playwright"].includes(suite.runner)) return toolchainVersion(suite);
  const name = suite.runner === "playwright" ? "@playwright/test" : suite.runner;
  return { [suite.runner]: packageVersion(path.join(root, suite.cwd), name) };
}

/** Read from files and from the runners' output. Asking each tool would cost every run a process or several. */
export function toolVersions(
  root: string,
  suites: readonly Suite[],
  runs: readonly SuiteRun[],
): Record<string, string> {
  const ofRunners = runs.flatMap((run) => {
    const suite = suites.find(({ name }) => name === run.suite);
    return Object.entries(suite ? runnerVersions(root, suite, run.output) : {});
  });
  return {
    fairgreen: version,
    node: process.versions.node,
    platform: `${process.platform} ${process.arch}`,
    ...Object.fromEntries(ofRunners.filter(([, found]) => found)),
  };
}
