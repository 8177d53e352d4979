import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { privateFolder, type RoomSite } from "../layout.ts";

/** What `--dev` mounts from the machine. */
const NAMES = ["null", "zero", "full", "random", "urandom", "tty"];

/** Mounts over the machine's devices, and the file for a command's empty input. */
export interface OwnDevices {
  args: string[];
  emptyInput?: string;
}

/**
 * Root owns the machine's devices, so trial code could change their modes, by path or through its input. It gets
 * copies, wherever the file system can hold devices.
 */
export function ownDevices(site: RoomSite): OwnDevices {
  if (!site.letIn || process.getuid?.() !== 0) return { args: [] };
  // They go with the room's layers.
  const folder = path.join(privateFolder(site, "layers"), "devices");
  fs.mkdirSync(folder, { recursive: true });
  spawnSync("cp", ["-a", ...NAMES.map((name) => `/dev/${name}`), folder]);
  const emptyInput = path.join(folder, "null");
  try {
    fs.readFileSync(emptyInput);
  } catch {
    return { args: [] };
  }
  return { args: NAMES.flatMap((name) => ["--dev-bind-try", path.join(folder, name), `/dev/${name}`]), emptyInput };
}
