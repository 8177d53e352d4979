import path from "node:path";
import { version } from "../../../package.json";
import { lstat, writeJson } from "../../base/files.ts";
import { amendmentsFile, openThaws } from "../../contract/amendments.ts";
import type { Contract } from "../../contract/contract.ts";
import { readReview, requestedPatterns, reviewFile } from "../../contract/requests.ts";
import { sealsFolder } from "../../contract/seal.ts";
import { gatePolicyFor } from "../../gate/contract-policy.ts";
import type { GatePolicy } from "../../gate/policy.ts";
import { hookFolder } from "../../repo/hook-folder.ts";
import type { Repo } from "../../repo/repo.ts";
import { movesFile } from "../../runs/tell-hooks.ts";
import {
  type Prepared,
  preparedFile,
  type Stamps,
  stampOf,
  steeringFilesIn,
  type Watched,
  watchedFile,
} from "../quick/prepared.ts";
import { doubtsIn } from "./doubts.ts";
import type { WorktreeMoment } from "./moment.ts";
import { guardedOutsideGit } from "./put-back.ts";

/** Matches no stamp. */
const LOOK_AGAIN = "?";

function watchedFiles({ repo, at }: WorktreeMoment, contract: Contract, policy: GatePolicy): Watched {
  // What changed while the tree was being read may not have been seen.
  const wasSeen = (file: string): boolean => (lstat(path.join(repo.root, file))?.ctimeMs ?? 0) < at;
  const stamps = (files: string[]): Stamps =>
    files.map((file) => [file, wasSeen(file) ? stampOf(path.join(repo.root, file)) : LOOK_AGAIN]);
  const folders = [...contract.governing];
  return {
    files: stamps([
      ...contract.frozen.keys(),
      ...contract.manifests,
      ...contract.regions,
      ...guardedOutsideGit(contract),
    ]),
    folders: stamps(folders),
    steering: folders.flatMap((folder) => steeringFilesIn(folder, policy)).filter(wasSeen),
  };
}

/** A policy holds for as long as none of these changes. */
export function termsFiles(repo: Repo): string[] {
  return [sealsFolder(repo), amendmentsFile(repo), reviewFile(repo), movesFile(repo)];
}

/** Writes what the quick path reads. */
export function prepare(moment: WorktreeMoment, contract: Contract): void {
  const { repo, state, watch } = moment;
  const { hooks } = contract.config;
  const terms: Stamps = termsFiles(repo).map((file) => [file, stampOf(file)]);
  const thawEnds = openThaws(repo).map(({ until }) => until);
  const requested = contract.seal?.byHooks && requestedPatterns(readReview(repo));
  const policy = gatePolicyFor(repo, contract, state.ignored, requested);
  const prepared: Prepared = {
    version,
    policy,
    terms,
    pins: contract.pins,
    pinEveryCalls: hooks.pinEveryCalls,
    validUntil: thawEnds.length > 0 ? Math.min(...thawEnds) : null,
    testsAfterEdit: contract.suites.length > 0 && hooks.editSeconds > 0 && !watch.pace.editsOverran,
    awaitedCalls: [...moment.awaited],
    hasDoubts: doubtsIn(watch).length > 0,
    hasNews: watch.news.length > 0,
  };
  writeJson(watchedFile(hookFolder(repo)), watchedFiles(moment, contract, policy));
  writeJson(preparedFile(hookFolder(repo)), prepared);
}
