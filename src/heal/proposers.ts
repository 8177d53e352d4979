import { locatorProposer } from "./locators/proposer.ts";
import type { Proposer } from "./proposer.ts";
import { raceProposer } from "./races/proposer.ts";
import { snapshotProposer } from "./snapshots/proposer.ts";

/** They need no key, and are asked in this order. The model comes after them. */
export const KEYLESS_PROPOSERS: readonly Proposer[] = [locatorProposer, snapshotProposer, raceProposer];
