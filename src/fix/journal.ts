import fs from "node:fs";
import path from "node:path";
import { writeAtomically } from "../base/files.ts";
import { saveSessionRecord } from "../store/sessions.ts";
import { now, type Store } from "../store/store.ts";
import type { SessionEvent, SessionRecord } from "./session-record.ts";

/** Writes a session down as it goes, so that its record can be read whenever it stops. */
export class Journal {
  constructor(
    private readonly store: Store,
    readonly record: SessionRecord,
    private readonly listener: (event: SessionEvent) => void,
  ) {
    fs.mkdirSync(record.folder, { recursive: true });
  }

  emit(event: SessionEvent): void {
    const line = `${JSON.stringify({ at: now(), ...event, failing: undefined })}\n`;
    if (event.type !== "progress") fs.appendFileSync(path.join(this.record.folder, "events.jsonl"), line);
    this.listener(event);
  }

  /** Returns the file's path. */
  keep(name: string, content: string | Uint8Array): string {
    const file = path.join(this.record.folder, name);
    writeAtomically(file, content);
    return file;
  }

  async save(): Promise<void> {
    const text = `${JSON.stringify(this.record, null, 2)}\n`;
    this.keep("session.json", text);
    await saveSessionRecord(this.store, this.record.id, text, this.record.state !== "running");
  }
}
