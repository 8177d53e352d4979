import path from "node:path";
import { isAtOrBelow } from "../../base/globs.ts";
import { unique } from "../../base/lists.ts";
import type { SuiteInput } from "../../config/suite-schema.ts";
import { splitArguments, withoutOptions } from "../arguments.ts";
import { PLAYWRIGHT_SYNTAX, PLAYWRIGHT_UNWANTED } from "../runners/playwright.ts";
import { withBuilds } from "./builds.ts";
import { buildsAmong } from "./runner-step.ts";
import { stepsOf } from "./script.ts";
import { FOREIGN, type FoundSuite, type ProjectTree } from "./tree.ts";
import { type Package, packagesOf } from "./workspace.ts";

const CONFIG = /(^|\/)playwright\.config\.[cm]?[jt]s$/;

/** Scripts that run all of the browser tests, the likeliest first. Others, such as `test:smoke`, run a part. */
const SCRIPTS = ["test", "test:e2e", "e2e", "e2e:test", "test:playwright", "playwright", "test:integration"];

function fromScripts({ folder, manifest }: Package): SuiteInput | undefined {
  return SCRIPTS.flatMap((name): SuiteInput[] => {
    const steps = stepsOf(manifest.scripts, name);
    const at = steps.findIndex(({ words }) => words[0]?.value === "playwright" && words[1]?.value === "test");
    const step = steps[at];
    if (step?.cwd !== ".") return [];
    const words = step.words.slice(2).map(({ value }) => value);
    const { options, paths } = splitArguments(words, PLAYWRIGHT_SYNTAX);
    const args = [...paths, ...withoutOptions(options, PLAYWRIGHT_UNWANTED)];
    const setup = buildsAmong(steps.slice(0, at)).join(" && ");
    return [{ runner: "playwright", cwd: folder, args, env: step.env, setup }];
  })[0];
}

/** A suite for each package whose scripts start Playwright, and for each config that no such script reaches. */
export function playwrightSuites(project: ProjectTree): FoundSuite[] {
  const all = packagesOf(project);
  const scripted = all.flatMap((member) => fromScripts(member) ?? []);
  const isReached = (folder: string): boolean =>
    scripted.some(({ cwd = ".", args = [] }) =>
      [".", ...args.map((word) => String(word).replace(/^--config=/, ""))]
        .map((word) => path.posix.join(cwd, word.replace(CONFIG, "") || "."))
        .includes(folder),
    );
  const folders = project.paths.filter((file) => CONFIG.test(file) && !FOREIGN.test(file)).map(path.posix.dirname);
  const unscripted = unique(folders)
    .filter((folder) => !isReached(folder))
    .map((cwd): SuiteInput => ({ runner: "playwright", cwd }));
  return [...scripted, ...unscripted].map((suite) => {
    const owner = all.findLast(({ folder }) => isAtOrBelow(folder, suite.cwd ?? "."));
    return { name: "e2e", suite: withBuilds(suite, owner ? [owner] : [], all, project) };
  });
}
