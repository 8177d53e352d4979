import fs from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { readText, writeAtomically } from "../../base/files.ts";
import { amendmentsFile } from "../../contract/amendments.ts";
import { changeReview, type OpenReview, readReview, reviewFile } from "../../contract/requests.ts";
import { dropSeal, readSeals, readSessionSeal, type Seal, saveSeal, sealsFolder } from "../../contract/seal.ts";
import type { Repo } from "../../repo/repo.ts";
import { readLines } from "../../repo/turn-log.ts";
import { movesFile, type PersonsMove } from "../../runs/tell-hooks.ts";
import { type Blame, blame, changedAt, type Span } from "./activity.ts";

/** What a person has decided about the contract. */
export interface DecidedTerms {
  seals: Seal[];
  sessionSeal: Seal | null;
  amendments: string | null;
  review?: OpenReview | null;
}

export function readTerms(repo: Repo): DecidedTerms {
  return {
    seals: readSeals(repo),
    sessionSeal: readSessionSeal(repo),
    amendments: readText(amendmentsFile(repo)),
    review: readReview(repo),
  };
}

export async function restoreTerms(
  repo: Repo,
  { seals, sessionSeal, amendments, review = null }: DecidedTerms,
): Promise<void> {
  await changeReview(repo, () => review);
  for (const seal of readSeals(repo)) await dropSeal(repo, seal);
  for (const seal of [...seals, ...(sessionSeal ? [sessionSeal] : [])]) await saveSeal(repo, seal);
  if (amendments === null) fs.rmSync(amendmentsFile(repo), { force: true });
  else writeAtomically(amendmentsFile(repo), amendments);
}

/** The moves after `since`. A seal that came or went with no command to show for it is one too, as is a review that went. */
export function movesSince(repo: Repo, since: number, known: DecidedTerms): PersonsMove[] {
  const moves = readLines<PersonsMove>(movesFile(repo)).filter(({ at }) => at > since);
  const [before, now] = [known.seals, readSeals(repo)].map((seals) => seals.map(({ sealedAt }) => sealedAt));
  if (moves.length > 0) return moves;
  const unexplained = (file: string, action: string): PersonsMove[] => [
    { at: Math.floor(changedAt(file)), action, ancestors: null },
  ];
  if (!isDeepStrictEqual(before, now)) return unexplained(sealsFolder(repo), "a change to the seal");
  return known.review && !readReview(repo) ? unexplained(reviewFile(repo), "closing the review") : [];
}

/** A move is the person's if no call could have made it, or if it came from a terminal outside the client. */
export function blameMove(spans: readonly Span[], { at, ancestors }: PersonsMove): Blame {
  const isOutside = ancestors && !spans.some(({ clientPid }) => clientPid && ancestors.includes(clientPid));
  return isOutside ? { on: "unclear" } : blame(spans, at);
}
