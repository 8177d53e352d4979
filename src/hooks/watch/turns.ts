import fs from "node:fs";
import path from "node:path";
import { readText } from "../../base/files.ts";
import { listSome, unique } from "../../base/lists.ts";
import { CONFIG_FILE } from "../../config/file-name.ts";
import { openThaws } from "../../contract/amendments.ts";
import { compareWithContract } from "../../contract/compare.ts";
import { type Contract, configOf, contractOfSeal } from "../../contract/contract.ts";
import { type Seal, saveSeal } from "../../contract/seal.ts";
import { sealWorkingTree } from "../../contract/sealing.ts";
import { hookFolder } from "../../repo/hook-folder.ts";
import { currentPerson, type Repo } from "../../repo/repo.ts";
import { type Change, diffTrees } from "../../repo/trees.ts";
import { eventsOf, logEvent } from "../../repo/turn-log.ts";
import { readDespiteConfig } from "../../runs/project.ts";
import { type HookFiring, logOf } from "../quick/quick-path.ts";
import { changedAt, isLive, onlyReads, spansOf, type Turn } from "./activity.ts";
import { forgetBackground } from "./background.ts";
import { blameFile, breachesIn, look, requestedIn } from "./look.ts";
import type { WorktreeMoment } from "./moment.ts";
import { bytesOnDisk } from "./put-back.ts";
import { chooseSeal, reviewMoves, takeIn } from "./seal-moves.ts";
import { readTerms } from "./terms.ts";
import { type Dispute, disputeOver, newWatch, saveWatch } from "./watch.ts";

const pathsOf = (changes: readonly Change[]): Set<string> => new Set(changes.map((change) => change.path));

export function openTurn(file: string, start: { client: string; tree: string | null; at: number }): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  logEvent(file, { type: "began", ...start });
}

/** Moves what is worth keeping of a turn's log to the watch and the audit log. */
export function closeTurn({ watch, decisions }: WorktreeMoment, turn: Turn): void {
  const actor = eventsOf(turn.events, "began")[0]?.client ?? "hooks";
  for (const { rule, subject } of eventsOf(turn.events, "denied")) {
    decisions.push({ actor, action: "denied", subject, reason: `rule ${rule}` });
  }
  watch.spans.push(...spansOf(turn).filter(({ to, reach }) => to !== null && reach.length > 0));
  fs.rmSync(turn.file, { force: true });
}

export function markLeft({ watch, state, at }: WorktreeMoment): void {
  watch.left = { at, tree: state.tree, head: state.head };
}

/** So that the next stop can show what was weakened under a thaw, even one that has run out by then. */
export function noteThaws({ repo, watch }: WorktreeMoment): void {
  const patterns = unique([...(watch.thawed?.patterns ?? []), ...openThaws(repo).map(({ pattern }) => pattern)]);
  if (patterns.length > 0) watch.thawed = { tree: watch.thawed?.tree ?? watch.left.tree, patterns };
}

/** Under the hooks' own seal, a person who was told of a change accepts it by committing it, or by going on with git's. */
async function concessions({ repo, state, watch }: WorktreeMoment): Promise<(dispute: Dispute) => boolean> {
  const [from, to] = [watch.left.head.tree, state.head.tree];
  const committed = from && to ? await diffTrees(repo, from, to) : [];
  const blobs = new Map(committed.map((change) => [change.path, change.after?.blob ?? null]));
  return ({ path: file, blob, by, told }) => told && (by === "history" || blobs.get(file) === blob);
}

interface Handover {
  contract: Contract;
  seal: Seal;
  /** When an agent was last heard of. */
  since: number;
  isNewSession: boolean;
}

/** The differences from the seal that are the person's. The agent's new test files stay out, so that it can edit them. */
async function personsChanges(
  moment: WorktreeMoment,
  { contract, seal, since, isNewSession }: Handover,
): Promise<Change[]> {
  const { repo, state, watch } = moment;
  const comparison = await compareWithContract(repo, contract, state.tree);
  const unseen = pathsOf(await diffTrees(repo, watch.seenTree, state.tree));
  const isRequested = requestedIn(moment);
  const breached = pathsOf(breachesIn(comparison, isRequested).map(({ change }) => change));
  // A test that follows a rename must move with the source.
  const passed = pathsOf([...comparison.source, ...comparison.admitted]);
  const isConceded = await concessions(moment);
  const isTheirs = (change: Change): boolean => {
    const file = change.path;
    if (isRequested(file) && comparison.refused.some((other) => other.path === file)) return false;
    if (breached.has(file)) {
      const dispute = disputeOver(watch, change);
      if (dispute) return seal.byHooks === true && isConceded(dispute);
      if (blameFile(moment, file).on !== "unclear") return false;
    }
    if (seal.byHooks && (isNewSession || (watch.settled && passed.has(file)))) return true;
    return unseen.has(file) && changedAt(path.join(repo.root, file)) >= since;
  };
  return [...comparison.source, ...comparison.additions, ...comparison.refused].filter(isTheirs);
}

async function adopt(moment: WorktreeMoment, handover: Handover): Promise<Seal> {
  const { repo, state, watch } = moment;
  const { contract, seal, since, isNewSession } = handover;
  const changes = await personsChanges(moment, handover);
  if (moment.configError && pathsOf(changes).has(CONFIG_FILE)) throw moment.configError;
  for (const file of Object.keys(watch.seenIgnored)) {
    const isTheirs = changedAt(path.join(repo.root, file)) >= since && blameFile(moment, file).on === "unclear";
    if (isTheirs) watch.seenIgnored[file] = bytesOnDisk(repo.root, file);
  }
  const tests = [...pathsOf(changes)].filter((file) => contract.frozen.has(file));
  if (!seal.byHooks && tests.length > 0) {
    const reason = "edited between an agent's turns";
    moment.decisions.push({ actor: await currentPerson(repo), action: "amend", subject: listSome(tests, 10), reason });
  }
  if (!seal.byHooks || !(isNewSession || watch.settled)) return takeIn(state, seal, changes, since);
  const renewed = { ...seal, sealedAt: moment.at, branch: state.head.branch, headCommit: state.head.commit };
  return takeIn(state, renewed, changes, 0);
}

/** The agent takes over from the person: what they did since it last worked becomes the contract. */
export async function handOver(moment: WorktreeMoment, ownLog: string, session: string): Promise<Contract> {
  const { repo, watch, turns } = moment;
  // Only the person can have broken it, and going on would hide that from them.
  if (moment.configError && turns.length === 0) throw moment.configError;
  const over = turns.filter((turn) => turn.file === ownLog || !isLive(turn));
  const isNewSession = !watch.sessions.includes(session) && over.length === turns.length;
  if (!watch.sessions.includes(session)) watch.sessions.push(session);
  if (turns.length > 0) watch.settled = false;
  watch.interrupted = !isNewSession && (watch.interrupted || !over.flatMap(spansOf).every(onlyReads));
  if (isNewSession) watch.pace = { suiteMs: {}, editsOverran: false };

  const terms = await reviewMoves(moment);
  const chosen = await chooseSeal(moment);
  const before = await contractOfSeal(moment.state, chosen);
  const since = Math.max(watch.left.at, ...turns.map(({ lastEventAt }) => lastEventAt));
  const seal = await adopt(moment, { contract: before, seal: before.seal ?? chosen, since, isNewSession });
  if (isNewSession) watch.settled = true;
  const contract = await look(moment, seal, terms);

  for (const turn of over) closeTurn(moment, turn);
  // What background work did under a thaw has not been shown yet.
  if (moment.background.length > 0) noteThaws(moment);
  markLeft(moment);
  noteThaws(moment);
  forgetBackground(hookFolder(repo), isNewSession);
  const tips = await repo.git.text(["for-each-ref", "--format=%(objectname)", "refs/heads", "refs/tags", "refs/stash"]);
  watch.tips = tips.split("\n").filter(Boolean);
  return contract;
}

/** A worktree that the agent made is held to the commit that it was made from. Nothing in it is a person's. */
export async function watchFromBirth(repo: Repo, firing: HookFiring, bornAt: number): Promise<void> {
  const { state } = await readDespiteConfig(repo);
  const commit = readText(path.join(repo.gitDir, "logs", "HEAD"))?.split(" ")[1] ?? state.head.commit;
  if (!commit) return;
  const tree = await repo.git.text(["rev-parse", `${commit}^{tree}`]);
  const head = { ...state.head, commit, tree };
  const born = await sealWorkingTree({ ...state, head, tree, config: await configOf(state, tree, null) }, [], []);
  const seal: Seal = { ...born.seal, byHooks: true };
  await saveSeal(repo, seal);
  const at = Math.floor(bornAt);
  const watch = newWatch({ terms: readTerms(repo), sealedAt: null, tree, lastMoveAt: at }, { at, tree, head });
  saveWatch(repo, { ...watch, sessions: [firing.event.session] });
  openTurn(logOf(firing), { client: firing.event.client, tree, at });
  logEvent(logOf(firing), { type: "returned", at: Math.floor(firing.at), id: "the calls so far", durationMs: null });
}
