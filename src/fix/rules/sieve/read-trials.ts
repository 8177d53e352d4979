import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../../base/lists.ts";
import { LOOPED, type SievePlan, type Switch, type TrialEnding, type TrialEntry } from "./protocol.ts";

/** Between two controls. */
const TRIALS_PER_BLOCK = 12;
/** A test that passes has got further than by any number of lines. */
const GAIN_OF_A_PASS = 10_000;

/** Two controls, to see what a first run leaves behind. Then blocks of trials, with a control after each. */
export function withControls(switches: Switch[]): SievePlan["order"] {
  const closesBlock = (index: number): boolean => (index + 1) % TRIALS_PER_BLOCK === 0 || index + 1 === switches.length;
  return [null, null, ...switches.flatMap((one, index) => (closesBlock(index) ? [one, null] : [one]))];
}

/** What the repeated tests do on the code as it stands. */
export type TrialOutcome = "fail" | "hang" | "pass";

export type RuledOutAs = "failing" | "slow";

interface Sifted {
  /** A test failed under each of these, and would have in a process of its own; or it took far longer than before. */
  ruledOut: Map<Switch, RuledOutAs>;
  /** The run broke off before these were settled. */
  cutOff: Set<Switch>;
  /** How much further the failing tests got. */
  gains: Map<Switch, number>;
}

function behavesAlike(one: TrialEnding, other: TrialEnding): boolean {
  return one.failure === other.failure && (one.failure === LOOPED || isDeepStrictEqual(one.hits, other.hits));
}

function isExpected({ failure }: TrialEnding, standing: TrialOutcome): boolean {
  return failure === null || standing === "hang" || (standing === "fail" && failure !== LOOPED);
}

function readSeries(order: SievePlan["order"], entries: TrialEntry[], standing: TrialOutcome, found: Sifted): void {
  const endings = new Map(entries.flatMap(({ position, ending }) => (ending ? [[position, ending]] : [])));
  const [first, control] = [endings.get(0), endings.get(1)];
  if (!first || !control || first.failure !== control.failure || !isExpected(control, standing)) return;
  // A correction in what a hook runs, or in what fills a cache, would have changed more than the trial shows.
  const strays = new Set([...endings.values()].flatMap((ending) => ending.strays));
  const isSwitchable = (site: number): boolean =>
    !strays.has(site) && (control.failure === LOOPED || first.hits[site] === control.hits[site]);
  // A test that fails in a statement's first arm is not mended in its second.
  const regions = new Map(order.flatMap((one) => one?.sites.map((site) => [`${site}`, one.region]) ?? []));
  const hasReached = ({ hits }: TrialEnding, { sites, region }: Switch): boolean =>
    sites.some((site) => hits[site]) || Object.keys(hits).some((site) => regions.get(site) === region);
  const last = entries.at(-1)?.position ?? 0;
  let block: [number, Switch][] = [];
  for (const [position, chosen] of order.entries()) {
    if (chosen) block.push([position, chosen]);
    if (chosen || position < 2) continue;
    const ending = endings.get(position);
    if (!ending || !behavesAlike(control, ending)) {
      // The trial in which the process died is not tried here again, nor is a block that left the program changed.
      const isToBlame = (at: number): boolean => (ending ? at < position : at === last);
      const rest = order.flatMap((one, at) => (one && at >= (block[0]?.[0] ?? 0) && !isToBlame(at) ? [one] : []));
      for (const one of rest) found.cutOff.add(one);
      return;
    }
    for (const [at, one] of block) {
      const trial = endings.get(at);
      if (!trial) continue;
      const gain = trial.failure === null ? GAIN_OF_A_PASS : trial.progress - control.progress;
      if (control.failure !== null && gain > 0) found.gains.set(one, (found.gains.get(one) ?? 0) + gain);
      if (trial.failure === null || !hasReached(trial, one) || !one.sites.every(isSwitchable)) continue;
      found.ruledOut.set(one, trial.failure === LOOPED && standing !== "pass" ? "slow" : "failing");
    }
    block = [];
  }
}

/** Trials share a process, so a failure counts only where the controls show that nothing but the correction differed. */
export function readTrials(order: SievePlan["order"], entries: TrialEntry[], standing: TrialOutcome): Sifted {
  const found: Sifted = { ruledOut: new Map(), cutOff: new Set(), gains: new Map() };
  for (const inSeries of groupBy(entries, ({ series }) => series).values())
    readSeries(order, inSeries, standing, found);
  for (const one of found.ruledOut.keys()) found.cutOff.delete(one);
  return found;
}
