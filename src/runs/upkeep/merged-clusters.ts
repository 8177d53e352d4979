import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { readJsonLines } from "../../base/files.ts";
import { decodeText } from "../../base/text.ts";
import type { Store } from "../../store/store.ts";
import { EVIDENCE } from "../run-record.ts";
import { checksumList } from "../run-recorder.ts";

const ID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

/** A cause that both stores have seen has an id in each. In what is copied, the team's takes the laptop's place. */
export class MergedClusters {
  constructor(
    private readonly teamIds: ReadonlyMap<string, string>,
    private readonly team: Store,
  ) {}

  get count(): number {
    return this.teamIds.size;
  }

  inText(text: string): string {
    return this.count === 0 ? text : text.replace(ID, (id) => this.teamIds.get(id) ?? id);
  }

  /** Takes a text that the team's store has already, and returns the hash of its new form. */
  async inBlob(hash: string): Promise<string> {
    if (this.count === 0) return hash;
    return this.team.blobs.put(this.inText(decodeText(await this.team.blobs.get(hash))));
  }

  private async inTests(hash: string): Promise<string> {
    const file = path.join(os.tmpdir(), `fairgreen-${randomUUID()}.jsonl`);
    const lines = async function* (merged: MergedClusters): AsyncGenerator<string> {
      for await (const test of readJsonLines(await merged.team.blobs.open(hash))) {
        yield `${merged.inText(JSON.stringify(test))}\n`;
      }
    };
    try {
      await fs.promises.writeFile(file, lines(this), { mode: 0o600 });
      return await this.team.blobs.putFile(file);
    } finally {
      fs.rmSync(file, { force: true });
    }
  }

  /** Takes and returns the `evidence` of a run. */
  async inEvidence(json: string): Promise<string> {
    if (this.count === 0) return json;
    const { [EVIDENCE.checksums]: checksums, ...files } = JSON.parse(json) as Record<string, string>;
    files[EVIDENCE.record] = await this.inBlob(files[EVIDENCE.record] ?? "");
    files[EVIDENCE.tests] = await this.inTests(files[EVIDENCE.tests] ?? "");
    if (checksums) files[EVIDENCE.checksums] = await this.team.blobs.put(checksumList(files));
    return JSON.stringify(files);
  }
}
