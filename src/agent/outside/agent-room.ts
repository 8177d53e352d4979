import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isInside, lstat, readText, writeAtomically } from "../../base/files.ts";
import type { ClientHome } from "../../clients/driver.ts";
import { readOnlyMounts } from "../../contract/mounts.ts";
import { isTooWide, programPaths } from "../../judge/trial/toolchains.ts";
import type { Mount, RoomPolicy } from "../../sandbox/layout.ts";
import { shellVariables } from "../shell-variables.ts";
import type { Workbench } from "../workbench.ts";
import type { OutsideAgent } from "./find-agent.ts";

const NETWORK_SETTINGS = /^((https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|SHELL)$/i;
/** The agent's own program would take these as meant for itself. */
const PROCESS_SETTINGS = /^(HOME|TMPDIR|XDG_\w+|NODE_OPTIONS|LD_PRELOAD|NODE_TLS_REJECT_UNAUTHORIZED)$/;
const MAX_NOTE_BYTES = 1_000_000;

type Note = "prompt.txt" | "give-up.txt" | "usage.json";

/** What an outside agent gets on top of a fixer's room: the network, its own login, and files to talk through. */
export class AgentRoom {
  private readonly home: ClientHome | undefined;

  constructor(
    private readonly bench: Workbench,
    private readonly agent: OutsideAgent,
    private readonly targets: readonly { suite: string }[],
  ) {
    this.home = agent.driver.home?.();
  }

  get sandboxed(): boolean {
    return this.bench.clean.room.sandbox.confinesWrites;
  }

  private get movesHistory(): boolean {
    return this.bench.clean.room.sandbox.mountsAtProjectPath;
  }

  /** As the agent sees it. Its temporary folder is the one place that every client lets it write to. */
  pathOf(note: Note): string {
    return path.join(this.bench.clean.room.env.TMPDIR ?? "", `fairgreen-${note}`);
  }

  private hostPathOf(note: Note): string {
    return path.join(this.bench.clean.room.hostTmp, `fairgreen-${note}`);
  }

  write(note: Note, text: string): void {
    writeAtomically(this.hostPathOf(note), text);
  }

  /** Reads a note once. A link is not followed, since it could lead to what the agent may not see. */
  take(note: Note): string | null {
    const file = this.hostPathOf(note);
    const stats = lstat(file);
    const text = stats?.isFile() && stats.size <= MAX_NOTE_BYTES ? readText(file) : null;
    fs.rmSync(file, { force: true, recursive: true });
    return text;
  }

  /** Where this process finds what the client writes to one of its history folders. */
  historyFolder(name: string): string {
    const moved = path.join(this.bench.clean.room.scratch, "history");
    return path.join(this.movesHistory ? moved : (this.home?.folder ?? ""), name);
  }

  environment(): NodeJS.ProcessEnv {
    const { bench } = this;
    const { driver } = this.agent;
    const named = bench.context.contract.config.agent.outside.env;
    const isGiven = (name: string): boolean =>
      named.includes(name) || NETWORK_SETTINGS.test(name) || Boolean(driver.variables?.test(name));
    return {
      // A suite's stand-in for a provider's address must not get the agent's key.
      ...shellVariables(bench, this.targets, (name) => isGiven(name) || PROCESS_SETTINGS.test(name)),
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => isGiven(name))),
      ...driver.env,
    };
  }

  /** The whole folder is writable, because a client refreshes its login by replacing the file, under a lock. */
  private homeMounts({ folder, settings, history }: ClientHome): Mount[] {
    const inHome = (name: string): string => path.join(folder, name);
    const moved = this.movesHistory ? history : [];
    // The last run could have left a link here, which a mount would follow.
    if (this.movesHistory) fs.rmSync(this.historyFolder(""), { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of moved) {
      for (const made of [inHome(name), this.historyFolder(name)]) fs.mkdirSync(made, { recursive: true, mode: 0o700 });
    }
    return [
      { source: folder, target: folder, writable: true },
      // A link cannot be mounted over, and what it leads to lies outside the writable folder.
      ...settings
        .map(inHome)
        .filter((file) => !lstat(file)?.isSymbolicLink())
        .map((file) => ({ source: file, target: file, writable: false })),
      ...moved.map((name) => ({ source: this.historyFolder(name), target: inHome(name), writable: true })),
    ];
  }

  /** The agent's program, and the files outside the project that its arguments name. */
  installation(): string[] {
    const { root } = this.bench.context.repo;
    const words = this.agent.rest.split(/[\s"'=]+/).map((word) => word.replace(/^~(?=\/)/, os.homedir()));
    const files = [this.agent.program, ...words.filter((word) => path.isAbsolute(word))];
    return files.flatMap(programPaths).filter((file) => !isInside(root, file) && !isTooWide(file, root));
  }

  policy(readOnly: readonly string[]): RoomPolicy {
    const { bench, home } = this;
    const { login } = bench.context.contract.config.agent.outside;
    const named = login.map((file) => path.resolve(os.homedir(), file.replace(/^~\//, "")));
    return {
      network: true,
      readOnly: readOnlyMounts(bench.folder, readOnly),
      shown: [...(home ? [home.folder, ...(home.alsoReads ?? [])] : []), ...named],
      mounts: [
        ...named.map((file) => ({ source: file, target: file, writable: true })),
        ...(home ? this.homeMounts(home) : []),
      ],
    };
  }
}
