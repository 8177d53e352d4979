import fs from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { repoPath } from "../base/files.ts";
import { clip } from "../base/text.ts";
import type { Room } from "../sandbox/room.ts";
import type { ReportedCase, ReportedError } from "./adapter.ts";
import { MAX_TEXT } from "./events.ts";
import type { Failure, Frame, TestResult } from "./results.ts";
import { parseStack, withoutFrames } from "./stack.ts";

const MAX_FRAMES = 20;
const DEPENDENCY = /(^|\/)(node_modules|site-packages|dist-packages)\//;

export function withoutRoomPath(room: Room, text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll(`${pathToFileURL(room.root).href}/`, "")
    .replaceAll(`${room.root}/`, "");
}

function fromUrl(file: string): string {
  try {
    return file.startsWith("file:") ? fileURLToPath(file) : file;
  } catch {
    return file;
  }
}

/** Turns what a runner reported into results that are the same in every room. */
export function normalizeCases(cases: ReportedCase[], room: Room, cwd: string): TestResult[] {
  const locate = (file: string): string | null => repoPath(room.root, path.resolve(room.root, cwd, fromUrl(file)));
  const clean = (text: string): string => clip(withoutRoomPath(room, text), MAX_TEXT);

  const ownFrame = (frame: Frame): Frame[] => {
    const file = locate(frame.file);
    return file && !DEPENDENCY.test(file) && fs.existsSync(path.join(room.hostRoot, file)) ? [{ ...frame, file }] : [];
  };

  const toFailure = ({ kind, message, stack = [], expected, actual }: ReportedError, file: string | null): Failure => {
    const reported = typeof stack === "string" ? parseStack(stripVTControlCharacters(stack)) : stack;
    const frames = reported.flatMap(ownFrame);
    // With no test file known, the outermost frame of the project is the test's.
    const place = file ? (frames.find((frame) => frame.file === file) ?? frames[0]) : frames.at(-1);
    return {
      kind,
      message: withoutFrames(clean(message)),
      file: place?.file ?? file,
      line: place?.line ?? null,
      ...(expected === undefined ? {} : { expected: clean(expected) }),
      ...(actual === undefined ? {} : { actual: clean(actual) }),
      stack: frames.slice(0, MAX_FRAMES),
    };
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
    const file = reported.file === null ? null : locate(reported.file);
    const name = clean(reported.name);
    const error = reported.error ?? { kind: "error", message: "The runner gave no reason." };
    return {
      id: uniqueId([reported.project, file, name].filter(Boolean).join("::")),
      file,
      name,
      status: reported.status,
      durationMs: Math.round(reported.durationMs ?? 0),
      ...(reported.flaky && reported.status === "passed" ? { flaky: true } : {}),
      ...(reported.standIn ? { standIn: true } : {}),
      ...(reported.status === "failed" ? { failure: toFailure(error, file) } : {}),
    };
  });
  // Files end in any order when they run side by side.
  return results.sort((one, other) => compareFiles(one.file ?? "", other.file ?? ""));
}

function compareFiles(one: string, other: string): number {
  return one === other ? 0 : one < other ? -1 : 1;
}
