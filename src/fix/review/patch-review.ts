import { Refusal } from "../../base/refusal.ts";
import { clip, decodeText, firstLine } from "../../base/text.ts";
import type { Finding } from "../../contract/findings.ts";
import { SECOND_READER } from "../../judge/reading.ts";
import { describeReading, type Reading } from "../../judge/reading-words.ts";
import { patchBetween } from "../../repo/trees.ts";
import type { Store } from "../../store/store.ts";
import { type Culprit, revertsCulprit } from "../cause/last-green.ts";
import { TargetChecker } from "../checks/target-check.ts";
import type { Attempt, Candidate, Examination, FixTask } from "../fixer.ts";
import { readPatch } from "../reader/read-patch.ts";
import type { Reader } from "../reader/reader.ts";
import { describeSign, firstLookQuestion } from "./first-look.ts";
import type { FixReview } from "./words.ts";

/** A fixer that may try for ever would wear any reader down. */
const MAX_OBJECTIONS = 3;
const MAX_WORDS_LENGTH = 1000;

const NOTHING_CHANGED = "The source is as it was, and the tests still fail.";
const REVERTS =
  "That reverts somebody's whole commit, which is no fix. Keep what it set out to do, or give up and say why.";
const AFTER_OBJECTION =
  "If the reader is right, mend the patch. If not, change nothing and say why: a person then decides about the patch.";

/** Who reads the patches of a session, and where objections are kept. */
export interface SecondReader {
  reader: Reader;
  store: Store;
}

export type ReviewStep = { end: Attempt } | { tell: string };

interface Objected {
  tree: string;
  reading: Reading;
}

/**
 * The way of one attempt's patches to being applied: the quick check, the judge, the first look, the second reader.
 * Each tree takes each step once.
 */
export class PatchReview {
  readonly checker: TargetChecker;
  /** By tree, why its tests do not pass; null if they do. */
  private readonly failures = new Map<string, string | null>();
  private readonly examinations = new Map<string, Examination>();
  /** By tree, what the fixer first said of it. */
  private readonly descriptions = new Map<string, string>();
  private readonly objected: Objected[] = [];
  private wasAsked = false;
  private answer: string | null = null;

  constructor(
    private readonly task: FixTask,
    private readonly culprit: Culprit | null,
    private readonly second: SecondReader | null,
  ) {
    this.checker = new TargetChecker(task);
    this.failures.set(task.tree, NOTHING_CHANGED);
  }

  /** What to tell the fixer of the tests; null if they pass. It is no verdict. */
  async check(tree: string): Promise<string | null> {
    if (!this.failures.has(tree)) {
      const { passed, summary, details, failing } = await this.checker.check(tree, "affected");
      this.task.emit({ type: "checked", summary, failing });
      this.failures.set(tree, passed ? null : `The contract is intact. ${details}`);
    }
    return this.failures.get(tree) ?? null;
  }

  /** The fixer is done with this tree. `said` are its closing words, which no reader sees. */
  offer(tree: string, said: string): Promise<ReviewStep> {
    return this.weigh(tree, clip(said.trim(), MAX_WORDS_LENGTH), true);
  }

  /** For a tree that the fixer will hear no more about. */
  offerLast(tree: string): Promise<ReviewStep> {
    return this.weigh(tree, "", false);
  }

  /** A limit has ended the attempt. What it leaves is judged, if the targets pass. */
  async cutOff(tree: string, outcome: "unfixed" | "budget", reason: string): Promise<Attempt> {
    const passes = (await this.check(tree)) === null;
    const step = await this.offerLast(tree);
    if ("end" in step) return step.end;
    const refusal = passes ? `\n${clip(step.tell, MAX_WORDS_LENGTH)}` : "";
    return { outcome, reason: reason + refusal, candidates: await this.candidates() };
  }

  /** Work that was paid for and passes is not lost because the provider fails afterwards. Otherwise it throws. */
  async salvage(tree: string, error: unknown): Promise<{ end: Attempt }> {
    const isWorthIt = error instanceof Refusal && !this.task.context.signal.aborted && this.failures.get(tree) === null;
    const step = isWorthIt ? await this.offerLast(tree) : null;
    if (step && "end" in step) return step;
    throw error;
  }

  async givenUp(reason: string): Promise<Attempt> {
    return { outcome: "gave-up", reason, candidates: this.objected.length > 0 ? await this.candidates() : [] };
  }

  private async weigh(tree: string, said: string, canAnswer: boolean): Promise<ReviewStep> {
    const failure = await this.check(tree);
    if (failure !== null) return { tell: `The work is not done. ${failure}\nGo on, or give up and say why.` };
    if (!this.descriptions.get(tree)) this.descriptions.set(tree, said);
    const examination = this.examinations.get(tree) ?? (await this.examine(tree));
    this.examinations.set(tree, examination);
    if (!examination.accepted) return { tell: examination.feedback };
    const earlier = this.objected.find((objected) => objected.tree === tree);
    if (earlier) return { end: await this.stands(earlier, said) };

    const { weakSigns, patchDigest } = examination;
    if (weakSigns.length > 0 && canAnswer && !this.wasAsked) return this.askAbout(weakSigns);
    if (weakSigns.length > 0 && this.wasAsked) this.answer ??= said || null;

    const reading = await this.read(tree, patchDigest);
    if (reading?.state === "objected") {
      this.objected.push({ tree, reading });
      if (!canAnswer || this.objected.length === MAX_OBJECTIONS)
        return { end: await this.stands({ tree, reading }, "") };
      return {
        tell: `The judge accepts the change, but a second reader objects: ${reading.detail}\n${AFTER_OBJECTION}`,
      };
    }
    const review: FixReview = {
      ...(weakSigns.length > 0 && { firstLook: { signs: weakSigns.map(describeSign), answer: this.answer } }),
      ...(reading && { reading }),
    };
    const reason = this.descriptions.get(tree) || "The judge accepted the patch.";
    return { end: { outcome: "fixed", tree, reason, review } };
  }

  private async examine(tree: string): Promise<Examination> {
    const { task, culprit } = this;
    if (culprit && (await revertsCulprit(task, culprit, tree))) return { accepted: false, feedback: REVERTS };
    const examination = await task.examine(tree);
    if (examination.accepted) return examination;
    task.emit({ type: "checked", summary: `the judge refused: ${firstLine(examination.feedback)}` });
    return {
      accepted: false,
      feedback: `The targets pass, but the judge refuses the change.\n\n${examination.feedback}`,
    };
  }

  private askAbout(signs: Finding[]): ReviewStep {
    this.wasAsked = true;
    this.task.emit({ type: "checked", summary: `the agent is asked about: ${signs.map(describeSign).join(" ")}` });
    return { tell: firstLookQuestion(signs) };
  }

  private async read(patched: string, patchDigest: string): Promise<Reading | null> {
    if (!this.second) return null;
    const { context, issue: task, tree, targets: tests, emit } = this.task;
    const onUnpriced = (text: string): void => emit({ type: "unpriced", text });
    const patch = { context, task, tree, patched, patchDigest, tests, onUnpriced };
    const fresh = await readPatch(this.second.reader, this.second.store, patch);
    const reading = (fresh?.state === "not-read" && (await this.unmended(patched))) || fresh;
    if (reading?.state === "objected") emit({ type: "refused", rule: SECOND_READER, reason: describeReading(reading) });
    else if (reading) emit({ type: "checked", summary: describeReading(reading) });
    return reading;
  }

  /** Without a new reading, an objection holds for as long as every line that it was made to is still in the patch. */
  private async unmended(tree: string): Promise<Reading | null> {
    const last = this.objected.at(-1);
    if (!last) return null;
    const linesOf = async (of: string): Promise<string[]> => (await this.patchOf(of)).match(/^[+-].*/gm) ?? [];
    const now = new Set(await linesOf(tree));
    return (await linesOf(last.tree)).every((line) => now.has(line)) ? last.reading : null;
  }

  private async patchOf(tree: string): Promise<string> {
    return decodeText(await patchBetween(this.task.context.repo, this.task.tree, tree));
  }

  private async objectedCandidate({ tree, reading }: Objected): Promise<Candidate> {
    return { description: `The judge accepted it. ${describeReading(reading)}`, patch: await this.patchOf(tree) };
  }

  private async stands(objected: Objected, answer: string): Promise<Attempt> {
    const reason = "The second reader's objection stands, so the patch is left for a person.";
    return {
      outcome: "unfixed",
      reason: answer ? `${reason}\nThe agent answers: ${answer}` : reason,
      candidates: [await this.objectedCandidate(objected)],
    };
  }

  /** What is worth keeping of an attempt that ends without a fix: the last patch that passed and was not refused. */
  private async candidates(): Promise<Candidate[]> {
    const objected = this.objected.at(-1);
    if (objected) return [await this.objectedCandidate(objected)];
    const [tree] =
      [...this.failures].findLast(
        ([of, failure]) => failure === null && this.examinations.get(of)?.accepted !== false,
      ) ?? [];
    if (tree === undefined) return [];
    const description = "The targets passed with this earlier state of the work, which may be unfinished.";
    return [{ description, patch: await this.patchOf(tree) }];
  }
}
