import type { CleanRoom } from "../../judge/clean-room.ts";
import type { JudgeContext } from "../../judge/context.ts";
import type { Replays } from "../../judge/probes/narrowness/call-recorder.ts";
import type { RecordedCall } from "../../judge/probes/narrowness/protocol.ts";
import { type SuiteTest, testsOf } from "../../judge/test-inventory.ts";
import type { Failing } from "../coverage/executed-lines.ts";
import { callsOf, gistOf, recorderFor } from "./calls.ts";
import { correctedTree } from "./corrections.ts";
import type { Survivor } from "./search.ts";
import { undoneInReplays } from "./sieve/switches.ts";

const MAX_REPLAYED = 60;

/** On how many of these calls the old code answers otherwise. A call that a recursion makes was tested by no one. */
export function countMended(calls: RecordedCall[], old: Replays): number {
  const depthOf = ({ callers }: RecordedCall): number => callers.split("\n").length;
  const least = Math.min(...calls.map(depthOf));
  return calls.filter((call) => {
    const attempts = old.get(call.key);
    return (
      depthOf(call) === least && typeof attempts === "object" && gistOf(attempts[0]?.answer) !== gistOf(call.answer)
    );
  }).length;
}

/** What the tests' own calls of the corrected function show of a survivor. Each answer costs a run, once. */
export class Evidence {
  readonly #tests: SuiteTest[];
  #calls: Promise<RecordedCall[]> | undefined;
  #mended: Promise<number> | undefined;

  constructor(
    private readonly context: JudgeContext,
    private readonly room: CleanRoom,
    private readonly failing: Failing,
    private readonly survivor: Survivor,
  ) {
    const files = new Set(failing.targets.map(({ file }) => file));
    this.#tests = testsOf(survivor.runs).filter(({ file, status }) => files.has(file) && status === "passed");
  }

  /** To distinct inputs. */
  async answers(): Promise<string[]> {
    this.#calls ??= this.#survey();
    return (await this.#calls).map(({ answer }) => answer);
  }

  /** How many distinct inputs get another answer than before. None, if that cannot be seen. */
  mended(): Promise<number> {
    this.#mended ??= this.#replay();
    return this.#mended;
  }

  #recorder(tree: string): ReturnType<typeof recorderFor> {
    return recorderFor(
      this.context,
      this.room,
      { ...this.survivor, tree },
      { from: this.failing.tree, tests: this.#tests },
    );
  }

  async #survey(): Promise<RecordedCall[]> {
    const recorder = await this.#recorder(this.survivor.tree);
    return recorder ? callsOf(recorder, this.survivor) : [];
  }

  async #replay(): Promise<number> {
    this.#calls ??= this.#survey();
    const calls = (await this.#calls).slice(0, MAX_REPLAYED);
    // A test ends at its first failure. So the tests get the correction, and each of their calls is replayed without it.
    const mixed = undoneInReplays(this.survivor.correction);
    if (!mixed || calls.length === 0) return 0;
    const recorder = await this.#recorder(
      await correctedTree(this.context.repo, this.failing.tree, this.survivor.correction, mixed),
    );
    const old = await recorder?.replay("after", Object.fromEntries(calls.map(({ key }) => [key, []])));
    return old ? countMended(calls, old) : 0;
  }
}
