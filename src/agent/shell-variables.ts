import fs from "node:fs";
import path from "node:path";
import { unique } from "../base/lists.ts";
import { scrubberOf } from "../judge/scrubber.ts";
import { settledSuite } from "../judge/trial/policy.ts";
import { scriptFolders } from "../runners/common/programs.ts";
import { pythonForShell } from "../runners/common/python-room.ts";
import type { Workbench } from "./workbench.ts";

/**
 * What the suites' commands get, above all those of the targets, less the variables that are passed on or secret.
 * No suite sets those that are `reserved`.
 */
export function shellVariables(
  { clean: { room }, context }: Workbench,
  targets: readonly { suite: string }[],
  reserved: (name: string) => boolean = () => false,
): NodeJS.ProcessEnv {
  const all = context.contract.suites;
  const suites = unique([...all.filter(({ name }) => targets.some(({ suite }) => suite === name)), ...all]);
  const scrub = scrubberOf(context);
  const written = suites.toReversed().flatMap((suite) => Object.entries(settledSuite(suite, context, {}).env));
  const env = {
    ...room.env,
    ...Object.fromEntries(written.filter(([name, value]) => !reserved(name) && scrub(value) === value)),
  };
  const withPython = {
    ...env,
    ...pythonForShell(suites, { ...room, env: { ...env, PYTHONPATH: room.env.PYTHONPATH } }),
  };
  const programs = scriptFolders(suites, room, fs.mkdtempSync(path.join(room.scratch, "shell-")));
  return {
    ...withPython,
    PATH: [...programs, withPython.PATH].join(path.delimiter),
    NO_COLOR: "1",
    PYTHONDONTWRITEBYTECODE: "1",
  };
}
