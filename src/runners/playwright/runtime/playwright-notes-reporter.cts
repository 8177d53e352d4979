// A reporter for a project's own CI: `--reporter=blob,fairgreen/playwright`. It has each worker attach its locator
// notes to its tests, so that the blob report carries them.
import path from "node:path";
import { AS_ATTACHMENTS, NOTES_VARIABLE } from "./locator-notes.ts";

export default class NotesReporter {
  constructor() {
    const preload = JSON.stringify(path.join(__dirname, "playwright-locators.cjs"));
    process.env[NOTES_VARIABLE] = AS_ATTACHMENTS;
    process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --require ${preload}`.trim();
  }

  printsToStdio(): boolean {
    return false;
  }
}
