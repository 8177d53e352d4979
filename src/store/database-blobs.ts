import { createHash } from "node:crypto";
import fs from "node:fs";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { Kysely } from "kysely";
import { sha256OfFile } from "../base/files.ts";
import { sha256 } from "../base/text.ts";
import { type Blobs, damagedEvidence } from "./blobs.ts";
import { BATCH, inBatches } from "./paging.ts";
import { insertRows, readRows, rowsIn, updateRows, upsertRow } from "./rows.ts";
import type { Tables } from "./tables.ts";

/** Bounds the memory of a write or a read, on both sides of the connection. */
const PART_BYTES = 1024 * 1024;

function* partsOf(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += PART_BYTES) yield bytes.subarray(start, start + PART_BYTES);
}

/** Blobs that every machine of a team can reach, and that a backup of the database holds. */
export class DatabaseBlobs implements Blobs {
  constructor(
    readonly db: Kysely<Tables>,
    readonly projectId: string,
  ) {}

  /** One transaction: a blob is whole or absent, and a second writer of the same bytes waits for the first. */
  private async write(hash: string, readParts: () => Iterable<Buffer> | AsyncIterable<Buffer>): Promise<string> {
    const put_at = new Date().toISOString();
    await this.db.transaction().execute(async (db) => {
      const locked = { db, projectId: this.projectId };
      const { size } = await upsertRow(locked, "blobs", ["hash"], { hash, put_at, size: null }, { put_at });
      if (size !== null) return;
      let offset = 0;
      for await (const bytes of readParts()) {
        await insertRows(locked, "blob_parts", [{ hash, start_at: offset, bytes }]);
        offset += bytes.length;
      }
      await updateRows(locked, "blobs", { hash }, { size: offset });
    });
    return hash;
  }

  put(bytes: string | Uint8Array): Promise<string> {
    return this.write(sha256(bytes), () => partsOf(Buffer.from(bytes)));
  }

  async putFile(file: string): Promise<string> {
    return this.write(await sha256OfFile(file), () => fs.createReadStream(file, { highWaterMark: PART_BYTES }));
  }

  adopt(file: string): Promise<string> {
    return this.putFile(file);
  }

  /** PostgreSQL has other connections to read and write with. */
  within(): Blobs {
    return this;
  }

  private async sizeOf(hash: string): Promise<number | undefined> {
    const [blob] = await readRows(this, "blobs", { hash });
    return blob && (blob.size ?? 0);
  }

  async has(hash: string): Promise<boolean> {
    return (await this.sizeOf(hash)) !== undefined;
  }

  async get(hash: string): Promise<Buffer> {
    return buffer(await this.open(hash));
  }

  async open(hash: string): Promise<Readable> {
    const size = await this.sizeOf(hash);
    if (size === undefined) throw damagedEvidence(hash);
    return Readable.from(this.read(hash, size), { objectMode: false });
  }

  /** The last part is held back until the whole is known to match, so damaged bytes never arrive complete. */
  private async *read(hash: string, size: number): AsyncGenerator<Uint8Array> {
    const digest = createHash("sha256");
    for (let offset = 0; offset < size; ) {
      const [part] = await readRows(this, "blob_parts", { hash, start_at: offset });
      if (!part?.bytes.length) throw damagedEvidence(hash);
      digest.update(part.bytes);
      offset += part.bytes.length;
      if (offset >= size && digest.digest("hex") !== hash) throw damagedEvidence(hash);
      yield part.bytes;
    }
  }

  async *hashes(): AsyncGenerator<string> {
    const batch = rowsIn(this, "blobs").select("hash").orderBy("hash").limit(BATCH);
    const after = (last?: { hash: string }): Promise<{ hash: string }[]> =>
      batch.where("hash", ">", last?.hash ?? "").execute();
    for await (const rows of inBatches(after)) yield* rows.map(({ hash }) => hash);
  }

  async remove(hash: string, notPutSince: Date): Promise<number> {
    const removed = await this.db
      .deleteFrom("blobs")
      .where((where) => where.and({ project_id: this.projectId, hash }))
      .where("put_at", "<", notPutSince.toISOString())
      .returning("size")
      .executeTakeFirst();
    return removed?.size ?? 0;
  }
}
