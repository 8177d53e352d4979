import fs from "node:fs";
import path from "node:path";
import { readBytes, writeAtomically } from "../base/files.ts";
import { Refusal } from "../base/refusal.ts";
import { sha256 } from "../base/text.ts";

/** Bytes by their SHA-256. They never pass through git, so no filter or line-ending rule touches them. */
export interface Blobs {
  put(bytes: string | Uint8Array): Promise<string>;
  get(hash: string): Promise<Buffer>;
}

export function folderBlobs(folder: string): Blobs {
  const fileOf = (hash: string): string => path.join(folder, hash.slice(0, 2), hash.slice(2));
  return {
    async put(bytes: string | Uint8Array): Promise<string> {
      const hash = sha256(bytes);
      if (!fs.existsSync(fileOf(hash))) writeAtomically(fileOf(hash), bytes);
      return hash;
    },
    async get(hash: string): Promise<Buffer> {
      const bytes = readBytes(fileOf(hash));
      if (bytes && sha256(bytes) === hash) return bytes;
      throw new Refusal("EVIDENCE_DAMAGED", {
        problem: `The stored evidence ${fileOf(hash)} is missing or was changed.`,
        remedy: "Restore it from a backup, or make a new run.",
      });
    },
  };
}
