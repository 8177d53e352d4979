import { decodeText, firstLine, plural } from "../../base/text.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { testsOf } from "../../judge/test-inventory.ts";
import { patchBetween } from "../../repo/trees.ts";
import { isJudgedByExitCode } from "../../runners/facts.ts";
import { clusterFailures } from "../../triage/clusters.ts";
import { type ExecutedLine, type TracedFailures, traceFailures } from "../coverage/executed-lines.ts";
import type { Attempt, Fixer, FixTask } from "../fixer.ts";
import { agreementOf } from "./agreement.ts";
import { dropsClause } from "./clauses.ts";
import { describeCorrection } from "./corrections.ts";
import { doubtAbout } from "./doubts.ts";
import { Search, type SearchTerms, type Survivor } from "./search.ts";
import { findSlip } from "./slip.ts";
import type { TrialMemory } from "./trials.ts";
import { offeredBefore, type Withheld } from "./withheld.ts";

/** Many issues often have one cause, and an equal share of the time would be too short for any of them. */
const MAX_SHARES = 3;
/** The most corrections that are applied together. */
const MAX_CHAIN = 4;

function tally({ tried, corrections }: Search): string {
  const all = plural(corrections.length, "correction");
  if (tried.size < corrections.length) return `${tried.size} of ${all}`;
  return corrections.length === 1 ? all : `all ${all}`;
}

/** A survivor that is to be applied, and why. */
interface Link {
  survivor: Survivor;
  reason: string;
}

/** Of the spellings of one fix the shortest is taken, unless it is one that is never applied. */
function growthOf({ correction }: Survivor): number {
  return dropsClause(correction) ? Number.MAX_VALUE : correction.text.length - (correction.end - correction.start);
}

/** `agreed`: on how many inputs its rivals answer as it does, if it has any. */
function explain({ correction }: Survivor, search: Search, agreed: number | null): string {
  const { outdone, tried, corrections, survivors, couldMoveLimit } = search;
  return [
    describeCorrection(correction),
    agreed === null
      ? `Tried ${tally(search)}, and only this one passes${couldMoveLimit ? " without changing the limit" : ""}.`
      : `Tried ${tally(search)}. The ${survivors.length} that pass answer alike on ${agreed} nearby inputs.`,
    ...(outdone > 0 ? [`${plural(outdone, "other")} mended only some of the failures that it mends.`] : []),
    ...(tried.size < corrections.length
      ? ["The rest lie further from the failure, in code that passing tests run too."]
      : []),
  ].join("\n");
}

function whyUnseen({ context, targets }: FixTask): string {
  const opaque = context.contract.suites.find(
    (suite) => isJudgedByExitCode(suite) && targets.some((target) => target.suite === suite.name),
  );
  return opaque
    ? `Suite ${opaque.name} shows only an exit code. If it runs tests, add a suite that names their runner.`
    : "The failing tests were not seen to run any JavaScript, TypeScript or Python source.";
}

/** The work on one issue: a sole survivor, and then one for each other failure that runs the corrected code. */
class Inquiry {
  /** Sole survivors, each on top of the one before. */
  private readonly chain: Link[] = [];
  /** The search whose survivors are not in the chain. */
  private open: Search | null = null;
  private readonly searchedFiles = new Set<string>();

  /** `context` is the task's, with a signal that also ends at the time box. */
  constructor(
    private readonly task: FixTask,
    private readonly context: JudgeContext,
    private readonly terms: SearchTerms,
    private readonly withheld: Withheld[],
  ) {}

  async attempt(): Promise<Attempt> {
    const doubt = await this.findChain().catch((error: unknown) => {
      this.task.context.signal.throwIfAborted();
      if (error !== this.context.signal.reason) throw error;
      return this.outOfTime();
    });
    const tree = this.chain.at(-1)?.survivor.tree;
    if (doubt !== null || !tree) return this.unfixed(doubt ?? "");
    const examination = await this.task.examine(tree);
    if (!examination.accepted) {
      return {
        outcome: "unfixed",
        reason: `The judge refused ${this.describe([])}: ${firstLine(examination.feedback)}`,
      };
    }
    const reasons = this.chain.map(({ reason }) => reason);
    return { outcome: "fixed", tree, reason: reasons.join("\n") };
  }

  /** Null if the chain may be applied; otherwise why not. */
  private async findChain(): Promise<string | null> {
    this.context.progress("finding the lines that the failing tests execute");
    let next: TracedFailures | null = await traceFailures(this.context, this.task);
    if (next.lines.length === 0) return whyUnseen(this.task);
    while (next) {
      const doubt = this.chain.length < MAX_CHAIN ? await this.addLink(next) : "There are too many for one patch.";
      if (doubt !== null) return doubt;
      next = await this.relatedFailure();
    }
    return null;
  }

  private async addLink(traced: TracedFailures): Promise<string | null> {
    const search = new Search(this.context, traced);
    for (const { file } of traced.lines) this.searchedFiles.add(file);
    const slip = this.chain.length === 0 ? await findSlip(this.context, traced, search.corrections) : null;
    if (slip && (await this.terms.accepts(slip.survivor.tree))) {
      const { survivor, commit } = slip;
      const why = `That makes the source what it was at commit ${commit}, so no rival was tried.`;
      this.chain.push({ survivor, reason: `${describeCorrection(survivor.correction)}\n${why}` });
      return null;
    }
    this.open = search;
    await search.run(this.chain.length === 0 ? this.terms : { ...this.terms, giveUpAt: Number.POSITIVE_INFINITY });
    const { survivors } = search;
    const undecided = `Tried ${tally(search)}, and ${survivors.length} pass. The tests cannot tell which is right, so none was applied.`;
    if (search.isCrowded) return undecided;
    if (search.untried.length > 0) return this.outOfTime();
    const sorted = survivors.toSorted((one, other) => growthOf(one) - growthOf(other));
    if (sorted.length === 0)
      return `Tried ${tally(search)} on the lines that the failing tests execute, and none passes.`;
    const agreed = sorted.length > 1 ? await agreementOf(this.context, traced.failing, sorted) : null;
    const survivor = sorted.length > 1 ? agreed?.survivor : sorted[0];
    if (!survivor) return undecided;
    const doubt = await doubtAbout(this.context, traced, survivor);
    if (doubt) return `Tried ${tally(search)}, and one fix passes. It was not applied: ${doubt}.`;
    this.chain.push({ survivor, reason: explain(survivor, search, agreed?.inputs ?? null) });
    this.open = null;
    return null;
  }

  /** A failure that the chain has not mended, although it runs the corrected code. */
  private async relatedFailure(): Promise<TracedFailures | null> {
    const last = this.chain.at(-1)?.survivor;
    if (!last) return null;
    const corrected = this.chain.map(({ survivor }) => survivor.correction.at);
    const isCorrected = ({ file, statement }: ExecutedLine): boolean =>
      corrected.some((at) => at.file === file && at.statement.index === statement.index);
    for (const { tests: targets } of clusterFailures(testsOf(last.runs), this.context.contract)) {
      const traced = await traceFailures(this.context, { tree: last.tree, runs: last.runs, targets });
      if (traced.lines.some(isCorrected)) return traced;
    }
    return null;
  }

  private outOfTime(): string {
    const after = this.open ? `after ${tally(this.open)}` : "early";
    const isHopeful = this.chain.length > 0 || Boolean(this.open?.survivors.length);
    const result = isHopeful ? " What passes may have rivals, so it was not applied." : "";
    return `Time ran out ${after}.${result} \`agent.fix.rulesSeconds\` allows more.`;
  }

  private describe(last: Survivor[]): string {
    const survivors = [...this.chain.map(({ survivor }) => survivor), ...last];
    return survivors.map(({ correction }) => describeCorrection(correction)).join(", and ");
  }

  private async unfixed(doubt: string): Promise<Attempt> {
    const ends = (this.open?.survivors ?? []).map((end) => ({ end, last: [end] }));
    const chainEnd = this.chain.at(-1)?.survivor;
    if (ends.length === 0 && chainEnd) ends.push({ end: chainEnd, last: [] });
    const { issue, tree } = this.task;
    const offers = await Promise.all(
      ends.map(async ({ end, last }) => {
        const patch = decodeText(await patchBetween(this.context.repo, tree, end.tree));
        return { candidate: { description: this.describe(last), patch }, runs: end.runs };
      }),
    );
    this.withheld.push({ title: issue.title, tree, files: this.searchedFiles, offers });
    const candidates = offers.map(({ candidate }) => candidate);
    const isPartial = chainEnd && this.open;
    const partial =
      "One correction mends this, but another failing test runs the same code, and must be mended with it.\n";
    return { outcome: "unfixed", reason: isPartial ? partial + doubt : doubt, candidates };
  }
}

/** Tries a table of small corrections. `seconds` is the time box for all the issues of a session. */
export function rulesFixer({ seconds }: { seconds: number }): Fixer {
  const memory: TrialMemory = new Map();
  const withheld: Withheld[] = [];
  let leftMs = seconds * 1000;
  return {
    name: "rules",
    workers: 1,
    onlyRunsTests: true,
    async attempt(task: FixTask): Promise<Attempt> {
      const known = await offeredBefore(task, withheld);
      if (known) return known;
      if (leftMs <= 0)
        return { outcome: "unfixed", reason: "Time ran out first. `agent.fix.rulesSeconds` allows more." };
      const startedAt = performance.now();
      const timeBox = new AbortController();
      const timer = setTimeout(() => timeBox.abort(), Math.min(leftMs, 2 ** 31 - 1));
      const context = task.context.watchedBy({ signal: AbortSignal.any([task.context.signal, timeBox.signal]) });
      // Only the judge can run a holdout. Without any, it is enough to ask it about the last survivor.
      const hasHoldouts = context.contract.config.contract.holdout.length > 0;
      const terms: SearchTerms = {
        memory,
        giveUpAt: startedAt + leftMs / Math.min(task.issuesLeft, MAX_SHARES),
        accepts: async (tree) => !hasHoldouts || (await task.examine(tree)).accepted,
      };
      try {
        return await new Inquiry(task, context, terms, withheld).attempt();
      } finally {
        clearTimeout(timer);
        leftMs -= performance.now() - startedAt;
      }
    },
  };
}
