import { spawn } from "node:child_process";
import fs from "node:fs";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../base/refusal.ts";
import { decodeText } from "../base/text.ts";
import { endGroup, killWithDescendants, startWatcher, watchGroup } from "./process-groups.ts";

/** Bytes kept from each end of a command's output. */
const KEPT_BYTES = 256 * 1024;

/** Past this a command is stopped. */
const MAX_OUTPUT_MEGABYTES = 1024;

const LOOK_FOR_OVERFLOW_MS = 100;

/** How long to wait for pipes that a process outside the group still holds open. */
const DRAIN_MS = 1000;

export interface Command {
  argv: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Without it, the command reads an empty input. */
  stdin?: Readable;
  /** The null device that it then reads, if not the machine's. */
  emptyInput?: string;
  /** Sees all of standard output, however long. */
  onStdout?: (chunk: Buffer) => void;
  /** Asked again and again. An answer says what limit the command has passed, and stops it. */
  findOverflow?: () => string | undefined;
}

export interface ProcessResult {
  end: "exited" | "timeout" | "aborted" | "no-start";
  /** Null unless the process exited by itself with a code. */
  exitCode: number | null;
  /** Both streams, without colours; the middle of a long output is left out. */
  output: string;
  durationMs: number;
  /** The limit that it passed, and what to do about it. Its results are then worth nothing. */
  overflow?: string;
}

class BoundedOutput {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private droppedBytes = 0;

  add(chunk: Buffer): void {
    if (this.headBytes < KEPT_BYTES) {
      this.head.push(chunk);
      this.headBytes += chunk.length;
      return;
    }
    this.tail.push(chunk);
    this.tailBytes += chunk.length;
    if (this.tailBytes > 2 * KEPT_BYTES) {
      this.tail.splice(0, this.tail.length, Buffer.concat(this.tail).subarray(-KEPT_BYTES));
      this.droppedBytes += this.tailBytes - KEPT_BYTES;
      this.tailBytes = KEPT_BYTES;
    }
  }

  get bytes(): number {
    return this.headBytes + this.droppedBytes + this.tailBytes;
  }

  text(): string {
    const gap = this.droppedBytes ? [Buffer.from(`\n[${this.droppedBytes} bytes left out]\n`)] : [];
    return stripVTControlCharacters(decodeText(Buffer.concat([...this.head, ...gap, ...this.tail])));
  }
}

/** Runs a command in its own process group, and leaves nothing of that group behind. */
export function runProcess(command: Command): Promise<ProcessResult> {
  const { argv, cwd, env, timeoutMs, signal, stdin, emptyInput, onStdout, findOverflow } = command;
  const startedAt = performance.now();
  const output = new BoundedOutput();
  const [program = "", ...args] = argv;
  startWatcher();

  return new Promise((resolve) => {
    const input = stdin ? "pipe" : emptyInput ? fs.openSync(emptyInput, "r") : "ignore";
    const child = spawn(program, args, { cwd, env, detached: true, stdio: [input, "pipe", "pipe"] });
    if (typeof input === "number") fs.closeSync(input);
    if (child.stdin) stdin?.pipe(child.stdin.on("error", () => {}));
    const { pid } = child;
    if (pid) watchGroup(pid);
    let end: ProcessResult["end"] = "exited";
    const stop = (reason: ProcessResult["end"]): void => {
      end = reason;
      if (pid) killWithDescendants(pid);
    };
    let overflow: string | undefined;
    const lookForOverflow = (): void => {
      if (overflow) return;
      const isFlood = output.bytes > MAX_OUTPUT_MEGABYTES * 2 ** 20;
      overflow = isFlood
        ? `The command printed over ${MAX_OUTPUT_MEGABYTES} MB. Look for a loop that prints.`
        : findOverflow?.();
      if (overflow) stop("aborted");
    };
    const lookout = setInterval(lookForOverflow, LOOK_FOR_OVERFLOW_MS);
    const abort = (): void => stop("aborted");
    let timer = setTimeout(stop, timeoutMs, "timeout");
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);

    child.stdout?.on("data", (chunk: Buffer) => {
      output.add(chunk);
      onStdout?.(chunk);
    });
    child.stderr?.on("data", (chunk: Buffer) => output.add(chunk));
    child.on("error", (error) => {
      end = "no-start";
      output.add(Buffer.from(messageOf(error)));
    });
    child.on("exit", () => {
      clearTimeout(timer);
      if (pid) endGroup(pid);
      timer = setTimeout(() => {
        child.stdout?.destroy();
        child.stderr?.destroy();
      }, DRAIN_MS);
    });
    child.on("close", (exitCode) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      clearInterval(lookout);
      lookForOverflow();
      resolve({
        end,
        exitCode: end === "exited" ? exitCode : null,
        output: output.text(),
        durationMs: Math.round(performance.now() - startedAt),
        ...(overflow && { overflow }),
      });
    });
  });
}
