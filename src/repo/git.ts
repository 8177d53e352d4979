import { spawn, spawnSync } from "node:child_process";
import { Refusal } from "../base/refusal.ts";

/** No setting of the user's, or of an agent's, may hide a change from us or run a hook on our behalf. */
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.untrackedCache=false",
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "core.ignoreStat=false",
  "core.trustctime=true",
  "core.checkStat=default",
  "core.safecrlf=false",
  "core.filesRefLockTimeout=5000",
  "core.quotePath=false",
  "submodule.recurse=false",
  "index.sparse=false",
].flatMap((setting) => ["-c", setting]);

/** Git sets these for its own hooks. They would point our commands, and the tests', at the user's index. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|NAMESPACE)$/;

/** Node ends a synchronous child's input with shutdown(2), which Codex's sandbox forbids: git would wait for ever. */
const UNTIL_EMPTY_LINE = `while IFS= read -r line && [ -n "$line" ]; do printf '%s\\n' "$line"; done | "$@"`;

export function withoutGitRedirects(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REDIRECTING.test(name)));
}

function failure([command]: readonly string[], said: string): Refusal {
  const problem = `git ${command} failed: ${said.trim()}`;
  return new Refusal("GIT_FAILED", { problem, remedy: "Mend what git reports, then try again." });
}

interface GitOptions {
  input?: string | Uint8Array;
  /** Exit codes that are an answer, not an error. */
  allow?: number[];
}

const MAX_ANSWERS = 16;
const MAX_ANSWER_BYTES = 256 * 1024;

/** Git, bound to one folder and one environment. */
export class Git {
  private readonly answers = new Map<string, Buffer>();

  constructor(
    private readonly cwd: string,
    private readonly env: NodeJS.ProcessEnv = {},
    private readonly timeoutMs?: number,
  ) {}

  /** Ends each command that takes longer. */
  within(timeoutMs: number): Git {
    return new Git(this.cwd, this.env, timeoutMs);
  }

  with(env: NodeJS.ProcessEnv, cwd = this.cwd): Git {
    return new Git(cwd, { ...this.env, ...env }, this.timeoutMs);
  }

  private environment(): NodeJS.ProcessEnv {
    return {
      ...withoutGitRedirects(process.env),
      GIT_NO_REPLACE_OBJECTS: "1",
      GIT_OPTIONAL_LOCKS: "0",
      GIT_TERMINAL_PROMPT: "0",
      LC_ALL: "C",
      ...this.env,
    };
  }

  /** `lines` holds no empty one. */
  bytesSync(args: readonly string[], lines: string): Buffer {
    const options = { cwd: this.cwd, env: this.environment(), maxBuffer: Number.POSITIVE_INFINITY };
    const argv = ["-c", UNTIL_EMPTY_LINE, "sh", "git", ...SETTINGS, ...args];
    const { status, stdout, stderr, error } = spawnSync("/bin/sh", argv, { ...options, input: `${lines}\n\n` });
    if (status !== 0) throw failure(args, stderr?.toString() || (error?.message ?? ""));
    return stdout;
  }

  bytes(args: readonly string[], { input = "", allow = [] }: GitOptions = {}): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      // In its own group, so that Ctrl-C cannot cut a write short.
      const child = spawn("git", [...SETTINGS, ...args], { cwd: this.cwd, env: this.environment(), detached: true });
      const giveUp = (): void => {
        stderr.push(Buffer.from(`It had not ended after ${(this.timeoutMs ?? 0) / 1000} s.`));
        // The whole group, since ssh would keep the pipes open.
        if (child.pid) process.kill(-child.pid, "SIGTERM");
      };
      const timer = this.timeoutMs ? setTimeout(giveUp, this.timeoutMs).unref() : undefined;
      child.on("exit", () => clearTimeout(timer));
      const stdout: Buffer[] = [];
      const stderr: Buffer[] = [];
      child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
      child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
      child.stdin.on("error", () => {}).end(input);
      child.on("error", (error) => {
        reject(new Refusal("GIT_MISSING", { problem: `git did not start: ${error.message}`, remedy: "Install git." }));
      });
      child.on("close", (code) => {
        if (code === 0 || allow.includes(code ?? -1)) return resolve(Buffer.concat(stdout));
        reject(failure(args, Buffer.concat(stderr).toString()));
      });
    });
  }

  /** For a question whose answer cannot change. The latest small answers are kept, since checks ask alike. */
  async lasting(args: readonly string[], input = ""): Promise<Buffer> {
    const key = `${args.join(" ")}\n${input}`;
    const answer = this.answers.get(key) ?? (await this.bytes(args, { input }));
    if (answer.length <= MAX_ANSWER_BYTES) this.answers.set(key, answer);
    for (const oldest of [...this.answers.keys()].slice(0, -MAX_ANSWERS)) this.answers.delete(oldest);
    return answer;
  }

  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, "");
  }

  /** For commands given `-z`. */
  async fields(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return fieldsIn(await this.bytes(args, options));
  }
}

/** Of what a command given `-z` printed. */
export function fieldsIn(output: Buffer): string[] {
  return output.toString().split("\0").slice(0, -1);
}

export function nulSeparated(items: readonly string[]): string {
  return items.map((item) => `${item}\0`).join("");
}

/** For commits that Fairgreen makes for itself. The person may not have told git who they are. */
export const OWN_IDENTITY = {
  GIT_AUTHOR_NAME: "Fairgreen",
  GIT_AUTHOR_EMAIL: "fairgreen@localhost",
  GIT_COMMITTER_NAME: "Fairgreen",
  GIT_COMMITTER_EMAIL: "fairgreen@localhost",
};
