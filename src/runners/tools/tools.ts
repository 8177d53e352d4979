import type { Suite } from "../../config/suite-schema.ts";
import { underFolder } from "../common/arguments.ts";
import type { FoundSuite, ProjectTree } from "../common/project-tree.ts";
import type { Build } from "../runner.ts";
import { ctest } from "./ctest.ts";
import { deno } from "./deno.ts";
import { dotnet } from "./dotnet.ts";
import { make } from "./make.ts";
import { phpunit } from "./phpunit.ts";
import type { TestTool } from "./tool.ts";

/** Make comes last, since it may only start one of the others. */
const TOOLS = [phpunit, deno, dotnet, ctest, make];

/** The suites of the first tool that the project uses, and that no suite which was found starts. */
export function fallbackSuites(project: ProjectTree, found: readonly FoundSuite[]): FoundSuite[] {
  const isWanted = ({ command, runsBesideOthers }: TestTool): boolean =>
    found.length === 0 || (runsBesideOthers && !found.some(({ suite }) => command.test(suite.command ?? "")));
  const detected = TOOLS.filter(isWanted).map((tool) => tool.detect(project));
  return detected.find((suites) => suites.length > 0) ?? [];
}

const toolsOf = ({ command = "", args }: Suite): TestTool[] =>
  TOOLS.filter((tool) => tool.command.test([command, ...args].join(" ")));

export const toolTestFiles = (suite: Suite): string[] =>
  toolsOf(suite).flatMap(({ testFiles }) => underFolder(suite.cwd, testFiles));

export const toolSteering = (suite: Suite): string[] => toolsOf(suite).flatMap(({ steering }) => steering);

export const toolBuild = (suite: Suite): Build | null => toolsOf(suite).find(({ build }) => build)?.build ?? null;
