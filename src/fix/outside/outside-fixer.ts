import { engage } from "../../agent/outside/engagement.ts";
import { evidenceFinder } from "../cause/evidence.ts";
import type { Attempt, Fixer, FixerSetup, FixTask } from "../fixer.ts";
import { outsideReader } from "../reader/outside-reader.ts";
import { labelling } from "../voting/labelling.ts";
import { votingOnPatches } from "../voting/patch-vote.ts";
import { OutsideAttempt } from "./outside-attempt.ts";

/** Refuses at once, before any test is run, if the program is missing. */
export async function outsideFixer(command: string, setup: FixerSetup): Promise<Fixer> {
  const engagement = await engage(command, setup);
  const { name } = engagement.agent;
  const { fix } = setup.context.contract.config.agent;
  const evidenceFor = evidenceFinder();
  // A command of the person's own may do nothing but fix.
  const isKnownClient = engagement.agent.driver.home !== undefined;
  const second = (fix.secondReader ?? isKnownClient) ? { reader: outsideReader(engagement), store: setup.store } : null;

  async function attempt(task: FixTask): Promise<Attempt> {
    if (fix.temperature !== undefined || fix.seed !== undefined)
      task.emit({ type: "note", text: `${name} takes no temperature or seed, so none was sent.` });
    const evidence = await evidenceFor(task);
    return new OutsideAttempt(engagement, task, evidence, second).carryOut();
  }
  const single: Fixer = {
    name,
    workers: fix.maxParallelWorkers,
    attempt: (task) => engagement.allowances.during(() => attempt(task)),
  };
  const fixer = labelling(single, setup.store, name);
  return fix.samples > 1 ? votingOnPatches(fixer, fix.samples) : fixer;
}
