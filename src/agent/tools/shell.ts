import path from "node:path";
import * as z from "zod";
import { unique } from "../../base/lists.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { readOnlyMounts } from "../../contract/mounts.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { settledSuite } from "../../judge/trial/policy.ts";
import { packageProgramFolders } from "../../runners/common/programs.ts";
import { pythonForShell } from "../../runners/common/python-room.ts";
import { defineTool, type Tool } from "../tool.ts";
import type { Workbench } from "../workbench.ts";

const TIMEOUT_SECONDS = 120;

export const SHELL_VARIABLES = { NO_COLOR: "1", PYTHONDONTWRITEBYTECODE: "1" };

/** What the suites' commands get, the first suite's above all, less the variables that are passed on or secret. */
function projectVariables({ clean: { room }, context }: Workbench, suites: readonly Suite[]): NodeJS.ProcessEnv {
  const scrub = scrubberOf(context);
  const written = suites.toReversed().flatMap((suite) => Object.entries(settledSuite(suite, context, {}).env));
  const env = { ...room.env, ...Object.fromEntries(written.filter(([, value]) => scrub(value) === value)) };
  const withPython = {
    ...env,
    ...pythonForShell(suites, { ...room, env: { ...env, PYTHONPATH: room.env.PYTHONPATH } }),
  };
  const programs = unique(suites.flatMap((suite) => packageProgramFolders(suite, room)));
  return { ...withPython, PATH: [...programs, withPython.PATH].join(path.delimiter) };
}

/** `suites` come in the order of their bearing on the work. */
export function shellTool(bench: Workbench, suites: readonly Suite[]): Tool {
  const description = `Runs a bash command in the project's root and environment, for up to ${TIMEOUT_SECONDS} s. There is no network. Keep scratch files in $TMPDIR.`;
  return defineTool(description, z.object({ command: z.string() }), async ({ command }) => {
    const { room } = bench.clean;
    // The gate looks at the disk, where the copy is not at the path that the sandbox shows.
    bench.clear({ kind: "shell", command: command.replaceAll(room.root, bench.folder), cwd: bench.folder });
    const { end, exitCode, output } = await room.exec({
      argv: ["bash", "-c", command],
      cwd: ".",
      env: { ...projectVariables(bench, suites), ...SHELL_VARIABLES },
      network: false,
      readOnly: readOnlyMounts(bench.folder, bench.policy.frozen),
      timeoutMs: TIMEOUT_SECONDS * 1000,
      signal: bench.context.signal,
    });
    const ending = end === "timeout" ? `It was stopped after ${TIMEOUT_SECONDS} s.` : `Exit code ${exitCode}.`;
    return `${output}\n${ending}${await bench.settle()}`.trim();
  });
}
