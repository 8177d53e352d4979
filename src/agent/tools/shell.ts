import * as z from "zod";
import { readOnlyMounts } from "../../contract/mounts.ts";
import { shellVariables } from "../shell-variables.ts";
import { defineTool, type Tool } from "../tool.ts";
import type { Workbench } from "../workbench.ts";

const TIMEOUT_SECONDS = 120;

export function shellTool(bench: Workbench, targets: readonly { suite: string }[]): Tool {
  const description = `Runs a bash command in the project's root and environment, for up to ${TIMEOUT_SECONDS} s. There is no network. Keep scratch files in $TMPDIR.`;
  return defineTool(description, z.object({ command: z.string() }), async ({ command }) => {
    const { room } = bench.clean;
    // The gate looks at the disk, where the copy is not at the path that the sandbox shows.
    bench.clear({ kind: "shell", command: command.replaceAll(room.root, bench.folder), cwd: bench.folder });
    const { end, exitCode, output } = await room.exec({
      argv: ["bash", "-c", command],
      cwd: ".",
      env: shellVariables(bench, targets),
      network: false,
      readOnly: readOnlyMounts(bench.folder, bench.policy.frozen),
      timeoutMs: TIMEOUT_SECONDS * 1000,
      signal: bench.context.signal,
    });
    const ending = end === "timeout" ? `It was stopped after ${TIMEOUT_SECONDS} s.` : `Exit code ${exitCode}.`;
    return `${output}\n${ending}${await bench.settle()}`.trim();
  });
}
