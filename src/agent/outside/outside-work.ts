import { Refusal } from "../../base/refusal.ts";
import type { Scrubber } from "../../base/secrets.ts";
import { clip } from "../../base/text.ts";
import { type Charge, NO_TOKENS, type SpendingTask } from "../../budget/ledger.ts";
import { toUsd } from "../../budget/money.ts";
import type { Action } from "../../clients/driver.ts";
import { ruleOn } from "../../gate/gate.ts";
import type { ToolCall } from "../../gate/policy.ts";
import type { TrialContext } from "../../judge/context.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { applyChanges, type Change, diffTrees, listTree, reversed } from "../../repo/trees.ts";
import { TURNED_AWAY } from "../../store/spending/calls.ts";
import { troubleInWords } from "../trouble.ts";
import { type Refused, Workbench } from "../workbench.ts";
import { AgentRoom } from "./agent-room.ts";
import type { Allowance } from "./allowances.ts";
import { ClientRun } from "./client-run.ts";
import type { Engagement } from "./engagement.ts";
import { Meter } from "./meter.ts";

const MAX_REASON_LENGTH = 1000;

type OutsideEvent =
  | { type: "turn"; turn: number; said: string; actions: string[]; unsettledUsd: number | null }
  | { type: "refused"; rule: string; reason: string }
  | { type: "pinned"; turn: number }
  | { type: "unpriced"; text: string };

interface Assignment {
  context: TrialContext;
  issue: SpendingTask;
  /** The tree to start from, without holdouts. */
  tree: string;
  /** The tests that the work is about. The agent's shell gets their suites' environment above the others'. */
  targets?: readonly { suite: string }[];
  /** All else is read-only, and taken back. Unless it is given, the agent may write what the contract leaves open. */
  mayWrite?(file: string): boolean;
  /** In the place of `agent.fix.maxTurnsPerIssue` and `agent.outside.maxSeconds`, for a single run. */
  limits?: { turns: number; seconds: number };
  emit(event: OutsideEvent): void;
}

interface RunEnd {
  /** Its last words, scrubbed and whole. */
  said: string;
  hasFailed: boolean;
  /** It failed before it did anything. */
  failedToStart: boolean;
}

/** What a run left. `takenBack` is for the agent's next prompt. */
export interface LeftWork {
  kind: "left";
  tree: string;
  said: string;
  takenBack: string;
  /** It reported an error or exited with one. `said` then holds its complaint. */
  hasFailed: boolean;
  /** It was stopped for money, so it may have had more to do. */
  usedUpShare: boolean;
}

/** An outside agent in its own copy of the project. Each run is paid for, and goes on from what the last one left. */
export class OutsideWork {
  private readonly bench: Workbench;
  private readonly agentRoom: AgentRoom;
  private readonly scrub: Scrubber;
  private readonly refusedInRun = new Set<string>();
  private readOnly: readonly string[];
  private tree: string;
  private turns = 0;
  private msLeft: number;

  constructor(
    private readonly engagement: Engagement,
    private readonly assignment: Assignment,
  ) {
    const { context, tree } = assignment;
    this.bench = new Workbench(context, tree, (refused) => this.refuse(refused));
    this.agentRoom = new AgentRoom(this.bench, engagement.agent, assignment.targets ?? []);
    this.scrub = scrubberOf(context);
    this.readOnly = this.bench.policy.frozen;
    this.tree = tree;
    this.msLeft = (assignment.limits?.seconds ?? context.contract.config.agent.outside.maxSeconds) * 1000;
  }

  async open(): Promise<void> {
    const { context, tree, mayWrite } = this.assignment;
    await this.bench.open(this.agentRoom.installation());
    if (mayWrite) this.readOnly = [...(await listTree(context.repo, tree)).keys()].filter((file) => !mayWrite(file));
  }

  close(): void {
    this.bench.clean.close();
  }

  /** Known once the work is open. */
  get giveUpFile(): string {
    return this.agentRoom.pathOf("give-up.txt");
  }

  /** Why there can be no further run; null if there can. */
  get limitReached(): string | null {
    const { fix, outside } = this.assignment.context.contract.config.agent;
    if (this.msLeft <= 0) return `It was stopped at agent.outside.maxSeconds (${outside.maxSeconds}).`;
    return this.turns < fix.maxTurnsPerIssue
      ? null
      : `It reached agent.fix.maxTurnsPerIssue (${fix.maxTurnsPerIssue}).`;
  }

  private quote(text: string): string {
    return clip(this.scrub(text.trim()), MAX_REASON_LENGTH);
  }

  private refuse({ rule, reason }: Refused): void {
    if (!this.refusedInRun.has(reason)) this.assignment.emit({ type: "refused", rule, reason });
    this.refusedInRun.add(reason);
  }

  /** A write to a read-only file leaves no trace, so the gate reads the stream for the record. */
  private noteAction({ command, writes }: Action): void {
    if (this.assignment.mayWrite) return;
    const { folder: cwd, clean, policy } = this.bench;
    const onDisk = (text: string): string => text.replaceAll(clean.room.root, cwd);
    const call: ToolCall = writes
      ? { kind: "write", path: onDisk(writes), cwd }
      : { kind: "shell", command: onDisk(command ?? ""), cwd };
    const ruling = ruleOn(call, policy);
    if (ruling.allowed || ruling.rule !== "frozen-file") return;
    this.refuse({ rule: ruling.rule, reason: `It tried to change ${ruling.path ?? "a file"}, which is frozen.` });
  }

  private noteTurn(meter: Meter, said: string, actions: Action[]): void {
    const described = actions.map(({ tool, command, writes }) => this.quote(`${tool} ${command ?? writes ?? ""}`));
    const unsettledUsd = meter.gap ? null : toUsd(meter.microUsd);
    const turn = ++this.turns;
    this.assignment.emit({ type: "turn", turn, said: this.quote(said), actions: described, unsettledUsd });
  }

  private async spend(prompt: string, allowance: Allowance): Promise<RunEnd> {
    const { bench, agentRoom, readOnly } = this;
    const { context, emit, limits } = this.assignment;
    const { agent, allowances, prices } = this.engagement;
    const meter = new Meter(prices);
    const turns = (limits?.turns ?? context.contract.config.agent.fix.maxTurnsPerIssue) - this.turns;
    const run = new ClientRun({
      agent,
      bench,
      agentRoom,
      readOnly,
      meter,
      limits: { microUsd: allowances.limitOf(allowance), turns, timeoutMs: this.msLeft },
      mayGoOn: () => allowances.mayGoOn(allowance, meter),
      onTurn: (said, actions) => this.noteTurn(meter, said, actions),
      onAction: (action) => this.noteAction(action),
    });
    this.refusedInRun.clear();
    emit({ type: "pinned", turn: this.turns });
    const { end, exitCode, output, durationMs } = await run.start(prompt).catch(async (error: unknown) => {
      await allowances.settle(allowance, meter.charge(true), true);
      throw error;
    });
    this.msLeft = end === "timeout" ? 0 : this.msLeft - durationMs;
    const hasFailed = end === "no-start" || (end === "exited" && (exitCode !== 0 || run.problem !== null));
    const failedToStart = hasFailed && run.turns === 0 && !run.said && meter.microUsd === 0;
    const isSilent = run.turns === 0 && !run.said;
    const said = run.problem ?? (isSilent ? output : run.said || run.closingWords);
    // Every run counts as a turn, so that maxTurnsPerIssue also ends a program that reports none.
    if (!failedToStart && run.turns < turns && (isSilent || run.said)) this.noteTurn(meter, said, []);
    const neverCalled = failedToStart && agent.driver.home !== undefined;
    const wasStopped = end !== "exited";
    const charge: Charge = neverCalled ? { microUsd: 0, usage: NO_TOKENS } : meter.charge(wasStopped);
    const trouble = hasFailed && !failedToStart ? troubleInWords(run.problem ?? "") : null;
    const reason =
      [charge.reason, trouble && `${TURNED_AWAY}: ${this.quote(said)}`].filter(Boolean).join("; ") || undefined;
    await allowances.settle(allowance, { ...charge, reason }, wasStopped);
    if (meter.gap && !neverCalled)
      emit({ type: "unpriced", text: `What ${agent.name} spent is not known, so the cap cannot hold: ${meter.gap}.` });
    return { said: this.scrub(said.trim()), hasFailed, failedToStart };
  }

  /** What the agent's program made for itself, such as `.opencode/package.json`. */
  private isClientsOwn({ before, path }: Change): boolean {
    return !before && path.startsWith(`.${this.engagement.agent.name}`);
  }

  /** Takes back what the agent may not change. Returns what to say of it. */
  private async settle(): Promise<string> {
    const { bench } = this;
    const { context, tree, mayWrite } = this.assignment;
    if (!mayWrite) return bench.settle();
    const captured = await bench.clean.capture();
    const refused = (await diffTrees(context.repo, tree, captured)).filter(({ path }) => !mayWrite(path));
    bench.tree = refused.length > 0 ? await applyChanges(context.repo, captured, refused.map(reversed)) : captured;
    if (bench.tree !== captured) await bench.clean.workspace.switchTo(bench.tree);
    return refused
      .filter((change) => !this.isClientsOwn(change))
      .map(({ path }) => `\n${path} may not be changed here. The change was taken back.`)
      .join("");
  }

  private async patchedTree(): Promise<string> {
    const { context, tree } = this.assignment;
    const own = (await diffTrees(context.repo, tree, this.bench.tree)).filter((change) => this.isClientsOwn(change));
    return own.length > 0 ? applyChanges(context.repo, this.bench.tree, own.map(reversed)) : this.bench.tree;
  }

  private unavailable(said: string): Refusal {
    const { name } = this.engagement.agent;
    return new Refusal("FIXER_UNAVAILABLE", {
      problem: `${name} failed before it did anything. It said: ${this.quote(said) || "nothing"}`,
      remedy: `Check that ${name} runs by itself and is logged in. Other variables and files that it needs go in agent.outside.env and agent.outside.login.`,
    });
  }

  /** Starts the agent once. Look at `limitReached` before starting it again. */
  async run(prompt: string): Promise<LeftWork | { kind: "gave-up" | "budget"; reason: string }> {
    const { context, issue } = this.assignment;
    const { allowances } = this.engagement;
    const allowance = await allowances.take(issue);
    if (!allowance) return { kind: "budget", reason: `Too little is left of ${allowances.deniedBy} for another call.` };
    const { said, hasFailed, failedToStart } = await this.spend(this.scrub(prompt), allowance);
    context.signal.throwIfAborted();
    const takenBack = await this.settle();
    const gaveUp = this.agentRoom.take("give-up.txt")?.trim();
    if (gaveUp) return { kind: "gave-up", reason: this.quote(gaveUp) };
    const before = this.tree;
    this.tree = await this.patchedTree();
    if (failedToStart && this.tree === before && !takenBack) throw this.unavailable(said);
    return { kind: "left", tree: this.tree, said, takenBack, hasFailed, usedUpShare: allowance.isUsedUp };
  }
}
