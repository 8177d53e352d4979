import fs from "node:fs";
import path from "node:path";
import { version } from "../../package.json";
import { attempt } from "../base/attempt.ts";
import { lstat, readJson, writeJson } from "../base/files.ts";
import { digestOf } from "../base/text.ts";

const MAX_ENTRIES = 64;

/** By file, the entries that may not be written down. */
const inMemory = new Map<string, unknown>();

/** Results that can be worked out again. Each release has its own entries, so their format needs no migration. */
export class Cache<T> {
  private readonly folder: string;

  /** An entry that `holdsSecret` lasts only as long as this process. */
  constructor(
    stateDir: string,
    name: string,
    private readonly holdsSecret: (value: T) => boolean = () => false,
  ) {
    this.folder = path.join(stateDir, "cache", name);
  }

  private fileOf(key: unknown): string {
    return path.join(this.folder, `${digestOf([version, key])}.json`);
  }

  get(key: unknown): T | null {
    const file = this.fileOf(key);
    if (inMemory.has(file)) return structuredClone(inMemory.get(file)) as T;
    // A damaged entry is worked out again.
    return attempt(() => readJson<T>(file), null);
  }

  set(key: unknown, value: T): void {
    const entry = this.fileOf(key);
    inMemory.delete(entry);
    if (this.holdsSecret(value)) {
      inMemory.set(entry, structuredClone(value));
      for (const oldest of [...inMemory.keys()].slice(0, -MAX_ENTRIES)) inMemory.delete(oldest);
      return;
    }
    writeJson(entry, value);
    const files = fs.readdirSync(this.folder).map((name) => path.join(this.folder, name));
    if (files.length <= 2 * MAX_ENTRIES) return;
    const newestFirst = files.map((file) => ({ file, at: lstat(file)?.mtimeMs ?? 0 })).sort((a, b) => b.at - a.at);
    for (const { file } of newestFirst.slice(MAX_ENTRIES)) fs.rmSync(file, { force: true });
  }

  async remember(key: unknown, work: () => Promise<T>): Promise<T> {
    const known = this.get(key);
    if (known !== null) return known;
    const value = await work();
    this.set(key, value);
    return value;
  }
}
