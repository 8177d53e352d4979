import fs from "node:fs";
import path from "node:path";
import type { CleanRoom } from "../../judge/clean-room.ts";
import type { SourceFile } from "../coverage/statements.ts";

/** Gives a room's files these texts for as long as a job takes. */
export async function withFiles<T>(room: CleanRoom, texts: Map<SourceFile, string>, job: () => Promise<T>): Promise<T> {
  const write = (file: SourceFile, text: string): void => {
    fs.writeFileSync(path.join(room.workspace.folder, file.path), text);
    room.markSourceChanged();
  };
  try {
    for (const [file, text] of texts) write(file, text);
    return await job();
  } finally {
    for (const file of texts.keys()) write(file, file.text);
  }
}
