import { decodeText } from "../base/text.ts";
import { sessionRecordBlob, setSessionRecord } from "../store/sessions.ts";
import type { Store } from "../store/store.ts";
import { requireKnownVersion } from "../store/versioned.ts";
import { SESSION_RECORD_VERSION, type SessionRecord } from "./session-record.ts";

export async function readRecord({ blobs }: Store, blob: string): Promise<SessionRecord> {
  const record = JSON.parse(decodeText(await blobs.get(blob))) as SessionRecord;
  requireKnownVersion(`Session ${record.id}`, record.version, SESSION_RECORD_VERSION);
  return record;
}

export function recordText(record: SessionRecord): string {
  return `${JSON.stringify(record, null, 2)}\n`;
}

export async function saveRecord(store: Store, record: SessionRecord, replacing?: string): Promise<boolean> {
  const blob = await store.blobs.put(recordText(record));
  return setSessionRecord(store, record.id, { record: blob, ended: record.state !== "running", replacing });
}

export async function currentRecord(store: Store, id: string): Promise<SessionRecord> {
  return readRecord(store, await sessionRecordBlob(store, id));
}

/** For a record that several workers write. `change` is made again if another got there first. */
export async function changeRecord(store: Store, id: string, change: (record: SessionRecord) => void): Promise<void> {
  for (;;) {
    const blob = await sessionRecordBlob(store, id);
    const record = await readRecord(store, blob);
    change(record);
    if (await saveRecord(store, record, blob)) return;
  }
}
