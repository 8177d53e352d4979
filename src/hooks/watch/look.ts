import path from "node:path";
import type { PathTest } from "../../base/globs.ts";
import { groupBy, listSome } from "../../base/lists.ts";
import { shellWord } from "../../base/shell.ts";
import { type Comparison, compareWithContract } from "../../contract/compare.ts";
import { type Contract, contractOfSeal } from "../../contract/contract.ts";
import { type Finding, FROZEN_RULE } from "../../contract/findings.ts";
import { readReview, requestedPatterns, requestMatcher } from "../../contract/requests.ts";
import type { Seal } from "../../contract/seal.ts";
import { keepCopies } from "../../repo/kept-copies.ts";
import { applyChanges, type Change, diffTrees } from "../../repo/trees.ts";
import { type Blame, blame, changedAt } from "./activity.ts";
import { awaits, rereadState, type WorktreeMoment } from "./moment.ts";
import { prepare } from "./prepare.ts";
import { fromHistory } from "./provenance.ts";
import { guardIgnored, putBack, warnOfSettings, wayForward } from "./put-back.ts";
import type { TermsState } from "./seal-moves.ts";
import { readTerms } from "./terms.ts";
import { addDispute, type Dispute, disputeOver } from "./watch.ts";

interface Breach {
  change: Change;
  finding: Finding;
}

/** Those in requested files are left out: they wait for the review. */
export function breachesIn({ refused, findings }: Comparison, isRequested: PathTest): Breach[] {
  const byPath = new Map(findings.filter(({ level }) => level === "breach").map((finding) => [finding.path, finding]));
  return refused.flatMap((change) => {
    const finding = byPath.get(change.path);
    return finding && !isRequested(change.path) ? [{ change, finding }] : [];
  });
}

export const requestedIn = ({ repo }: WorktreeMoment): PathTest => requestMatcher(requestedPatterns(readReview(repo)));

export function blameFile({ repo, spans, background }: WorktreeMoment, file: string): Blame {
  const absolute = path.join(repo.root, file);
  const onCalls = blame(spans, changedAt(absolute), absolute);
  return onCalls.on === "unclear" ? blame(background, changedAt(absolute), absolute) : onCalls;
}

/** What the agent is told of a change that may or may not be its own. */
export function undoIfYours(moment: WorktreeMoment, files: string[]): string {
  const undo = `fairgreen undo ${files.slice(0, 20).map(shellWord).join(" ")}`;
  return (
    `${listSome(files, 10)} changed while you worked: ${FROZEN_RULE}. If something that you ran did it, run \`${undo}\`, and commit that if you committed the change. ` +
    `${wayForward(moment, files[0])} If it is not your doing, leave it: the person will be asked.`
  );
}

function dispute({ watch }: WorktreeMoment, breaches: readonly Breach[], by: Dispute["by"]): void {
  for (const { change } of breaches) addDispute(watch, change, by);
}

/** Nothing is overwritten on a guess. A copy is kept all the same, since a later script of the agent's could overwrite the person's edit. */
function leaveToPerson(moment: WorktreeMoment, breaches: readonly Breach[], by: Dispute["by"]): void {
  if (breaches.length === 0) return;
  const files = breaches.map(({ change }) => change.path);
  keepCopies(moment.repo, files);
  dispute(moment, breaches, by);
  warnOfSettings(moment, files);
  const theirs = `${listSome(files)} changed, perhaps by the person's hand. Leave it; they will be asked.`;
  moment.watch.news.push(by === "unclear" ? theirs : undoIfYours(moment, files));
}

/** A file that only shadows another is the agent's own work, so it is left for the agent to rename. */
async function takeBack(moment: WorktreeMoment, breaches: readonly Breach[]): Promise<void> {
  const restorable = breaches.filter(({ finding }) => finding.rule !== "shadow-file");
  const changes = restorable.map(({ change }) => change);
  const restored = restorable[0] !== undefined && (await putBack(moment, changes, restorable[0].finding.rule));
  if (restored) await rereadState(moment);
  const left = restored ? breaches.filter(({ finding }) => finding.rule === "shadow-file") : breaches;
  dispute(moment, left, "agent");
  moment.watch.news.push(...left.map(({ finding }) => `Breach (rule ${finding.rule}): ${finding.message}`));
}

function suspectOf(moment: WorktreeMoment, blamed: Blame): Dispute["by"] | "waiting" {
  if (blamed.on === "unclear") return "unclear";
  if (blamed.on === "running") return awaits(moment, blamed.calls) ? "waiting" : "script";
  if (blamed.isNamed) return "agent";
  return blamed.manner === "doubtful" ? "doubtful" : "script";
}

/** Deals with each new breach by who made it. Returns the files that must wait for a call to return. */
async function settleBreaches(moment: WorktreeMoment, breaches: readonly Breach[]): Promise<Set<string>> {
  const fresh = breaches
    .filter(({ change }) => !disputeOver(moment.watch, change))
    .map((breach) => ({ ...breach, blamed: blameFile(moment, breach.change.path) }));
  const settled = fresh.filter(({ blamed }) => blamed.on !== "running");
  const historic = await fromHistory(
    moment,
    settled.map(({ change }) => change),
    settled
      .filter(({ blamed }) => blamed.on === "agent" && blamed.manner === "merges")
      .map(({ change }) => change.path),
  );
  const sorted = groupBy(fresh, ({ change, blamed }) =>
    historic.has(change.path) ? "history" : suspectOf(moment, blamed),
  );
  dispute(moment, sorted.get("history") ?? [], "history");
  for (const by of ["unclear", "doubtful", "script"] as const) leaveToPerson(moment, sorted.get(by) ?? [], by);
  await takeBack(moment, sorted.get("agent") ?? []);
  return new Set(sorted.get("waiting")?.map(({ change }) => change.path));
}

/** Compares the working tree with the contract, puts back what the agent surely broke, and prepares the quick path. */
export async function look(moment: WorktreeMoment, seal: Seal, terms: TermsState): Promise<Contract> {
  const { repo, watch } = moment;
  const contract = await contractOfSeal(moment.state, seal);
  const [comparison, sinceSeen] = await Promise.all([
    compareWithContract(repo, contract, moment.state.tree),
    diffTrees(repo, moment.state.tree, watch.seenTree),
  ]);
  const breaches = breachesIn(comparison, requestedIn(moment));
  const sealedAt = seal.byHooks ? null : seal.sealedAt;
  const breached = new Set(breaches.map(({ change }) => change.path));
  const waits = (dispute: Dispute): boolean => dispute.sealedAt !== null && dispute.sealedAt !== sealedAt;
  watch.disputes = watch.disputes.filter((dispute) => breached.has(dispute.path) || waits(dispute));
  const waiting = await settleBreaches(moment, breaches);
  await guardIgnored(moment, contract, new Set(sinceSeen.map((change) => change.path)));
  const unseen = sinceSeen.filter((change) => waiting.has(change.path));
  watch.seenTree = await applyChanges(repo, moment.state.tree, unseen);
  if (terms !== "pending") {
    watch.agreed = { ...watch.agreed, terms: readTerms(repo), sealedAt, tree: watch.seenTree };
  }
  prepare(moment, contract);
  return contract;
}
