import path from "node:path";
import { listSome, unique } from "../../base/lists.ts";
import { configOf, type WorkingState } from "../../contract/contract.ts";
import { dropSeal, findSeal, readSeals, readSessionSeal, type Seal, saveSeal } from "../../contract/seal.ts";
import { sealWorkingTree } from "../../contract/sealing.ts";
import { restoreLasting } from "../../repo/lasting-state.ts";
import { applyChanges, type Change, diffTrees } from "../../repo/trees.ts";
import { takingBack } from "../../store/audit.ts";
import { changedAt } from "./activity.ts";
import { awaits, type WorktreeMoment } from "./moment.ts";
import { blameMove, movesSince, restoreTerms } from "./terms.ts";

/** `pending`: the terms moved during a call that has not returned. They apply for now, and may be taken back. */
export type TermsState = "same" | "moved" | "pending";

const commandsOf = (moves: { action: string }[]): string => listSome(unique(moves.map(({ action }) => action)));

/** Decides whose the latest freezes, thaws and the like were, and takes back the agent's. */
export async function reviewMoves(moment: WorktreeMoment): Promise<TermsState> {
  const { repo, watch } = moment;
  const spans = [...moment.spans, ...moment.background];
  const moves = movesSince(repo, watch.agreed.lastMoveAt, watch.agreed.terms).map((move) => ({
    ...move,
    blame: blameMove(spans, move),
  }));
  if (moves.length === 0) return "same";
  const usurped = moves.filter(({ blame }) => blame.on === "agent");
  const doubtful = moves.filter(({ blame }) => blame.on === "running");
  const calls = moves.flatMap(({ blame }) => (blame.on === "running" ? blame.calls : []));
  if (usurped.length === 0 && awaits(moment, calls)) return "pending";
  watch.agreed.lastMoveAt = Math.max(watch.agreed.lastMoveAt, ...moves.map(({ at }) => at));
  if (usurped.length === 0) {
    const question = `This was done while a call of the agent's was open: ${commandsOf(doubtful)}. If it was not you, see \`fairgreen status\`.`;
    if (doubtful.length > 0) watch.notices.push(question);
    return "moved";
  }
  await restoreTerms(repo, watch.agreed.terms);
  watch.seenTree = watch.agreed.tree;
  const breach = `Breach (rule person-only): a tool call did what only a person may do: ${commandsOf(usurped)}. The contract is back as it was.`;
  watch.usurped.push(breach);
  watch.news.push(`${breach} If a test must change, ask the person.`);
  watch.notices.push(`${breach} If that was you, run it again in a terminal of your own.`);
  for (const { action, subject = "the seal" } of usurped) {
    moment.decisions.push({ actor: "hooks", action: takingBack(action), subject, reason: "a tool call did it" });
  }
  return "same";
}

/** The person's seal for this branch; else the hooks' own, which is made from the tree as it is if there is none. */
export async function chooseSeal({ repo, state }: WorktreeMoment): Promise<Seal> {
  await restoreLasting(repo);
  const [persons, session] = [await findSeal(repo, state.head), readSessionSeal(repo)];
  if (persons && session) await dropSeal(repo, session);
  const found = persons ?? session;
  if (found) return found;
  const made: Seal = { ...(await sealWorkingTree(state, [], [])).seal, byHooks: true };
  await saveSeal(repo, made);
  return made;
}

/** Within a turn, the agent cannot leave a seal behind by switching branches. */
export async function currentSeal(moment: WorktreeMoment, terms: TermsState): Promise<Seal> {
  const { repo, watch } = moment;
  const { sealedAt } = watch.agreed;
  const kept = sealedAt === null ? readSessionSeal(repo) : readSeals(repo).find((seal) => seal.sealedAt === sealedAt);
  return terms === "same" && kept ? kept : chooseSeal(moment);
}

/**
 * Moves a seal by these changes of the working tree. What git does not see, such as ignored files, comes along where
 * it changed after `since`.
 */
export async function takeIn(state: WorkingState, seal: Seal, changes: Change[], since: number): Promise<Seal> {
  const { repo } = state;
  const tree = await applyChanges(repo, seal.tree, changes);
  const config = await configOf(state, tree, seal);
  const { seal: found } = await sealWorkingTree({ ...state, tree, config }, seal.paths, seal.pins);
  const taken = new Set(changes.map((change) => change.path));
  const held = new Set((await diffTrees(repo, tree, state.tree)).map((change) => change.path));
  const isTaken = (file: string): boolean =>
    taken.has(file) || (!held.has(file) && changedAt(path.join(repo.root, file)) > since);
  const withTaken = (old: string[], now: string[]): string[] =>
    unique([...old.filter((file) => !isTaken(file)), ...now.filter(isTaken)]);
  const withTakenValues = <T>(old: Record<string, T> = {}, now: Record<string, T> = {}): Record<string, T> =>
    Object.fromEntries([
      ...Object.entries(old).filter(([file]) => !isTaken(file)),
      ...Object.entries(now).filter(([file]) => isTaken(file)),
    ]);
  const moved: Seal = {
    ...seal,
    tree,
    raw: withTakenValues(seal.raw, found.raw),
    variables: withTakenValues(seal.variables, found.variables),
    ignored: withTaken(seal.ignored, found.ignored),
    hooksOff: withTaken(seal.hooksOff ?? [], found.hooksOff ?? []),
    ...(!seal.byHooks && tree !== seal.tree && { targetsTree: seal.targetsTree ?? seal.tree }),
  };
  await saveSeal(repo, moved);
  return moved;
}
