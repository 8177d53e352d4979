import path from "node:path";
import type { JunitCase } from "../runners/junit/document.ts";
import type { ReportedCase } from "../runners/plan.ts";

/** A JUnit report names the file from the tests' root, and counts an expected failure as a pass. */
function keyOf(file: string, titles: string, { project, status }: ReportedCase): string {
  const name = titles.replace(`[${project}] `, "").replaceAll(" › ", " > ");
  return [project ?? "", path.posix.basename(file.replaceAll("\\", "/")), name, status === "failed"].join("\0");
}

/** Playwright is often set to write both kinds of report. Each test of a blob stands for one JUnit case that agrees. */
export class ToldTwice {
  private readonly inBlobs = new Map<string, number>();

  noteInBlob(found: ReportedCase): void {
    const key = keyOf(found.file ?? "", found.name, found);
    this.inBlobs.set(key, (this.inBlobs.get(key) ?? 0) + 1);
  }

  /** True as often as the blobs held that result. */
  take(found: JunitCase): boolean {
    if (this.inBlobs.size === 0) return false;
    const [file = "", titles = ""] = found.titles?.slice(-2) ?? [];
    const key = keyOf(file, titles, found);
    const count = this.inBlobs.get(key) ?? 0;
    if (count > 0) this.inBlobs.set(key, count - 1);
    return count > 0;
  }
}
