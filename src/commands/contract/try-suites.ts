import { suiteSchema } from "../../config/suite-schema.ts";
import { inCleanRoom } from "../../judge/clean-room.ts";
import type { SuiteRun } from "../../runners/results.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { openJudging } from "../../runs/judging/open.ts";
import { healthOf, type SuiteHealth } from "../doctor.ts";
import { type OwnCommand, runOwnCommands } from "../own-commands.ts";
import { notRunOf } from "./init.ts";

/** A first look should not take as long as a slow suite does. */
export const MAX_TRY_SECONDS = 120;

export interface TriedSuites {
  suites: SuiteHealth[];
  ownCommands: OwnCommand[];
  /** The time ran out first. */
  isCutShort: boolean;
  /** What no suite runs. The runs know better than the files' names do. */
  notRun: string[];
}

/** Runs the suites, and then the project's own command in the same room, so that the user's tree stays as it is. */
export async function trySuites(from: Invocation): Promise<TriedSuites> {
  const timeUp = AbortSignal.timeout(MAX_TRY_SECONDS * 1000);
  const { state, context } = await openJudging(
    { ...from, signal: AbortSignal.any([from.signal, timeUp]) },
    "working",
    "as-found",
  );
  const { suites } = context.contract;
  const runs: SuiteRun[] = [];
  const ownCommands = await inCleanRoom(context, state.tree, async (room) => {
    for (const suite of suites) {
      context.progress(`trying ${suite.name}`);
      runs.push(await room.run(suite));
    }
    return runOwnCommands(context, runs, async ({ command, cwd, suiteEnv, timeoutMs }) => {
      const own = suiteSchema.parse({ runner: "command", command, cwd, env: suiteEnv });
      const { exitCode, output, doubt } = await room.run({ ...own, name: "own" }, { timeoutMs });
      return { exitCode, output, end: doubt?.cause === "timeout" ? "timeout" : "exited" };
    });
  }).catch((error: unknown) => {
    if (error !== timeUp.reason) throw error;
    return null;
  });
  const notRun = await notRunOf(context, runs);
  return { suites: healthOf(suites, runs), ownCommands: ownCommands ?? [], isCutShort: !ownCommands, notRun };
}
