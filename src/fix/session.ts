import { listSome, unique } from "../base/lists.ts";
import { createQueue, type Queue } from "../base/queue.ts";
import { decodeText } from "../base/text.ts";
import type { Ledger } from "../budget/ledger.ts";
import { toUsd } from "../budget/money.ts";
import type { TrialContext } from "../judge/context.ts";
import type { Judgement } from "../judge/judgement.ts";
import { isHoldout, type SuiteTest, testsOf } from "../judge/test-inventory.ts";
import type { Delivery } from "../repo/deliver.ts";
import { type Change, diffTrees, patchBetween } from "../repo/trees.ts";
import { sharingTurns } from "./checks/clashes.ts";
import { unmet } from "./examine.ts";
import type { Attempt, Candidate, Fixer, FixerEvent, FixTask } from "./fixer.ts";
import { withoutHoldouts } from "./holdouts.ts";
import { areRelated, type Issue, isOpen, newIssues, noteEvent } from "./issues.ts";
import type { Journal } from "./journal.ts";
import { SessionJudge } from "./session-judge.ts";

export interface Agenda {
  issues: Issue[];
  flaky: SuiteTest[];
}

interface Books {
  journal: Journal;
  ledger: Ledger;
  /** Takes a patch that the judge accepted to wherever the session's fixes go. */
  deliver(from: string, to: string): Promise<Delivery>;
  /** For a session that shares its machine with other work. */
  inTurn?: Queue;
}

/** Works through the issues of one run. `current` only ever moves to a tree that the judge accepted. */
export class FixSession {
  readonly issues: Issue[] = [];
  private readonly sessionJudge: SessionJudge;
  private readonly landings = createQueue();
  private readonly refusals: Promise<void>[] = [];

  constructor(
    private readonly context: TrialContext,
    private readonly books: Books,
    public current: Judgement,
    { issues, flaky }: Agenda,
  ) {
    this.sessionJudge = new SessionJudge(context, books.inTurn);
    this.sessionJudge.disregard(flaky);
    this.addIssues(issues);
  }

  private addIssues(added: Issue[]): void {
    this.issues.push(...added);
    this.books.journal.record.issues.push(...added.map(({ record }) => record));
  }

  /** Gives each unfixed issue to this fixer once. If one worker throws, the others are waited for. */
  async work(fixer: Fixer): Promise<void> {
    const taken = new Set<Issue>();
    const running = new Map<Issue, Promise<void>>();
    const errors: unknown[] = [];
    const waiting = (): Issue[] => this.issues.filter((issue) => !taken.has(issue) && isOpen(issue));
    for (;;) {
      const hasRoom = running.size < fixer.workers && errors.length === 0 && !this.context.signal.aborted;
      const next = hasRoom && waiting().find((issue) => ![...running.keys()].some((other) => areRelated(issue, other)));
      if (next) {
        const job = this.workOn(next, fixer, waiting().length)
          .catch((error: unknown) => void errors.push(error))
          .finally(() => running.delete(next));
        taken.add(next);
        running.set(next, job);
      } else if (running.size > 0) await Promise.race(running.values());
      else break;
    }
    if (errors.length > 0) throw errors[0];
    this.context.signal.throwIfAborted();
  }

  private async workOn(issue: Issue, fixer: Fixer, issuesLeft: number): Promise<void> {
    const { journal, ledger } = this.books;
    const { record, number } = issue;
    journal.emit({ issue: number, type: "started", fixer: fixer.name, title: record.title });
    Object.assign(record, { fixer: fixer.name, reason: "The session stopped while it was being worked on." });
    try {
      let attempt: Attempt | "redo" = "redo";
      // Each redo follows another issue's landing, so this ends.
      while (attempt === "redo") attempt = await this.attempt(issue, fixer, issuesLeft);
      // Another issue's patch may have fixed it meanwhile.
      if (record.outcome !== "fixed") {
        if (attempt.outcome !== "fixed") this.keepCandidates(issue, attempt.candidates ?? []);
        Object.assign(record, { outcome: attempt.outcome, reason: attempt.reason });
      }
      journal.emit({ issue: number, type: "ended", fixer: fixer.name, outcome: record.outcome, reason: record.reason });
    } finally {
      await Promise.all(this.refusals);
      record.spentUsd = toUsd(ledger.spentMicroUsd(record.id));
      journal.record.spentUsd = toUsd(ledger.spentMicroUsd());
      journal.record.spendUnknown ??= record.spendUnknown;
      await journal.save();
    }
  }

  private async attempt(issue: Issue, fixer: Fixer, issuesLeft: number): Promise<Attempt | "redo"> {
    const base = this.current;
    const task = await this.taskFor(issue, fixer, base, issuesLeft);
    const attempt = await (fixer.onlyRunsTests
      ? this.sessionJudge.inTurn(() => fixer.attempt(task))
      : fixer.attempt(task));
    if (attempt.outcome !== "fixed") return attempt;
    const changes = await diffTrees(this.context.repo, task.tree, attempt.tree);
    return this.landings(() => this.land(issue, attempt, base, changes));
  }

  private note({ record, number }: Issue, fixer: Fixer, event: FixerEvent): void {
    noteEvent(record, event);
    if (event.type === "refused") {
      const refusal = this.books.ledger.refuse(record, fixer.name, event.reason);
      // Its error is reported when the issue ends.
      refusal.catch(() => {});
      this.refusals.push(refusal);
    }
    this.books.journal.emit({ issue: number, ...event });
  }

  private async taskFor(issue: Issue, fixer: Fixer, base: Judgement, issuesLeft: number): Promise<FixTask> {
    const { repo, contract } = this.context;
    const visible = await withoutHoldouts(this.context, base.tree);
    const { id, title, candidates } = issue.record;
    const { temperature, seed } = contract.config.agent.fix;
    const emit = (event: FixerEvent): void => this.note(issue, fixer, event);
    const inTurn = fixer.onlyRunsTests ? createQueue() : this.sessionJudge.inTurn;
    return {
      issue: { id, title },
      tree: visible,
      hints: candidates,
      issuesLeft,
      emit,
      sampling: { temperature, seed },
      inTurn: sharingTurns(inTurn, this.context, visible),
      context: this.context.watchedBy({ progress: (step) => emit({ type: "progress", step }) }),
      targets: unique(unmet(issue.targets, testsOf(base.runs))),
      runs: base.runs.map((run) => ({
        ...run,
        output: "",
        tests: run.tests.filter((test) => !isHoldout(contract, test)),
      })),
      examine: async (tree) => {
        const changes = await diffTrees(repo, visible, tree);
        const { judgement, objections } = await this.sessionJudge.assess(base, changes, issue.targets, inTurn);
        if (objections.length === 0) {
          return { accepted: true, patchDigest: judgement.patchDigest, weakSigns: judgement.weakSigns ?? [] };
        }
        const refusals = judgement.findings.map(({ rule, message }) => ({ rule, reason: message }));
        return { accepted: false, feedback: objections.join("\n\n"), refusals };
      },
    };
  }

  /** Judges a patch on top of what has landed meanwhile, and applies it. A fixer's word is never taken for it. */
  private async land(
    issue: Issue,
    attempt: Attempt & { outcome: "fixed" },
    base: Judgement,
    changes: Change[],
  ): Promise<Attempt | "redo"> {
    const { repo } = this.context;
    const { journal } = this.books;
    if (issue.record.outcome === "fixed") return attempt;
    const landed = new Set((await diffTrees(repo, base.tree, this.current.tree)).map(({ path }) => path));
    if (changes.some(({ path }) => landed.has(path))) return "redo";
    const { judgement: next, objections } = await this.sessionJudge.assess(this.current, changes, issue.targets);
    const [objection] = objections;
    if (objection)
      return landed.size > 0 ? "redo" : { outcome: "unfixed", reason: `The judge refused it. ${objection}` };
    if (changes.length === 0) {
      return { outcome: "unfixed", reason: "Its tests passed on another run with no change, so they are flaky." };
    }

    const patch = await patchBetween(repo, this.current.tree, next.tree);
    journal.keep(`issue-${issue.number}.patch`, patch);
    const delivery = await this.books.deliver(this.current.tree, next.tree);
    if (!delivery.applied) {
      const reason = `A fix was found and not applied, because you changed ${listSome(delivery.conflicts)} meanwhile.`;
      return { outcome: "unfixed", reason, candidates: [{ description: attempt.reason, patch: decodeText(patch) }] };
    }
    for (const [file, bytes] of delivery.replaced) journal.keep(`replaced/issue-${issue.number}/${file}`, bytes);
    const { reason, review } = attempt;
    Object.assign(issue.record, { outcome: "fixed", reason, review, patch: decodeText(patch), candidates: [] });
    this.advance(next, issue);
    return attempt;
  }

  private advance(next: Judgement, by: Issue): void {
    const wasUnbuilt = by.targets.some(({ failure }) => failure?.kind === "build");
    const tests = testsOf(next.runs);
    this.current = next;
    for (const { record, targets } of this.issues) {
      const isSettled = record.outcome === "fixed" || record.outcome === "flaky";
      if (isSettled || targets.length === 0 || unmet(targets, tests).length > 0) continue;
      const reason = `The patch for issue ${by.number} fixed it too.`;
      Object.assign(record, { outcome: "fixed", fixer: by.record.fixer, reason, candidates: [] });
    }
    const revealed = wasUnbuilt ? tests.filter(({ suite }) => by.targets.some((target) => target.suite === suite)) : [];
    this.addIssues(newIssues(this.context.contract, revealed, this.issues));
  }

  private keepCandidates({ record, number }: Issue, candidates: Candidate[]): void {
    for (const candidate of candidates) {
      const name = `issue-${number}-candidate-${record.candidates.length + 1}.patch`;
      const same = this.issues
        .flatMap((other) => other.record.candidates)
        .find(({ patch }) => patch === candidate.patch);
      record.candidates.push({ ...candidate, file: same?.file || this.books.journal.keep(name, candidate.patch) });
    }
  }
}
