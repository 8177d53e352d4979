import type { SuiteInput } from "../config/suite-schema.ts";
import { compiledSuites } from "./detect/compiled.ts";
import { javascriptSuites } from "./detect/javascript.ts";
import { playwrightSuites } from "./detect/playwright.ts";
import { pythonSuites } from "./detect/python.ts";
import { type ProjectTree, tidy } from "./detect/tree.ts";

/** The suites that a project has when `fairgreen.yaml` names none. */
export function detectSuites(project: ProjectTree): Record<string, SuiteInput> {
  const present = new Set(project.paths);
  const tree = { ...project, read: (file: string) => (present.has(file) ? project.read(file) : null) };
  const suites = new Map<string, SuiteInput>();
  for (const { name, suite } of [javascriptSuites, playwrightSuites, pythonSuites, compiledSuites].flatMap((find) =>
    find(tree),
  )) {
    const { cwd = ".", runner } = suite;
    const candidates = [name, cwd === "." ? name : cwd, `${name}-${runner}`].map((text) =>
      text.replace(/[^\w-]+/g, "-"),
    );
    let free = candidates.find((candidate) => !suites.has(candidate));
    for (let count = 2; free === undefined || suites.has(free); count++) free = `${candidates[0]}-${count}`;
    suites.set(free, tidy(suite));
  }
  return Object.fromEntries(suites);
}
