import path from "node:path";
import { shellWord } from "../../base/shell.ts";
import { FOREIGN, type FoundSuite, type ProjectTree } from "../common/project-tree.ts";
import { MAY_BE_ADDED } from "../runner.ts";
import type { TestTool } from "./tool.ts";

const IS_TEST_PROJECT = /Microsoft\.NET\.Test\.Sdk|MSTest|"(xunit|NUnit)[\w.]*"|<IsTestProject>true/i;
const SETTING =
  /<(IsTestProject|VSTest\w+|RunSettingsFilePath|TestingPlatform\w+)\b[^>]*>[^<]*|<Compile\s+Remove=[^>]*/g;

/** One suite for each test project, since a solution may leave some out. */
function detect({ paths, read }: ProjectTree): FoundSuite[] {
  const projects = paths.filter((file) => /\.(cs|fs|vb)proj$/.test(file) && !FOREIGN.test(file));
  return projects
    .filter((file) => IS_TEST_PROJECT.test(read(file) ?? ""))
    .map((file) => ({
      name: path.posix.parse(file).name,
      suite: {
        runner: "command",
        setup: `dotnet build ${shellWord(`./${file}`)} --no-incremental --disable-build-servers`,
        // Otherwise it passes when it finds no tests.
        command: `dotnet test ${shellWord(`./${file}`)} --no-build -- RunConfiguration.TreatNoTestsAsError=true`,
      },
    }));
}

function keys(text: string): Record<string, unknown> {
  const code = text.replace(/<!--[\s\S]*?-->/g, "");
  const settings = (code.match(SETTING) ?? []).map((setting) => [setting.replace(/\s+/g, " "), true]);
  // Without it, `dotnet test` passes the project over.
  return {
    ...Object.fromEntries(settings),
    "The test SDK": code.includes("Microsoft.NET.Test.Sdk") ? MAY_BE_ADDED : undefined,
  };
}

export const dotnet: TestTool = {
  command: /\bdotnet test\b/,
  detect,
  runsBesideOthers: false,
  testFiles: ["**/{test,tests,Tests,*.Test,*Tests,*.Specs}/**/*.{cs,fs,vb}", "**/*Tests.{cs,fs,vb}"],
  steering: ["*.runsettings", "xunit.runner.json", "testconfig.json"],
  build: { files: ["**/*.{csproj,fsproj,vbproj,props,targets}"], keys, output: ["**/{bin,obj}/{Debug,Release}{,/**}"] },
};
