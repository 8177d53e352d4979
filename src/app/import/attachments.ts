import fs from "node:fs";
import path from "node:path";
import { repoPath } from "../../base/files.ts";
import { isSecretFile } from "../../base/secrets.ts";
import { kindOf } from "../../suites/attachments.ts";
import type { Attachment } from "../../suites/results.ts";
import type { RunRecorder } from "../run-recorder.ts";
import { readingsOf } from "./foreign-paths.ts";

const MAX_FILE_MEGABYTES = 25;
const MAX_TOTAL_MEGABYTES = 500;
const MAX_FILES = 2000;

/** A report can name any path. Hidden files and key files are nobody's screenshots. */
function isAllowed(folder: string, file: string): boolean {
  const relative = repoPath(folder, file);
  return relative !== null && !/(^|\/)\./.test(relative) && !isSecretFile(relative);
}

/** Copies the files that reports name into the run's folder. */
export class Attachments {
  private readonly kept = new Map<string, string>();
  private bytes = 0;

  constructor(
    private readonly root: string,
    private readonly recorder: RunRecorder,
    private readonly onLeftOut: (message: string) => void,
  ) {}

  /** Links are resolved first, so that none leads out of the report's folder and the repository. */
  private find(report: string, named: string): string | undefined {
    const folders = [path.dirname(report), this.root];
    return readingsOf(named)
      .flatMap((reading) => folders.map((folder) => path.resolve(folder, reading)))
      .filter((file) => folders.some((folder) => isAllowed(folder, file)) && fs.existsSync(file))
      .map((file) => fs.realpathSync(file))
      .find((file) => folders.some((folder) => isAllowed(folder, file)) && fs.statSync(file).isFile());
  }

  private reasonToLeave(size: number): string | null {
    if (size > MAX_FILE_MEGABYTES * 2 ** 20) return `it is over ${MAX_FILE_MEGABYTES} MB`;
    const isFull = this.kept.size >= MAX_FILES || this.bytes + size > MAX_TOTAL_MEGABYTES * 2 ** 20;
    return isFull ? `a run keeps ${MAX_FILES} attachments and ${MAX_TOTAL_MEGABYTES} MB at most` : null;
  }

  /** Returns the reason, if the file is not kept. */
  private async copy(file: string): Promise<string | null> {
    const { size } = fs.statSync(file);
    const reason = this.reasonToLeave(size);
    if (reason) return reason;
    const bytes = await fs.promises.readFile(file).catch(() => null);
    if (!bytes) return "it cannot be read";
    const name = `attachments/${this.kept.size + 1}-${path
      .basename(file)
      .replace(/[^\w.-]+/g, "_")
      .slice(-100)}`;
    await this.recorder.addAttachment(name, bytes);
    this.kept.set(file, name);
    this.bytes += size;
    return null;
  }

  /** Returns those that were kept. */
  async keep(report: string, named: readonly string[]): Promise<Attachment[]> {
    const names = new Map<string, string>();
    for (const given of named) {
      const file = this.find(report, given);
      const absent = "it is hidden, or is not in the report's folder or the repository";
      const reason = file ? !this.kept.has(file) && (await this.copy(file)) : absent;
      if (reason) this.onLeftOut(`${given} was not kept: ${reason}.`);
      const name = file && this.kept.get(file);
      if (name) names.set(name, path.basename(file));
    }
    return [...names].map(([file, name]) => ({ name, kind: kindOf(name), file }));
  }
}
