import fs from "node:fs";
import path from "node:path";
import { errorCode, Refusal } from "../base/refusal.ts";
import { inScratchFolder } from "../base/scratch.ts";
import type { Invocation } from "../runs/invocation.ts";
import type { RunRecord } from "../runs/run-record.ts";
import { type ImportRequest, importReports } from "./import.ts";

export interface UploadedFile {
  kind: "report" | "attachment";
  /** Its path in the sender's checkout. */
  name: string;
  content: Iterable<Uint8Array> | AsyncIterable<Uint8Array>;
}

interface Upload extends Pick<ImportRequest, "commit" | "branch"> {
  /** Each is saved before the next is asked for. */
  files: AsyncIterable<UploadedFile>;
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

/** Records reports that were sent from another machine. */
export function importUpload(from: Invocation, { files, ...tested }: Upload): Promise<RunRecord> {
  return inScratchFolder("upload", async (folder) =>
    importReports(from, { ...tested, reports: await saveAll(folder, files), uploadedTo: folder }),
  );
}
