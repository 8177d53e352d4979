import type { FoundSuite, ProjectTree } from "../common/project-tree.ts";
import type { Build } from "../runner.ts";

/** A test tool that needs no runner of its own: a `junit` or `command` suite starts it. Globs are from the suite's folder. */
export interface TestTool {
  /** Matches a command that starts it. */
  command: RegExp;
  detect(project: ProjectTree): FoundSuite[];
  /** False where it may only build or start the tests of a suite in another language. */
  runsBesideOthers: boolean;
  testFiles: string[];
  steering: string[];
  build: Build | null;
}

/** Where a detected suite has its tool write the report, in the room's copy. */
export const REPORT = ".fairgreen-report.xml";
