import { chunksOf, groupBy, listSome } from "../base/lists.ts";
import { messageOf } from "../base/refusal.ts";
import { clip } from "../base/text.ts";
import type { ReportedCase } from "../runners/plan.ts";
import { BlobReport } from "../runners/playwright/blob-report.ts";
import { parseNotes } from "../runners/playwright/note-shapes.ts";
import { AS_ATTACHMENTS } from "../runners/playwright/runtime/locator-notes.ts";
import type { Attachment, Doubt } from "../runners/results.ts";
import { BATCH } from "../store/paging.ts";
import type { Places } from "../suites/normalize.ts";
import type { PageEvidence } from "../triage/breakage.ts";
import type { Attachments } from "./attachments.ts";
import { BlobArchive } from "./blob-archive.ts";

const MAX_NOTES_BYTES = 5_000_000;

export type Shard = NonNullable<BlobReport["shard"]>;

export interface CaseWithEvidence extends PageEvidence {
  found: ReportedCase;
  attachments: Attachment[];
}

interface Destination {
  places: Places;
  attachments: Attachments;
  signal: AbortSignal;
  add(batch: CaseWithEvidence[]): Promise<void>;
}

export interface BlobOutcome extends Partial<Pick<BlobReport, "shard" | "commit">> {
  doubt: Doubt | null;
  isOtherZip?: true;
}

const NOT_A_BLOB: Doubt = {
  cause: "unreadable",
  message: "It is a zip, but not a blob report of Playwright. If it holds reports, unpack it and name those.",
};

function unreadable(error: unknown): BlobOutcome {
  const problem = clip(messageOf(error), 200).replace(/\.$/, "");
  return { doubt: { cause: "unreadable", message: `It cannot be read: ${problem}. Check the job that wrote it.` } };
}

async function keep(
  { attachments = [] }: ReportedCase,
  { archive, report, file }: { archive: BlobArchive; report: BlobReport; file: string },
  to: Attachments,
): Promise<Attachment[]> {
  const kept: Attachment[] = [];
  for (const attachment of attachments.filter(({ name }) => name !== AS_ATTACHMENTS)) {
    const body = report.bodies.get(attachment.path);
    const size = body?.length ?? archive.sizeOf(attachment.path);
    if (size === undefined) {
      to.leaveOut(attachment.name, report.whyAbsent(attachment.path));
      continue;
    }
    const read = async (): Promise<Buffer> => body ?? archive.read(attachment.path);
    const one = await to.keepPacked(attachment, { key: `${file}\0${attachment.path}`, size, read });
    if (one) kept.push(one);
  }
  return kept;
}

async function pageEvidence(
  { attachments = [], status }: ReportedCase,
  archive: BlobArchive,
  report: BlobReport,
): Promise<PageEvidence> {
  const read = async (name: string): Promise<Buffer | undefined> => {
    const { path = "" } = attachments.findLast((each) => each.name === name) ?? {};
    const fits = (archive.sizeOf(path) ?? Number.POSITIVE_INFINITY) <= MAX_NOTES_BYTES;
    return report.bodies.get(path) ?? (fits ? archive.read(path).catch(() => undefined) : undefined);
  };
  const [notes, outline] = [await read(AS_ATTACHMENTS), status === "failed" ? await read("error-context") : undefined];
  return { notes: notes && parseNotes(notes), outline: outline?.toString() };
}

/** Adds the tests of one of Playwright's blob reports, with their evidence. One that cannot be read adds nothing. */
export async function readBlob(file: string, { places, attachments, signal, add }: Destination): Promise<BlobOutcome> {
  // A test file that this clone lacks keeps its path from the tests' root.
  const report = new BlobReport((rootDir, named) => places.locate(`${rootDir}/${named}`) ?? named);
  const archive = await BlobArchive.open(file).catch(unreadable);
  if (!(archive instanceof BlobArchive)) return archive;
  try {
    if (!archive.isReport) return { doubt: NOT_A_BLOB, isOtherZip: true };
    const failure = await archive.readInto(report, signal).catch(unreadable);
    signal.throwIfAborted();
    if (failure) return failure;
    const { cases, doubt } = report.conclude();
    // The limit on attachments is spent on failures first.
    const failedFirst = cases.toSorted((one, other) => Number(!one.error) - Number(!other.error));
    const kept = new Map<ReportedCase, Attachment[]>();
    for (const found of failedFirst) kept.set(found, await keep(found, { archive, report, file }, attachments));
    for (const batch of chunksOf(cases, BATCH)) {
      const whole: CaseWithEvidence[] = [];
      for (const found of batch)
        whole.push({ found, attachments: kept.get(found) ?? [], ...(await pageEvidence(found, archive, report)) });
      await add(whole);
    }
    return { doubt, shard: report.shard, commit: report.commit };
  } finally {
    archive.close();
  }
}

/** A job that died wrote no report, and its tests may have failed. Several sets of shards may be imported together. */
export function missingShards(shards: readonly Shard[]): Doubt | null {
  const missing = [...groupBy(shards, ({ total }) => total)].flatMap(([total, present]) => {
    const seen = new Set(present.map(({ current }) => current));
    const numbers = Array.from({ length: Math.min(total, 10_000) }, (_, index) => index + 1);
    return numbers.filter((number) => !seen.has(number)).map((number) => `${number}/${total}`);
  });
  const message = `No report is there for shard ${listSome(missing)}. Import all the shards of a run together.`;
  return missing.length > 0 ? { cause: "unreadable", message } : null;
}
