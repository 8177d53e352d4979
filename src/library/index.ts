// What other programs import. Its types are spelled out here, so that the promise is no wider than this file.
import path from "node:path";
import { Refusal } from "../base/refusal.ts";

export type Verdict = "green" | "red" | "breach" | "suspect" | "inconclusive";

/** Something that a named rule saw. */
export interface Finding {
  rule: string;
  /** From the repository's root; null where no one file is to blame. */
  path: string | null;
  line?: number;
  message: string;
}

export interface FailedTest {
  suite: string;
  name: string;
  file: string | null;
  failure?: { message: string; line: number | null; expected?: string; actual?: string };
}

export interface Run {
  /** For `fairgreen report`. */
  id: string;
  verdict: Verdict;
  tests: { total: number; passed: number; failed: number; skipped: number };
  /** What made it a breach or a suspect. */
  findings: Finding[];
  /** What changed no verdict. */
  notes: Finding[];
  /** How each check ended. One that is `not-run` is also a finding. */
  checks?: {
    name: string;
    suite: string | null;
    state: "met" | "objected" | "not-run" | "cannot-apply";
    detail: string;
  }[];
  /** In a huge run, only the first. */
  failures: FailedTest[];
  isolation: string;
}

export interface JudgeOptions {
  /** Any folder of the repository. The process's own, unless given. */
  cwd?: string;
  /** Every suite, unless one is named. */
  suite?: string;
  /** Judge a branch against its merge base with this ref. */
  base?: string;
  /** With `base`: the digests of the changes to tests that a person approved. */
  allowContract?: readonly string[];
  /** Probe even if nothing turned from red to green. */
  deep?: boolean;
  signal?: AbortSignal;
  onProgress?: (step: string) => void;
}

/**
 * A relative path starts at `cwd`, which is the gate's unless given. A write or an edit of an existing test is allowed
 * only if its text is given, and weakens nothing.
 */
export type ToolCall = { cwd?: string } & (
  | { kind: "shell"; command: string }
  | {
      kind: "write" | "edit" | "delete";
      path: string;
      /** The whole new text of the file, or what takes the place of `old`. */
      text?: string;
      old?: string;
      /** Every `old` is replaced, and not only the first. */
      everywhere?: boolean;
    }
  | { kind: "patch"; patch: string }
);

/** The reason is addressed to the agent: it names the rule and a way forward. */
export type Ruling = { allowed: true } | { allowed: false; rule: string; path?: string; reason: string };

export interface Gate {
  /** Does not run the call, and changes no file. A call that cannot be read is denied. */
  rule(call: ToolCall): Ruling;
}

/** Whether Fairgreen declined to act. `code` is the one that `--json` prints, and the message holds a remedy. */
export function isRefusal(error: unknown): error is Error & { code: string } {
  return error instanceof Refusal;
}

/** Runs the tests in a clean room, records the run, and gives its verdict, as `fairgreen run` does. */
export async function judge(options: JudgeOptions = {}): Promise<Run> {
  const { cwd = ".", signal = new AbortController().signal, onProgress = (): void => {}, allowContract = [] } = options;
  const [{ judgeRequest }, { holdingTrees }] = await Promise.all([
    import("../commands/judge-request.ts"),
    import("../repo/held.ts"),
  ]);
  const from = { cwd: path.resolve(cwd), signal, progress: onProgress, say: onProgress };
  const request = { suite: options.suite, base: options.base, deep: options.deep, allowed: allowContract };
  return holdingTrees(() => judgeRequest(from, request));
}

/** A gate for the seal in force or, with none, for the tests as they are now. Open it before the agent starts. */
export async function openGate({ cwd = "." }: { cwd?: string } = {}): Promise<Gate> {
  const start = path.resolve(cwd);
  const ruleOn = await (await import("../commands/guard/open-gate.ts")).openGate(start);
  const rule = (call: ToolCall): Ruling => {
    const cwd = path.resolve(start, call.cwd ?? ".");
    const isEdit = call.kind === "write" || call.kind === "edit";
    return ruleOn(isEdit ? { kind: "edits", edits: [call], cwd } : { ...call, cwd });
  };
  return { rule };
}
