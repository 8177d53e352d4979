import path from "node:path";
import { lstat } from "../base/files.ts";
import { plural } from "../base/text.ts";
import type { Suite } from "../config/suite-schema.ts";
import type { Activity } from "../runners/plan.ts";
import { Cache } from "../store/cache.ts";
import type { RunWatcher } from "../suites/run-suite.ts";

const MIN_PATIENCE_MS = 30_000;

/** How much slower than its record a file may be, as on a busy machine. */
const SLOWDOWN = 20;

/** What earlier runs of a suite showed. */
interface PaceRecord {
  tests: number | null;
  /** By test file: its size, and the longest that a run was silent while the file was open. */
  files: Record<string, [size: number, silenceMs: number]>;
}

/** Tells how far a run of a suite has come, and whether it hangs. `folder` holds the files that it runs. */
export class Pace implements RunWatcher {
  private readonly cache: Cache<PaceRecord>;
  private readonly key: unknown;

  constructor(
    private readonly suite: Suite,
    { stateDir }: { stateDir: string },
    private readonly folder: string,
    private readonly progress: (step: string) => void,
  ) {
    this.cache = new Cache(stateDir, "paces");
    this.key = [suite.name, suite.runner, suite.cwd];
  }

  private get record(): PaceRecord {
    return this.cache.get(this.key) ?? { tests: null, files: {} };
  }

  private sizeOf(file: string): number {
    return lstat(path.join(this.folder, file))?.size ?? -1;
  }

  /** An edited file may have gained a slow test, so its record no longer counts. */
  private silenceOf({ files }: PaceRecord, file: string): number | null {
    const [size, silenceMs = 0] = Object.hasOwn(files, file) ? (files[file] ?? []) : [];
    return size === this.sizeOf(file) ? silenceMs : null;
  }

  hangs({ done, open, silentMs }: Activity, isWhole: boolean): boolean {
    const { record, suite } = this;
    const total = isWhole && record.tests !== null && record.tests >= done ? record.tests : null;
    const count = total === null ? plural(done, "test") : `${done} of ${plural(total, "test")}`;
    // Some runners report a file only at its end, and "0 tests" would read as a fault.
    this.progress(done === 0 ? `running ${suite.name}` : `${suite.name}: ${count}`);
    const timeoutMs = suite.timeout * 1000;
    const atLeast = Math.min(timeoutMs / 2, Math.max(MIN_PATIENCE_MS, timeoutMs / SLOWDOWN));
    const isOverdue = (file: string): boolean =>
      silentMs > SLOWDOWN * (this.silenceOf(record, file) ?? Number.POSITIVE_INFINITY);
    return silentMs > atLeast && open.length > 0 && open.every(isOverdue);
  }

  /** The longest silence stands, or a change that makes a test trivial would have the true one taken for a hang. */
  learn(silences: ReadonlyMap<string, number>, tests: number | null): void {
    const { record } = this;
    const files = [...silences].map(([file, ms]) => [
      file,
      [this.sizeOf(file), Math.max(ms, this.silenceOf(record, file) ?? 0)],
    ]);
    this.cache.set(this.key, {
      tests: tests ?? record.tests,
      files: { ...record.files, ...Object.fromEntries(files) },
    });
  }
}
