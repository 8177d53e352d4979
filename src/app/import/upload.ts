import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { errorCode, Refusal } from "../../base/refusal.ts";
import type { Invocation } from "../invocation.ts";
import type { RunRecord } from "../runs/run-record.ts";
import { type ImportRequest, importReports } from "./import.ts";

export interface UploadedFile {
  /** Its path in the sender's checkout. */
  name: string;
  stream(): AsyncIterable<Uint8Array>;
}

export interface Upload extends Pick<ImportRequest, "commit" | "branch"> {
  reports: UploadedFile[];
  attachments: UploadedFile[];
}

const MAX_FILES = 5000;
const UNUSABLE_NAME = /^(EEXIST|EISDIR|ENOTDIR|ENAMETOOLONG|ERR_INVALID_ARG_VALUE)$/;

/** Below the folder, whatever the sender called it. Shards often share a name, so a repeat is numbered. */
async function save(folder: string, upload: UploadedFile, taken: Map<string, number>): Promise<string> {
  const name = path.posix.join("/", upload.name.replaceAll("\\", "/")).slice(1);
  const repeats = taken.get(name) ?? 0;
  taken.set(name, repeats + 1);
  const file = path.join(folder, repeats === 0 ? name : name.replace(/(\.\w+)?$/, ` (${repeats + 1})$1`));
  try {
    await fs.promises.mkdir(path.dirname(file), { recursive: true });
    await fs.promises.writeFile(file, upload.stream(), { flag: "wx" });
    return file;
  } catch (error) {
    if (!UNUSABLE_NAME.test(errorCode(error) ?? "")) throw error;
    throw new Refusal("NAME_INVALID", {
      problem: `"${upload.name.slice(0, 200)}" cannot be the name of a file.`,
      remedy: "Name each file by its path in your checkout.",
    });
  }
}

/** Records reports that were sent from another machine. */
export async function importUpload(from: Invocation, { reports, attachments, ...tested }: Upload): Promise<RunRecord> {
  if (reports.length + attachments.length > MAX_FILES) {
    throw new Refusal("BODY_TOO_LARGE", { problem: `That is over ${MAX_FILES} files.`, remedy: "Send less at once." });
  }
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "fairgreen-upload-")));
  try {
    const [files, taken] = [[] as string[], new Map<string, number>()];
    for (const upload of [...reports, ...attachments]) files.push(await save(folder, upload, taken));
    return await importReports(from, { ...tested, reports: files.slice(0, reports.length), uploadedTo: folder });
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
