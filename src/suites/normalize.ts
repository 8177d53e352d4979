import fs from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { attempt } from "../base/attempt.ts";
import { repoPath } from "../base/files.ts";
import { clip, digestOf } from "../base/text.ts";
import { MAX_TEXT } from "../runners/common/events.ts";
import { parseStack, withoutFrames } from "../runners/common/stack.ts";
import type { ReportedCase, ReportedError } from "../runners/plan.ts";
import type { Failure, Frame, TestResult } from "../runners/results.ts";
import type { Room } from "../sandbox/room.ts";
import type { RunAttachments } from "./attachments.ts";

const MAX_FRAMES = 20;
const MAX_REASON_LENGTH = 200;
export const DEPENDENCY = /(^|\/)(node_modules|site-packages|dist-packages)\//;

export function withoutRoomPath(room: Room, text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll(`${pathToFileURL(room.root).href}/`, "")
    .replaceAll(`${room.root}/`, "");
}

export function fromUrl(file: string): string {
  return attempt(() => (file.startsWith("file:") ? fileURLToPath(file) : file), file);
}

/** How the paths and texts of one report map to the repository. */
export interface Places {
  /** From the repository's root; null outside it. */
  locate(file: string): string | null;
  exists(file: string): boolean;
  clean(text: string): string;
}

function ownFrame(places: Places, frame: Frame): Frame[] {
  const file = places.locate(frame.file);
  return file && !DEPENDENCY.test(file) && places.exists(file) ? [{ ...frame, file }] : [];
}

function toFailure(places: Places, error: ReportedError, file: string | null): Failure {
  const { kind, message, stack = [], expected, actual } = error;
  const reported = typeof stack === "string" ? parseStack(stripVTControlCharacters(stack)) : stack;
  const frames = reported.flatMap((frame) => ownFrame(places, frame));
  // With no test file known, the outermost frame of the project is the test's.
  const place = file ? (frames.find((frame) => frame.file === file) ?? frames[0]) : frames.at(-1);
  return {
    kind,
    message: withoutFrames(places.clean(message)),
    file: place?.file ?? file,
    line: place?.line ?? null,
    ...(expected === undefined ? {} : { expected: places.clean(expected) }),
    ...(actual === undefined ? {} : { actual: places.clean(actual) }),
    stack: frames.slice(0, MAX_FRAMES),
  };
}

/** A name may hold a whole fixture, and PostgreSQL indexes at most 2,700 bytes. */
const MAX_ID_LENGTH = 600;

function bounded(id: string): string {
  return id.length > MAX_ID_LENGTH ? `${id.slice(0, MAX_ID_LENGTH).replace(/\p{Cs}$/u, "")}… ${digestOf(id)}` : id;
}

/** An assertion, since errors with the same words would share a cluster. */
const UNEXPLAINED_TRY: ReportedError = { kind: "assertion", message: "The runner did not say why a try failed." };

/** Cases of one name get one id from this. It is for the caller to tell them apart. */
export function normalizeCase(reported: ReportedCase, places: Places): TestResult {
  const file = reported.file === null ? null : places.locate(reported.file);
  const name = places.clean(reported.name);
  const error = reported.error ?? { kind: "error", message: "The runner gave no reason." };
  const reason =
    reported.status === "skipped" &&
    places
      .clean(reported.skipReason ?? "")
      .replace(/\s+/g, " ")
      .trim();
  return {
    id: bounded([reported.project, file, name].filter(Boolean).join("::")),
    file,
    name,
    status: reported.status,
    ...(reason ? { skipReason: clip(reason, MAX_REASON_LENGTH).replace(/\s+/g, " ") } : {}),
    durationMs: Math.round(reported.durationMs ?? 0),
    ...(reported.flaky && reported.status === "passed"
      ? { flaky: true, failedTry: toFailure(places, reported.error ?? UNEXPLAINED_TRY, file) }
      : {}),
    ...(reported.standIn ? { standIn: true } : {}),
    ...(reported.status === "failed" ? { failure: toFailure(places, error, file) } : {}),
  };
}

/** Turns what a runner reported into results that are the same in every room. */
export function normalizeCases(cases: ReportedCase[], room: Room, cwd: string, kept?: RunAttachments): TestResult[] {
  const places: Places = {
    locate: (file) => repoPath(room.root, path.resolve(room.root, cwd, fromUrl(file))),
    exists: (file) => fs.existsSync(path.join(room.hostRoot, file)),
    clean: (text) => clip(withoutRoomPath(room, text), MAX_TEXT),
  };

  const seen = new Map<string, number>();
  const taken = new Set<string>();
  const uniqueId = (base: string): string => {
    let count = seen.get(base) ?? 1;
    let id = base;
    // A test may really be called "x #2".
    while (taken.has(id)) id = `${base} #${++count}`;
    seen.set(base, count);
    taken.add(id);
    return id;
  };

  const results = cases.map((reported): TestResult => {
    const result = normalizeCase(reported, places);
    const attachments = kept?.keep(reported.attachments ?? []) ?? [];
    return { ...result, id: uniqueId(result.id), ...(attachments.length > 0 ? { attachments } : {}) };
  });
  // Files end in any order when they run side by side.
  return results.sort((one, other) => compareFiles(one.file ?? "", other.file ?? ""));
}

function compareFiles(one: string, other: string): number {
  return one === other ? 0 : one < other ? -1 : 1;
}
