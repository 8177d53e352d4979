import type { SuiteInput } from "../config/suite-schema.ts";

export interface ProjectTree {
  /** The real tree, for looking at virtual environments and installed runners. */
  root: string;
  /** The files of a git tree. */
  paths: string[];
  read(path: string): string | null;
}

/** The suites that a project has when `fairgreen.yaml` names none. */
export function detectSuites(project: ProjectTree): Record<string, SuiteInput> {
  const candidates = project.paths.filter((file) => /test.*\.[cm]?[jt]s$/.test(file)).slice(0, 20);
  return candidates.some((file) => project.read(file)?.includes("node:test")) ? { unit: { runner: "node" } } : {};
}
