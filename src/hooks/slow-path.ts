import fs from "node:fs";
import path from "node:path";
import { readJson, repoPath } from "../base/files.ts";
import { secretScrubber } from "../base/secrets.ts";
import type { Reply } from "../clients/dialect.ts";
import { CLIENT_FACTS } from "../clients/facts.ts";
import type { Contract } from "../contract/contract.ts";
import { hookFolder } from "../repo/hook-folder.ts";
import { exclusively } from "../repo/locks.ts";
import { canWriteState, openRepo, type Repo } from "../repo/repo.ts";
import { logEvent, readLines, type TurnEvent, turnFile } from "../repo/turn-log.ts";
import { readDespiteConfig } from "../runs/project.ts";
import { appendAudit, type Decision } from "../store/audit.ts";
import { openStore } from "../store/store.ts";
import { answerByPrompt, answerIn } from "./answer.ts";
import { beforeClientGivesUp } from "./deadline.ts";
import { dateCutOffCalls } from "./quick/cut-off.ts";
import type { ToolUse } from "./quick/event.ts";
import { reminder, reminderIfDue } from "./quick/pins.ts";
import { type Prepared, preparedFile, readPrepared } from "./quick/prepared.ts";
import { answerRuling, editedCode, type HookFiring, logOf, mayHoldReceipt } from "./quick/quick-path.ts";
import { madeInTurnAt } from "./quick/worktrees.ts";
import { answerReadOnly } from "./read-only.ts";
import { receiptsIn } from "./receipt.ts";
import { ruleInFull } from "./second-look.ts";
import { markFired } from "./status.ts";
import { STOP_REFUSED } from "./stop/words.ts";
import { readTurns, spansOf } from "./watch/activity.ts";
import { noteBackground } from "./watch/background.ts";
import { reviewCommittedDoubts, reviewDoubts } from "./watch/doubts.ts";
import { holdTreesOf } from "./watch/held-trees.ts";
import { look } from "./watch/look.ts";
import { readMoment, type WorktreeMoment } from "./watch/moment.ts";
import { prepare } from "./watch/prepare.ts";
import { currentSeal, reviewMoves } from "./watch/seal-moves.ts";
import { handOver, noteThaws, openTurn, watchFromBirth } from "./watch/turns.ts";
import { readWatch, saveWatch } from "./watch/watch.ts";

/** Files are dated by a coarser clock than ours. */
const CLOCK_TICK_MS = 10;

const joined = (parts: (string | undefined)[]): string | undefined => parts.filter(Boolean).join("\n\n") || undefined;

async function audit(repo: Repo, decisions: Decision[]): Promise<void> {
  if (decisions.length === 0) return;

  const store = await openStore(repo);
  const scrub = secretScrubber(repo.root, []);
  for (const decision of decisions) {
    // A denied command may hold a key. Other subjects are looked up by their text.
    const subject = decision.action === "denied" ? scrub(decision.subject) : decision.subject;
    await appendAudit(store, { ...decision, subject });
  }
}

/** Parallel tool calls run their hooks at once. */
function underLock<T>(repo: Repo, job: () => Promise<T>): Promise<T> {
  return exclusively(path.join(hookFolder(repo), "lock"), job);
}

function atMoment<T>(repo: Repo, job: (moment: WorktreeMoment) => Promise<T>, endingTurn?: string): Promise<T> {
  return underLock(repo, async () => {
    const moment = await readMoment(repo, endingTurn);
    const result = await job(moment);
    saveWatch(repo, moment.watch);
    await holdTreesOf(repo, moment.watch);
    await audit(repo, moment.decisions);
    return result;
  });
}

async function checkContract(moment: WorktreeMoment): Promise<Contract> {
  const terms = await reviewMoves(moment);
  noteThaws(moment);
  return look(moment, await currentSeal(moment, terms), terms);
}

/** For an event that should have come within a turn. What changed before it is not assumed to be the person's. */
function joinTurn(repo: Repo, firing: HookFiring): void {
  if (fs.existsSync(logOf(firing))) return;
  const left = readWatch(repo)?.left;
  openTurn(logOf(firing), { client: firing.event.client, tree: left?.tree ?? null, at: left?.at ?? firing.at });
}

async function onStart(repo: Repo, firing: HookFiring): Promise<Reply> {
  const { session } = firing.event;
  const isInTurn = (moment: WorktreeMoment): boolean => moment.turns.some(({ file }) => file === logOf(firing));
  const { pins } = await atMoment(repo, (moment) =>
    isInTurn(moment) ? checkContract(moment) : handOver(moment, logOf(firing), session),
  );
  return { context: reminder(pins) };
}

async function beginTurn(moment: WorktreeMoment, firing: HookFiring): Promise<Contract> {
  const contract = await handOver(moment, logOf(firing), firing.event.session);
  openTurn(logOf(firing), { client: firing.event.client, tree: moment.state.tree, at: Date.now() });
  return contract;
}

/** The turn goes on, or begins without a person. So what changed since the last one is not handed over. */
function goOn(repo: Repo, firing: HookFiring): Promise<Contract> {
  joinTurn(repo, firing);
  return atMoment(repo, checkContract);
}

async function onPrompt(repo: Repo, firing: HookFiring): Promise<Reply> {
  const { prompt, transcript, isPersons } = firing.event;
  const isOurOwn = readLines<TurnEvent>(logOf(firing)).at(-1)?.type === "stop-refused";
  if (isOurOwn && prompt.includes(STOP_REFUSED)) return {};
  if (!isPersons) {
    await goOn(repo, firing);
    return { context: joined(readWatch(repo)?.news ?? []) };
  }
  dateCutOffCalls(logOf(firing), transcript);
  const answer = answerIn(prompt);
  const answered = answer && (await atMoment(repo, (moment) => answerByPrompt(moment, answer), logOf(firing)));
  const { pins } = await atMoment(repo, (moment) => beginTurn(moment, firing), logOf(firing));
  return { ...answered, context: joined([answered?.context, pins.length > 0 ? reminder(pins) : undefined]) };
}

function lastPrepared({ place }: HookFiring): Prepared {
  const prepared = readJson<Prepared>(preparedFile(place.folder));
  if (!prepared) throw new Error("The hooks' state was removed while they ran.");
  return prepared;
}

/** A call outside a turn takes over from the person only in a session's first turn, or for a turn in another worktree. */
async function enterTurn(repo: Repo, firing: HookFiring): Promise<void> {
  const { others, event } = firing;
  const isInTurnElsewhere = others.some(({ folder }) => fs.existsSync(turnFile(folder, event.session)));
  if (readWatch(repo)?.sessions.includes(event.session) && !isInTurnElsewhere) joinTurn(repo, firing);
  await atMoment(repo, (moment) => (fs.existsSync(logOf(firing)) ? checkContract(moment) : beginTurn(moment, firing)));
}

async function beforeTool(repo: Repo, firing: HookFiring, tool: ToolUse): Promise<Reply> {
  if (!fs.existsSync(logOf(firing)) || !readPrepared(firing.place)) await enterTurn(repo, firing);
  const { policy } = lastPrepared(firing);
  const ruling = await ruleInFull(firing, policy, {
    spans: [...(readWatch(repo)?.spans ?? []), ...readTurns(firing.place.folder).flatMap(spansOf)],
    readTree: () => atMoment(repo, async (moment) => ({ contract: await checkContract(moment), state: moment.state })),
  });
  // The tool starts no earlier than now, however long this took.
  return answerRuling({ ...firing, at: Date.now() - CLOCK_TICK_MS }, tool, policy, ruling);
}

async function tellOfEdit(moment: WorktreeMoment, contract: Contract, edited: string[]): Promise<string | undefined> {
  const { testEdit } = await import("./after-edit.ts");
  const told = await testEdit(moment.state, contract, edited);
  if (told !== null) return told;
  await atMoment(moment.repo, (later) => {
    later.watch.pace.editsOverran = true;
    return checkContract(later);
  });
  return "Fairgreen: the affected tests take too long to run after each edit. They will be run when you stop.";
}

async function honourReceipts(repo: Repo, { result }: ToolUse): Promise<void> {
  for (const receipt of receiptsIn(result)) {
    if (receipt.command === "give-up") await (await import("./give-up.ts")).recordGivingUp(repo, receipt.reason);
    else if (receipt.root === repo.root) {
      const { state } = await readDespiteConfig(repo);
      await (await import("./request.ts")).openRequest(state, receipt.patterns, receipt.reason);
    }
  }
}

async function afterTool(repo: Repo, firing: HookFiring, tool: ToolUse): Promise<Reply> {
  const log = logOf(firing);
  joinTurn(repo, firing);
  const events = readLines<TurnEvent>(log);
  logEvent(log, { type: "returned", at: Math.ceil(firing.at), id: tool.id, durationMs: tool.durationMs });
  if (mayHoldReceipt(tool)) await honourReceipts(repo, tool);

  const { moment, contract, news } = await atMoment(repo, async (moment) => {
    const contract = await checkContract(moment);
    await reviewCommittedDoubts(moment, contract);
    const news = moment.watch.news.splice(0);
    if (news.length > 0) prepare(moment, contract);
    return { moment, contract, news };
  });
  const prepared = lastPrepared(firing);
  const edited = prepared.testsAfterEdit
    ? editedCode(tool, events).flatMap((file) => repoPath(repo.root, file) ?? [])
    : [];
  const tested = edited.length > 0 ? await tellOfEdit(moment, contract, edited) : undefined;
  return {
    context: joined([...news, tested, reminderIfDue(log, readLines(log), prepared)]),
    notice: joined(moment.alerts.map((alert) => `Fairgreen: ${alert}`)),
  };
}

async function onStop(repo: Repo, firing: HookFiring): Promise<Reply> {
  const [{ decide, review }, { tidyReview }] = await Promise.all([import("./stop/stop.ts"), import("./stop/ask.ts")]);
  const { client, session, hasBackground } = firing.event;
  const log = logOf(firing);
  joinTurn(repo, firing);
  const { moment, contract } = await atMoment(
    repo,
    async (moment) => {
      const contract = await checkContract(moment);
      await reviewDoubts(moment, contract);
      return { moment, contract };
    },
    log,
  );
  const turn = moment.turns.find(({ file }) => file === log);
  if (!turn) return {};
  // The lock is not held while the tests run, so that another agent's hooks need not wait for them.
  const found = await review(moment, contract, turn, { startedAt: firing.at, said: firing.event.said });
  return underLock(repo, async () => {
    const watch = { ...(readWatch(repo) ?? moment.watch), pace: moment.watch.pace };
    const ending: WorktreeMoment = { ...moment, watch, decisions: [] };
    const reply = decide(ending, contract, turn, found, CLIENT_FACTS[client].canAsk);
    if (!reply.refuseStop) {
      noteBackground(firing.place.folder, session, spansOf(turn), hasBackground);
      await tidyReview(ending, contract, found);
    }
    saveWatch(repo, watch);
    await holdTreesOf(repo, watch);
    await audit(repo, ending.decisions);
    const hasFailed = reply.refuseStop !== undefined && !found.tests.question;
    await (await import("./stop/attempts.ts")).recordStop(repo, turn, found, hasFailed);
    return reply;
  });
}

async function answerInFull(firing: HookFiring): Promise<Reply> {
  const { moment, tool, client, session } = firing.event;
  const repo = await openRepo(firing.place.root);
  if (!canWriteState(repo)) return answerReadOnly(firing, repo.stateDir);
  const bornAt = madeInTurnAt(firing.place, firing.others, session);
  if (bornAt !== null) await underLock(repo, () => watchFromBirth(repo, firing, bornAt));
  markFired(repo, client);
  if (tool) return moment === "before-tool" ? beforeTool(repo, firing, tool) : afterTool(repo, firing, tool);
  if (moment === "start") return onStart(repo, firing);
  return moment === "prompt" ? onPrompt(repo, firing) : onStop(repo, firing);
}

/** Answers what the quick path could not, with git and the config at hand. */
export function answer(firing: HookFiring): Promise<Reply> {
  return beforeClientGivesUp(firing.event.moment, firing.at, answerInFull(firing));
}
