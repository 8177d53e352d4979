import path from "node:path";
import { writeAtomically } from "../../base/files.ts";
import { Refusal } from "../../base/refusal.ts";
import { showSession } from "../../fix/lifecycle/sessions.ts";
import { sessionFolder } from "../../fix/lifecycle/start.ts";
import type { SessionRecord } from "../../fix/session-record.ts";
import { currentRecord } from "../../fix/stored-record.ts";
import { shortId } from "../../runs/run-record.ts";
import { readFamily, readJob } from "../../store/jobs.ts";
import type { Store } from "../../store/store.ts";
import { putOnBranchIfAlone } from "../delivery/branch.ts";
import type { Jobs } from "../jobs.ts";
import { type BranchPatch, type Delivered, type JobSource, payloadOf, resultOf } from "../payloads.ts";

export interface Collected {
  /** With its folder and its candidates' files in this clone. */
  session: SessionRecord;
  /** `patch` is a file that `git apply` takes. A fix of uncommitted lines has no branch. */
  results: { branch: string | null; patch: string }[];
}

/** What a queued session handed over, and the blob of its plan. */
export async function closedWith(
  store: Store,
  id: string,
): Promise<{ source: JobSource; changes: BranchPatch[]; plan: string }> {
  const family = await readFamily(store, (await readJob(store, id))?.family_id ?? "");
  const close = family.find(({ kind }) => kind === "close");
  const result = close?.state === "done" && resultOf<Delivered>(close);
  if (result) return { source: result.source, changes: result.parcels, plan: payloadOf<"close">(close).plan };
  throw new Refusal("SESSION_STATE", {
    problem: `Session ${shortId(id)} ${close ? "has not ended" : "was not queued, and wrote its fixes into a working tree"}.`,
    remedy: close ? "`fairgreen jobs` shows how far it is." : `\`fairgreen report ${shortId(id)}\` shows them.`,
  });
}

/** Brings what a queued session found into this clone, as branches and as patch files. */
export async function collectSession(jobs: Jobs, idPart: string): Promise<Collected> {
  const { repo, store } = jobs;
  const { id } = await showSession(store, idPart);
  const { source, changes } = await closedWith(store, id);
  const session = { ...(await currentRecord(store, id)), folder: sessionFolder(repo, id) };
  const keep = (name: string, content: string | Buffer): string => {
    writeAtomically(path.join(session.folder, name), content);
    return path.join(session.folder, name);
  };
  session.issues.forEach(({ candidates }, issue) => {
    candidates.forEach((candidate, at) => {
      candidate.file = keep(`issue-${issue + 1}-candidate-${at + 1}.patch`, candidate.patch);
    });
  });
  const results: Collected["results"] = [];
  for (const change of changes) {
    const patch = keep(`${path.posix.basename(change.branch)}.patch`, await store.blobs.get(change.patch));
    results.push({ branch: await putOnBranchIfAlone(jobs, source, change), patch });
  }
  return { session, results };
}

/** All of a session's fixes, as one text that `git apply` takes. */
export async function patchOfSession(store: Store, idPart: string): Promise<Buffer> {
  const { id, queued, issues } = await showSession(store, idPart);
  if (!queued) return Buffer.from(issues.map(({ patch }) => patch ?? "").join(""));
  const { changes } = await closedWith(store, id);
  return Buffer.concat(await Promise.all(changes.map(({ patch }) => store.blobs.get(patch))));
}

export function takingText(id: string, results: Collected["results"]): string {
  const places = results.map(({ branch, patch }) => `${branch ? `Branch ${branch}, patch` : "Patch"} ${patch}`);
  return results.length > 0
    ? `${places.join("\n")}\nTo take it into your files: fairgreen sessions apply ${shortId(id)}`
    : "";
}
