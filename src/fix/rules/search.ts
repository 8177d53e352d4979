import { chunksOf } from "../../base/lists.ts";
import type { CleanRoom } from "../../judge/clean-room.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { testKey, testsOf } from "../../judge/test-inventory.ts";
import type { SuiteRun } from "../../runners/results.ts";
import type { ExecutedLine, TracedFailures } from "../coverage/executed-lines.ts";
import { isOneOfMany } from "./chance.ts";
import { type Correction, correctedTree, correctionsFor, distinct, keyOf } from "./corrections.ts";
import { movesLimitOf } from "./limits.ts";
import { versionsOf } from "./sieve/switches.ts";
import { pairsWith, rareTiers } from "./space/tiers.ts";
import { ADDING_RULES, MAX_UNAWARE_TESTS } from "./table.ts";
import { type TrialMemory, Trials } from "./trials.ts";

/** With this many survivors the tests plainly cannot choose, and the search stops. */
const MAX_SURVIVORS = 8;
/** A search of up to this many corrections is always finished. */
const MIN_TRIED = 25;
const MAX_SLOW_RETRIES = 4;
/** How many corrections one process sifts. */
const BATCH = { least: 100, most: 400 };
/** The most of each with which the rare rules are tried. */
const RARE = { lines: 40, corrections: 7000, batch: 2500, unsifted: 24 };
/** So many of the corrections that got the tests furthest are tried with a second one. */
const MAX_FIRST_STEPS = 12;

/** A correction under which the targets pass, and nothing that passed fails. */
export interface Survivor {
  correction: Correction;
  tree: string;
  runs: SuiteRun[];
}

export interface SearchTerms {
  memory: TrialMemory;
  /** After this time, the search goes on only to find out whether a survivor is alone. */
  giveUpAt: number;
  /** A last say on each survivor. */
  accepts(tree: string): Promise<boolean>;
}

function failuresOf({ runs }: Survivor): string[] {
  return testsOf(runs)
    .filter(({ status }) => status === "failed")
    .map(testKey);
}

/** True if one mends all that the other does, and more. */
function outdoes(one: Survivor, other: Survivor): boolean {
  const ours = failuresOf(one);
  const theirs = new Set(failuresOf(other));
  return ours.length < theirs.size && ours.every((key) => theirs.has(key));
}

const isPrimeSuspect = ({ at }: Correction): boolean => at.passingTests === 0 || at.nearFailure;

/** Every room must be idle before it is closed, so one's error waits for the others. */
async function inEach(rooms: CleanRoom[], work: (room: CleanRoom) => Promise<void>): Promise<void> {
  const endings = await Promise.allSettled(rooms.map(work));
  for (const ending of endings) if (ending.status === "rejected") throw ending.reason;
}

/** Tries the table on the executed lines, most suspicious first. What it found can be read even if it was aborted. */
export class Search {
  readonly corrections: Correction[];
  readonly tried = new Set<Correction>();
  /** Those of them that the sieve gave up on as loops. */
  private readonly slow = new Set<Correction>();
  /** For those that mend only a part, how much further they got the failing tests. */
  private readonly gains = new Map<Correction, number>();
  private readonly passed: Survivor[] = [];

  constructor(
    private readonly context: JudgeContext,
    private readonly traced: TracedFailures,
  ) {
    const all = correctionsFor(traced.lines);
    this.corrections = [...all.filter(isPrimeSuspect), ...all.filter((correction) => !isPrimeSuspect(correction))];
  }

  /** A correction is out once another is seen to mend more of the failures. */
  private get best(): Survivor[] {
    return this.passed.filter((survivor) => !this.passed.some((other) => outdoes(other, survivor)));
  }

  /** Most suspicious first. */
  get survivors(): Survivor[] {
    const place = ({ correction }: Survivor): number => this.corrections.indexOf(correction);
    return this.best
      .filter(({ correction }, _, best) => !best.some((other) => movesLimitOf(other.correction, correction)))
      .sort((one, other) => place(one) - place(other));
  }

  /** Whether the tests also pass with a limit moved in place of its comparison's edge. */
  get couldMoveLimit(): boolean {
    return this.best.length > this.survivors.length;
  }

  /** With so many survivors the search has stopped. */
  get isCrowded(): boolean {
    return this.survivors.length >= MAX_SURVIVORS;
  }

  /** How many mend the targets, and yet fewer failures than a survivor does. */
  get outdone(): number {
    return this.passed.length - this.best.length;
  }

  /**
   * Whether a correction must be tried before the search is over. All must, with one exception: survivors
   * in code that only failing tests run have no rival in distant code for which passing tests vouch.
   */
  private isDue(correction: Correction, survivors = this.survivors): boolean {
    const mayBeAnywhere = survivors.length === 0 || survivors.some((one) => one.correction.at.passingTests > 0);
    return mayBeAnywhere || this.isNear(correction);
  }

  private isNear(correction: Correction): boolean {
    return isPrimeSuspect(correction) || this.corrections.slice(0, MIN_TRIED).includes(correction);
  }

  get untried(): Correction[] {
    const { survivors } = this;
    return this.corrections.filter((correction) => !this.tried.has(correction) && this.isDue(correction, survivors));
  }

  async run(terms: SearchTerms): Promise<void> {
    if (this.corrections.length === 0 && this.rareLines().length === 0) return;
    const trials = new Trials(this.context, this.traced, terms.memory);
    try {
      await trials.open();
      while (this.goesOn(terms) && this.untried.length > 0) await this.tryWave(trials, terms);
      await this.retrySlow(trials, terms);
      const lines = this.rareLines();
      for (const tier of [...rareTiers(lines), () => pairsWith(this.firstSteps(), lines)]) {
        const isOpen = this.passed.length === 0 && this.untried.length === 0 && this.goesOn(terms);
        if (!isOpen || !(await this.tryRare(trials, tier(), terms))) break;
      }
    } finally {
      trials.close();
    }
  }

  private goesOn({ giveUpAt }: SearchTerms): boolean {
    this.context.signal.throwIfAborted();
    return !this.isCrowded && (this.passed.length > 0 || performance.now() < giveUpAt);
  }

  /** Sifts a batch in each room, and tries what is left one by one. The prime suspects have waves to themselves. */
  private async tryWave(trials: Trials, terms: SearchTerms): Promise<void> {
    const { rooms } = trials;
    const { untried } = this;
    const near = untried.length > BATCH.most ? untried.filter((correction) => this.isNear(correction)) : [];
    const wave = (near.length > 0 ? near : untried).slice(0, BATCH.most * rooms.length);
    const batches = [...chunksOf(wave, Math.max(BATCH.least, Math.ceil(wave.length / rooms.length)))];
    this.report();
    await inEach(rooms, (room) =>
      trials.sift(room, batches.shift() ?? [], (correction, as, gain) => {
        this.tried.add(correction);
        this.gains.set(correction, gain);
        if (as === "slow") this.slow.add(correction);
      }),
    );
    await this.tryEach(
      trials,
      wave.filter((correction) => !this.tried.has(correction)),
      terms,
    );
  }

  /**
   * A test that fails early says nothing of how long it takes to pass. So where nothing else passes, the first few that
   * seemed to loop get more time; and if one of those passes, all do.
   */
  private async retrySlow(trials: Trials, terms: SearchTerms): Promise<void> {
    const slow = this.corrections.filter((correction) => this.slow.has(correction));
    if (this.passed.length === 0) await this.tryEach(trials, slow.splice(0, MAX_SLOW_RETRIES), terms);
    if (!this.passed.some(({ correction }) => this.slow.has(correction))) return;
    for (const correction of slow) this.tried.delete(correction);
    await this.tryEach(trials, slow, terms);
  }

  /** None where the fault may be in many places: it would take long, and of so many one would pass by chance. */
  private rareLines(): ExecutedLine[] {
    const lines = this.traced.lines.filter((at) => at.statement.inFunction && at.passingTests <= MAX_UNAWARE_TESTS);
    return lines.length > RARE.lines ? [] : lines;
  }

  /** Furthest first, and then likeliest. */
  private firstSteps(): Correction[] {
    const gainOf = (correction: Correction): number => this.gains.get(correction) ?? 0;
    return this.corrections
      .filter((one) => gainOf(one) > 0 && !one.parts && !(one.rule in ADDING_RULES))
      .sort((one, other) => gainOf(other) - gainOf(one))
      .slice(0, MAX_FIRST_STEPS);
  }

  /**
   * A tier is too large for a run each, so it counts only if the sieve rules out nearly all. It is tried whole or not
   * at all, since what is left out may be a survivor's rival.
   */
  private async tryRare(trials: Trials, tier: Correction[], terms: SearchTerms): Promise<boolean> {
    const known = new Set(this.corrections.map(keyOf));
    const rare = distinct(tier)
      .filter((one) => !known.has(keyOf(one)))
      .map((one): Correction => ({ ...one, isRare: true }))
      .filter((one) => versionsOf(one) || !isOneOfMany(one));
    if (rare.length > RARE.corrections) return false;
    const left = new Set(rare);
    const batches = [...chunksOf(rare, Math.ceil(rare.length / Math.ceil(rare.length / RARE.batch)))];
    let unsifted = 0;
    await inEach(trials.rooms, async (room) => {
      for (
        let batch = batches.shift();
        batch && unsifted <= RARE.unsifted && this.goesOn(terms);
        batch = batches.shift()
      ) {
        await trials.sift(room, batch, (correction, _, gain) => {
          left.delete(correction);
          this.gains.set(correction, gain);
        });
        unsifted += batch.filter((one) => left.has(one)).length;
      }
    });
    if (left.size > RARE.unsifted) return false;
    this.corrections.push(...rare);
    for (const correction of rare) if (!left.has(correction)) this.tried.add(correction);
    await this.tryEach(trials, [...left], terms);
    return true;
  }

  private async tryEach(trials: Trials, corrections: Correction[], terms: SearchTerms): Promise<void> {
    const left = [...corrections];
    await inEach(trials.rooms, async (room) => {
      for (let next = left.shift(); next && this.goesOn(terms); next = left.shift()) {
        this.report();
        if (this.isDue(next)) await this.note(next, await trials.attempt(room, next), terms);
      }
    });
  }

  private report(): void {
    this.context.progress(`tried ${this.tried.size} of ${this.corrections.length} corrections`);
  }

  private async note(correction: Correction, runs: SuiteRun[] | null, { accepts }: SearchTerms): Promise<void> {
    if (runs) {
      const tree = await correctedTree(this.context.repo, this.traced.failing.tree, correction);
      if (await accepts(tree)) this.passed.push({ correction, tree, runs });
    }
    this.tried.add(correction);
  }
}
