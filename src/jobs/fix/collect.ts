import path from "node:path";
import { writeAtomically } from "../../base/files.ts";
import { Refusal } from "../../base/refusal.ts";
import { showSession } from "../../fix/lifecycle/sessions.ts";
import { sessionFolder } from "../../fix/lifecycle/start.ts";
import type { SessionRecord } from "../../fix/session-record.ts";
import { currentRecord } from "../../fix/stored-record.ts";
import { shortId } from "../../runs/run-record.ts";
import { readFamily, readJob } from "../../store/jobs.ts";
import { putOnBranch } from "../delivery/branch.ts";
import type { Jobs } from "../jobs.ts";
import { type Delivered, resultOf } from "../payloads.ts";

export interface Collected {
  /** With its folder and its candidates' files in this clone. */
  session: SessionRecord;
  /** `patch` is a file that `git apply` takes. There is no branch where `.git` is read-only. */
  results: { branch: string | null; patch: string }[];
}

async function closedWith({ store }: Jobs, id: string): Promise<Delivered> {
  const family = await readFamily(store, (await readJob(store, id))?.family_id ?? "");
  const close = family.find(({ kind }) => kind === "close");
  const result = close?.state === "done" && resultOf<Delivered>(close);
  if (result) return result;
  throw new Refusal("SESSION_STATE", {
    problem: `Session ${shortId(id)} ${close ? "has not ended" : "was not queued, and wrote its fixes into a working tree"}.`,
    remedy: close ? "`fairgreen jobs` shows how far it is." : `\`fairgreen report ${shortId(id)}\` shows them.`,
  });
}

/** Brings what a queued session found into this clone, as branches and as patch files. */
export async function collectSession(jobs: Jobs, idPart: string): Promise<Collected> {
  const { repo, store } = jobs;
  const { id } = await showSession(store, idPart);
  const { source, parcels } = await closedWith(jobs, id);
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
  for (const parcel of parcels) {
    const patch = keep(`${path.posix.basename(parcel.branch)}.patch`, await store.blobs.get(parcel.patch));
    results.push({ branch: repo.isReadOnly ? null : await putOnBranch(jobs, source, parcel), patch });
  }
  return { session, results };
}
