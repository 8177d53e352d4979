import fs from "node:fs";
import path from "node:path";
import { repoPath } from "../base/files.ts";
import { runtimeFile } from "../base/install.ts";
import type { Room } from "../sandbox/room.ts";
import { NOTES_VARIABLE, NOTES_VERSION, type TestNotes } from "./runtime/locator-notes.ts";

const notesIn = (folder: string): string => path.join(folder, "locator-notes");

/** The variables that have Playwright's workers note their locators. A suite's own `env` may switch that off. */
export function locatorNotesEnv(folder: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (env[NOTES_VARIABLE] === "off") return {};
  fs.mkdirSync(notesIn(folder));
  const preload = `--require ${JSON.stringify(runtimeFile("playwright-locators.cjs"))}`;
  return { [NOTES_VARIABLE]: notesIn(folder), NODE_OPTIONS: `${env.NODE_OPTIONS ?? ""} ${preload}`.trim() };
}

/** A worker that is killed may leave half a line. */
function parse(line: string): TestNotes[] {
  try {
    const notes: TestNotes = JSON.parse(line);
    return notes.version === NOTES_VERSION ? [notes] : [];
  } catch {
    return [];
  }
}

/** With each site's path from the repository's root. Undefined for a runner that leaves no notes. */
export function readLocatorNotes(folder: string, room: Pick<Room, "root">): TestNotes[] | undefined {
  if (!fs.existsSync(notesIn(folder))) return undefined;
  const files = fs.readdirSync(notesIn(folder), { withFileTypes: true }).filter((entry) => entry.isFile());
  const lines = files.flatMap(({ name }) => fs.readFileSync(path.join(notesIn(folder), name), "utf8").split("\n"));
  const notes = lines.flatMap(parse);
  for (const miss of notes.flatMap(({ misses }) => misses)) {
    miss.sites = miss.sites.flatMap((site) => {
      const file = repoPath(room.root, site.file);
      return file ? [{ ...site, file }] : [];
    });
  }
  return notes;
}
