import fs from "node:fs";
import path from "node:path";
import { writeAtomically } from "../base/files.ts";
import { createQueue } from "../base/queue.ts";
import { type Scrubber, scrubbedJson } from "../base/secrets.ts";
import { appendEvents } from "../store/session-watch.ts";
import { now, type Store } from "../store/store.ts";
import type { IssueRecord, SessionEvent, SessionRecord } from "./session-record.ts";
import { recordText } from "./stored-record.ts";

interface JournalSetting {
  store: Store;
  scrub: Scrubber;
  /** Stores the record, or this worker's part of it. */
  persist(record: SessionRecord): Promise<unknown>;
  listener?(event: SessionEvent): void;
  /** Files every event under this issue. */
  issue?: number;
}

/** Patches stay exact, so that they apply. */
function scrubbedIssue({ patch, candidates, ...told }: IssueRecord, scrub: Scrubber): IssueRecord {
  return { ...scrubbedJson(told, scrub), patch, candidates };
}

/** Writes a session down as it goes, without secrets, so that it can be followed and read whenever it stops. */
export class Journal {
  private readonly unsent: string[] = [];
  private readonly inTurn = createQueue();

  constructor(
    readonly record: SessionRecord,
    private readonly setting: JournalSetting,
  ) {
    fs.mkdirSync(record.folder, { recursive: true });
  }

  emit(raw: SessionEvent): void {
    const { scrub, listener, issue = raw.issue } = this.setting;
    const event = scrubbedJson({ ...raw, issue, failing: undefined }, scrub) as SessionEvent;
    listener?.(event);
    if (event.type === "progress") return;
    const line = JSON.stringify({ at: now(), ...event });
    fs.appendFileSync(path.join(this.record.folder, "events.jsonl"), `${line}\n`);
    this.unsent.push(line);
    // What cannot be sent now goes with the next event, and `save` reports the error.
    this.inTurn(() => this.send()).catch(() => {});
  }

  private async send(): Promise<void> {
    const batch = [...this.unsent];
    if (batch.length > 0) await appendEvents(this.setting.store, this.record.id, batch);
    this.unsent.splice(0, batch.length);
  }

  /** Returns the file's path. */
  keep(name: string, content: string | Uint8Array): string {
    const file = path.join(this.record.folder, name);
    writeAtomically(file, content);
    return file;
  }

  /** The record as it may be shown and stored. */
  scrubbed(): SessionRecord {
    const { record, setting } = this;
    const issues = record.issues.map((issue) => scrubbedIssue(issue, setting.scrub));
    return { ...record, issues, stoppedBy: scrubbedJson(record.stoppedBy, setting.scrub) };
  }

  save(): Promise<void> {
    return this.inTurn(async () => {
      const record = this.scrubbed();
      if (this.setting.issue === undefined) this.keep("session.json", recordText(record));
      await this.send();
      await this.setting.persist(record);
    });
  }
}
