import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { sha256OfFile } from "../base/files.ts";
import { errorCode, Refusal } from "../base/refusal.ts";
import { inScratchFolder } from "../base/scratch.ts";
import { sha256 } from "../base/text.ts";
import { openRepo } from "../repo/repo.ts";
import { loadRun } from "../runs/history.ts";
import type { Invocation } from "../runs/invocation.ts";
import type { RunRecord } from "../runs/run-record.ts";
import { listRunRows } from "../store/runs.ts";
import { openStore } from "../store/store.ts";
import { importReports, type Tested } from "./import.ts";

export interface UploadedFile {
  kind: "report" | "attachment";
  /** Its path in the sender's checkout. */
  name: string;
  content: Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
}

interface Upload extends Tested {
  /** Each is saved before the next is asked for. */
  files: AsyncIterable<UploadedFile>;
}

const MAX_FILES = 5000;
/** A sender that got no answer tries again within this time, and within so many other runs. */
const RETRY_MS = 3_600_000;
const RETRY_RUNS = 200;
const UNUSABLE_NAME = /^(EEXIST|EISDIR|ENOTDIR|ENAMETOOLONG|ERR_INVALID_ARG_VALUE)$/;

/** Below the folder, whatever the sender called it. Shards often share a name, so a repeat is numbered. */
async function save(folder: string, upload: UploadedFile, taken: Map<string, number>): Promise<string> {
  const name = path.posix.join("/", upload.name.replaceAll("\\", "/")).slice(1);
  const repeats = taken.get(name) ?? 0;
  taken.set(name, repeats + 1);
  const file = path.join(folder, repeats === 0 ? name : name.replace(/(\.\w+)?$/, ` (${repeats + 1})$1`));
  try {
    await fs.promises.mkdir(path.dirname(file), { recursive: true });
    await fs.promises.writeFile(file, upload.content, { flag: "wx" });
    return file;
  } catch (error) {
    if (!UNUSABLE_NAME.test(errorCode(error) ?? "")) throw error;
    throw new Refusal("NAME_INVALID", {
      problem: `"${upload.name.slice(0, 200)}" cannot be the name of a file.`,
      remedy: "Name each file by its path in your checkout.",
    });
  }
}

/** Returns where the reports are. */
async function saveAll(folder: string, files: Upload["files"]): Promise<string[]> {
  const reports: string[] = [];
  const taken = new Map<string, number>();
  let count = 0;
  for await (const upload of files) {
    if (++count > MAX_FILES) {
      throw new Refusal("BODY_TOO_LARGE", {
        problem: `That is over ${MAX_FILES} files.`,
        remedy: "Send less at once.",
      });
    }
    const file = await save(folder, upload, taken);
    if (upload.kind === "report") reports.push(file);
  }
  return reports;
}

async function receiptFor(folder: string, { commit, branch }: Tested): Promise<string> {
  const files: [name: string, hash: string][] = [];
  for (const name of globSync("**", { cwd: folder, dot: true }).sort())
    files.push([name, await sha256OfFile(path.join(folder, name))]);
  return `${JSON.stringify({ commit, branch, files })}\n`;
}

async function earlierUpload({ cwd }: Invocation, receipt: string): Promise<RunRecord | null> {
  const store = await openStore(await openRepo(cwd));
  const hash = sha256(receipt);
  const rows = await listRunRows(store, RETRY_RUNS);
  const row = rows.find(({ evidence }) => evidence.includes(hash));
  if (!row || Date.now() - Date.parse(row.started_at) > RETRY_MS) return null;
  // Once the branch has had another verdict, the same words are news again.
  const isOutdated = rows.some(
    ({ id, branch, verdict }) => id > row.id && branch === row.branch && verdict !== row.verdict,
  );
  return isOutdated ? null : (await loadRun(store, row.id)).record;
}

/** Records reports that were sent from another machine. The same again gives the same run. */
export function importUpload(from: Invocation, { files, ...tested }: Upload): Promise<RunRecord> {
  return inScratchFolder("upload", async (folder) => {
    const reports = await saveAll(folder, files);
    const receipt = await receiptFor(folder, tested);
    return (
      (await earlierUpload(from, receipt)) ??
      (await importReports(from, { ...tested, reports, uploadedTo: folder, receipt }))
    );
  });
}
