import { isUtf8 } from "node:buffer";
import { attempt } from "../attempt.ts";
import { messageOf } from "../refusal.ts";
import type { ZipEntry } from "../zip.ts";
import { KnownSecrets } from "./known.ts";
import type { Secret } from "./sources.ts";
import { isOrdinary, isSecretName } from "./values.ts";

type Scrub = (text: string) => string;

const MAX_UNPACKED_BYTES = 200 * 2 ** 20;
const ZIP_MARK = Buffer.from("PK\x03\x04");

/** A browser's trace keeps its events and its requests as JSON, one on each line. */
const EVENT_LOG = /\.(trace|network|jsonl)$/;
const CREDENTIAL_HEADER = /^((proxy-)?authorization|(set-)?cookie)$/i;

function scrubbedText(bytes: Buffer, scrub: Scrub): Buffer {
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  return encoding === "utf8" || !bytes.includes(0) ? Buffer.from(scrub(bytes.toString(encoding)), encoding) : bytes;
}

/** Hands `visit` each field of a line of JSON. Null for any other line. */
function revived(line: string, visit: (key: string, value: unknown) => unknown): unknown {
  return attempt(() => JSON.parse(line, visit), null);
}

/** The logins that a server handed out, or that the browser sent. No variable or file of ours names these. */
function credentialsIn(logs: readonly ZipEntry[]): Secret[] {
  const found = new Map<string, string>();
  const note = (pair: unknown, isCookie: boolean): void => {
    const { name, value } = (pair ?? {}) as Record<string, unknown>;
    if (typeof name !== "string" || typeof value !== "string") return;
    if (!isCookie && !CREDENTIAL_HEADER.test(name) && !isSecretName(name)) return;
    const pairs = /^set-cookie$/i.test(name) ? value.replace(/;.*/g, "") : value;
    const parts = /cookie$/i.test(name) ? pairs.replace(/(^|[;\n])[^=;]*=/g, " ") : pairs;
    for (const part of parts.split(/\s+/)) if (!isOrdinary(part)) found.set(part, name.replace(/\W+/g, "-"));
  };
  const visit = (key: string, value: unknown): unknown => {
    if (Array.isArray(value)) for (const pair of value) note(pair, key === "cookies");
    else if (/^pass(word|phrase)$/.test(key)) note({ name: key, value }, false);
    return value;
  };
  for (const { bytes } of logs) for (const line of bytes.toString().split("\n")) revived(line, visit);
  return [...found].map(([value, name]) => ({ name, value, isCertain: false }));
}

function alsoHiding(secrets: readonly Secret[], scrub: Scrub): Scrub {
  const known = new KnownSecrets(secrets);
  return (given) => {
    const text = scrub(given);
    let [clean, done] = ["", 0];
    for (const { start, end, name } of known.find(text)) {
      if (start >= done) clean += `${text.slice(done, start)}[secret ${name}]`;
      done = Math.max(done, end);
    }
    return clean + text.slice(done);
  };
}

/** Text by text, so that the line stays JSON. */
function scrubbedLine(line: string, scrub: Scrub): string {
  if (scrub(line) === line && !line.includes("\\")) return line;
  const event = revived(line, (_, value) => (typeof value === "string" ? scrub(value) : value));
  return event === null ? scrub(line) : JSON.stringify(event);
}

async function scrubbedArchive(archive: Buffer, given: Scrub): Promise<Buffer> {
  const { readZip, writeZip } = await import("../zip.ts");
  const entries = await readZip(archive, MAX_UNPACKED_BYTES).catch(messageOf);
  if (typeof entries === "string")
    return Buffer.from(`This archive was left out, since it could not be searched for secrets: ${entries}.\n`);
  const logs = entries.filter(({ name }) => EVENT_LOG.test(name));
  const scrub = alsoHiding(credentialsIn(logs), given);
  const byLine: Scrub = (text) => text.replace(/[^\n]+/g, (line) => scrubbedLine(line, scrub));
  let hasChanged = false;
  for (const entry of entries) {
    const clean = scrubbedText(entry.bytes, EVENT_LOG.test(entry.name) ? byLine : scrub);
    hasChanged ||= !clean.equals(entry.bytes);
    entry.bytes = clean;
  }
  return hasChanged ? writeZip(entries) : archive;
}

/** Text is scrubbed, also inside a zip such as a trace. A picture cannot be, and is kept as it is. */
export async function scrubbedAttachment(bytes: Buffer, scrub: Scrub): Promise<Buffer> {
  return bytes.subarray(0, 4).equals(ZIP_MARK) ? scrubbedArchive(bytes, scrub) : scrubbedText(bytes, scrub);
}
