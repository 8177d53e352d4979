import { decodeText } from "../base/text.ts";
import type { Store } from "../store/store.ts";
import { requireKnownVersion } from "../store/versioned.ts";
import { SESSION_RECORD_VERSION, type SessionRecord } from "./session-record.ts";

export async function readRecord({ blobs }: Store, blob: string): Promise<SessionRecord> {
  const record = JSON.parse(decodeText(await blobs.get(blob))) as SessionRecord;
  requireKnownVersion(`Session ${record.id}`, record.version, SESSION_RECORD_VERSION);
  return record;
}
