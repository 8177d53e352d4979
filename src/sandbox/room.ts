import fs from "node:fs";
import path from "node:path";
import { diskGauge } from "../base/disk.ts";
import type { Fittings, RoomLayout, RoomPolicy } from "./layout.ts";
import { type Command, type ProcessResult, runProcess } from "./process.ts";
import type { Sandbox } from "./sandbox.ts";

export interface RoomCommand extends Omit<Command, "cwd" | "env">, RoomPolicy {
  /** From the repository's root. */
  cwd: string;
  /** Set on top of the room's own environment. */
  env?: NodeJS.ProcessEnv;
}

/** A copy of the project in which commands run, kept apart from the user's tree. */
export interface Room {
  readonly sandbox: Sandbox;
  /** The copy, as commands see it. Under bubblewrap that is the project's own path. */
  readonly root: string;
  /** The copy, as this process sees it. Borrowed folders may be empty here. */
  readonly hostRoot: string;
  /** The user's real tree, where the dependencies are installed. Never write to it. */
  readonly projectRoot: string;
  /** A writable folder outside the copy, at the same path for commands and for this process. */
  readonly scratch: string;
  /** The same, but kept for the next room of this workspace. Use it through `openBuildCache`. */
  readonly cache: string;
  /** The commands' temporary folder, as this process sees it. */
  readonly hostTmp: string;
  /** The environment that every command starts from. */
  readonly env: NodeJS.ProcessEnv;
  exec(command: RoomCommand): Promise<ProcessResult>;
  /** Ends what commands left running. Call it before the copy is used for anything else. */
  close(): void;
}

const DISK_FULL =
  "The disk of the temporary folder is nearly full. Free some space or point TMPDIR elsewhere, or look for a test that writes without end.";

const NO_FITTINGS: Fittings = { submodules: [], environments: [], gitMounts: [] };

export async function openRoom(sandbox: Sandbox, layout: RoomLayout, fittings = NO_FITTINGS): Promise<Room> {
  const { projectRoot, hostRoot, scratch, cache } = layout;
  for (const folder of [scratch, cache]) fs.mkdirSync(folder, { recursive: true });
  const { root, hostTmp, env, wrap, close } = await sandbox.enclose({ ...layout, ...fittings });

  async function exec(command: RoomCommand): Promise<ProcessResult> {
    const cwd = path.join(root, command.cwd);
    const isDiskFull = diskGauge(scratch);
    const wrapping = wrap(command, cwd);
    try {
      return await runProcess({
        ...command,
        findOverflow: () => (isDiskFull() ? DISK_FULL : command.findOverflow?.()),
        emptyInput: wrapping.emptyInput,
        argv: [...wrapping.argv, ...command.argv],
        cwd: sandbox.mountsAtProjectPath ? hostRoot : cwd,
        env: { ...env, PWD: cwd, ...command.env, ...wrapping.env },
      });
    } finally {
      wrapping.end?.();
    }
  }

  return { sandbox, root, hostRoot, projectRoot, scratch, cache, hostTmp, env, exec, close };
}
