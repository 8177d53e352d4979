import { unique } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { ruleApplies } from "../../config/rule-settings.ts";
import { SECOND_READER } from "../../judge/reading.ts";
import type { Reading } from "../../judge/reading-words.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { isHoldout, type SuiteTest } from "../../judge/test-inventory.ts";
import { diffTrees, readChanges, readTexts } from "../../repo/trees.ts";
import { appendAudit, findAudit } from "../../store/audit.ts";
import { Cache } from "../../store/cache.ts";
import type { Store } from "../../store/store.ts";
import { fileOfTest, MAX_DIFF_LENGTH, READER_RULES, readerPrompt } from "./prompt.ts";
import type { Reader, ReaderAnswer, ReaderQuestion } from "./reader.ts";
import { understand } from "./reply.ts";

/** The action in the audit log under which an objection is kept. */
const OBJECT = "object";

export interface PatchToRead extends Omit<ReaderQuestion, "system" | "prompt"> {
  patched: string;
  /** The judge's name for the patch. */
  patchDigest: string;
  /** The tests that it turned green. */
  tests: readonly SuiteTest[];
}

/** A reader that cannot be reached gives no reading. Only a stop ends the work. */
async function answerOf(reader: Reader, question: ReaderQuestion): Promise<ReaderAnswer> {
  try {
    return await reader.ask(question);
  } catch (error) {
    question.context.signal.throwIfAborted();
    if (error instanceof Refusal) return { problem: error.message.replaceAll("\n", " ") };
    throw error;
  }
}

async function askAbout(reader: Reader, patch: PatchToRead, prompt: string): Promise<Omit<Reading, "by">> {
  const scrub = scrubberOf(patch.context);
  const answer = await answerOf(reader, { ...patch, system: READER_RULES, prompt });
  if ("problem" in answer) return { state: "not-read", detail: scrub(answer.problem) };
  return understand(scrub(answer.text), `${READER_RULES}\n${prompt}`);
}

/**
 * Null where there is nothing to read: no source changed, a person has accepted the patch, or the rule is off.
 * An objection is kept for good, so that asking again cannot make it go away. It may reach a fixer, so the reader
 * sees no holdout.
 */
export async function readPatch(reader: Reader, store: Store, patch: PatchToRead): Promise<Reading | null> {
  const { context, tree, patched, patchDigest } = patch;
  const { repo, contract } = context;
  const changed = (await diffTrees(repo, tree, patched)).filter(
    ({ path }) => !contract.isHoldout(path) && ruleApplies(contract.config, SECOND_READER, path),
  );
  if (changed.every(({ path }) => contract.isTestSide(path)) || (await context.isAccepted(patchDigest))) return null;
  const kept = await findAudit(store, OBJECT, patchDigest);
  if (kept) return { by: kept.actor, state: "objected", detail: kept.reason ?? "" };

  const by = reader.name;
  const tests = patch.tests.filter((test) => !isHoldout(contract, test));
  const files = unique(tests.map(fileOfTest)).filter((file) => file && !contract.isHoldout(file));
  const [changes, texts] = await Promise.all([readChanges(repo, changed), readTexts(repo, patched, files)]);
  const prompt = readerPrompt({ changes, tests, texts });
  if (prompt === null) return { by, state: "not-read", detail: `its diff is over ${MAX_DIFF_LENGTH} characters.` };
  const unopposed = new Cache<Reading>(repo.stateDir, "readings");
  const known = unopposed.get([by, prompt]);
  if (known) return known;

  context.progress(`${by} reads the patch`);
  const reading = { by, ...(await askAbout(reader, patch, scrubberOf(context)(prompt))) };
  if (reading.state === "no-objection") unopposed.set([by, prompt], reading);
  if (reading.state === "objected")
    await appendAudit(store, { actor: by, action: OBJECT, subject: patchDigest, reason: reading.detail });
  return reading;
}
