import { configOf, type WorkingState } from "../../contract/contract.ts";
import { findSeal, readSessionSeal } from "../../contract/seal.ts";
import { hookFolder } from "../../repo/hook-folder.ts";
import type { Repo } from "../../repo/repo.ts";
import { readDespiteConfig } from "../../runs/project.ts";
import type { Decision } from "../../store/audit.ts";
import { isLive, readTurns, type Span, spansOf, type Turn } from "./activity.ts";
import { backgroundSpans } from "./background.ts";
import { hasWatched, replaceLostTrees } from "./held-trees.ts";
import { repairState } from "./repair.ts";
import { readTerms } from "./terms.ts";
import { newWatch, readWatch, type Watch } from "./watch.ts";

const STATE_LOST =
  "Its state was removed or damaged, and was rebuilt. If that was not you, check the tests with `git diff`.";

/** A worktree and its agents at one moment. Only the holder of the hooks' lock has one. */
export interface WorktreeMoment {
  repo: Repo;
  /** Just before the working tree was read. */
  at: number;
  state: WorkingState;
  /** Why fairgreen.yaml cannot be read as it is on disk. `state.config` is the last agreed one then. */
  configError: unknown;
  watch: Watch;
  turns: Turn[];
  spans: Span[];
  /** When the agent's background work could change files. */
  background: Span[];
  /** The calls that may yet return. */
  running: Set<string>;
  /** Those among them that may have made a change. */
  awaited: Set<string>;
  /** What the person is told at once, since no stop may come. */
  alerts: string[];
  /** For the audit log. */
  decisions: Decision[];
}

/** An agent that breaks fairgreen.yaml must not thereby stop the check that puts it back. */
async function readState(repo: Repo, watch: Watch | null): Promise<Pick<WorktreeMoment, "state" | "configError">> {
  const { state, configError } = await readDespiteConfig(repo);
  if (!configError) return { state, configError };
  const seal = watch?.agreed.terms.seals.find(({ sealedAt }) => sealedAt === watch.agreed.sealedAt);
  const agreed = seal ?? readSessionSeal(repo);
  if (!agreed) throw configError;
  return { state: { ...state, config: await configOf(state, agreed.tree, agreed) }, configError };
}

async function firstWatch({ repo, head, tree: workingTree }: WorkingState, now: number): Promise<Watch> {
  const seal = await findSeal(repo, head);
  const tree = (seal ?? readSessionSeal(repo))?.tree ?? workingTree;
  const agreed = { terms: readTerms(repo), sealedAt: seal?.sealedAt ?? null, tree, lastMoveAt: now };
  return newWatch(agreed, { at: seal?.sealedAt ?? now, tree, head });
}

/** `endingTurn` is the log of a turn that is over, whatever calls it left open. */
export async function readMoment(repo: Repo, endingTurn?: string): Promise<WorktreeMoment> {
  const at = Date.now();
  const known = readWatch(repo);
  const repairs = await repairState(repo, known);
  const [{ state, configError }] = await Promise.all([readState(repo, known), known && replaceLostTrees(repo, known)]);
  const turns = readTurns(hookFolder(repo));
  const going = turns.filter((turn) => turn.file !== endingTurn && isLive(turn));
  const running = new Set(going.flatMap(spansOf).flatMap(({ id, to }) => (to === null ? [id] : [])));
  // An edit is over in an instant, so one that never returned was refused and never ran.
  const mayHaveRun = ({ id, to, reach }: Span): boolean => to !== null || running.has(id) || reach === "anything";
  const watch = known ?? (await firstWatch(state, at));
  const isLost = !known && (await hasWatched(repo));
  watch.notices.push(...repairs, ...(isLost ? [STATE_LOST] : []));
  // With the record of who did what gone, no weakening is taken for the person's.
  const unrecorded: Span[] = isLost ? [{ id: "lost", reach: "anything", manner: "doubtful", from: 0, to: at }] : [];
  const spans = turns.flatMap(spansOf).filter(mayHaveRun);
  return {
    repo,
    at,
    state,
    configError,
    turns,
    running,
    awaited: new Set(),
    decisions: [],
    alerts: [],
    watch,
    spans,
    background: [...unrecorded, ...backgroundSpans(hookFolder(repo), spans, Date.now())],
  };
}

export async function rereadState(moment: WorktreeMoment): Promise<void> {
  Object.assign(moment, await readState(moment.repo, moment.watch));
}

/** Whether a call that is still running must return before a change can be blamed. If so, it is awaited. */
export function awaits(moment: WorktreeMoment, calls: readonly string[]): boolean {
  const running = calls.filter((id) => moment.running.has(id));
  for (const id of running) moment.awaited.add(id);
  return running.length > 0;
}
