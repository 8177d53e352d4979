import fs from "node:fs";
import path from "node:path";
import { version } from "../../package.json";
import { attempt } from "../base/attempt.ts";
import { lstat, readJson, writeJson } from "../base/files.ts";
import { digestOf } from "../base/text.ts";

const MAX_ENTRIES = 64;

/** Results that can be worked out again. Each release has its own entries, so their format needs no migration. */
export class Cache<T> {
  private readonly folder: string;

  constructor(stateDir: string, name: string) {
    this.folder = path.join(stateDir, "cache", name);
  }

  private fileOf(key: unknown): string {
    return path.join(this.folder, `${digestOf([version, key])}.json`);
  }

  get(key: unknown): T | null {
    // A damaged entry is worked out again.
    return attempt(() => readJson<T>(this.fileOf(key)), null);
  }

  set(key: unknown, value: T): void {
    writeJson(this.fileOf(key), value);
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
