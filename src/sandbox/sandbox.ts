import type { RoomPolicy, RoomSite } from "./layout.ts";

export type Isolation = "bubblewrap" | "seatbelt" | "copy";

/** Callers ask what a sandbox can do. Its name is only for records and messages. */
export interface Sandbox {
  name: Isolation;
  /** Nothing outside the room can be changed. */
  confinesWrites: boolean;
  /** The room appears at the project's own path, so links and editable installs lead into it. */
  mountsAtProjectPath: boolean;
  /** A command without the machine's network gets a loopback of its own, where every port is free. */
  hasOwnNetwork: boolean;
  /** Whether tests get a throw-away overlay on the home folder. Without one it is read-only. */
  overlaysHome: boolean;
  /** Lends a room what it borrows, and readies it for commands. */
  enclose(site: RoomSite): Promise<Enclosure>;
  /** What goes before a command that runs in the user's own tree, to keep these absolute paths as they are. */
  guard: ((paths: readonly string[], cwd: string) => Wrapping) | null;
}

/** A sandbox's side of one room. */
export interface Enclosure {
  /** The copy, as commands see it. */
  root: string;
  /** The temporary folder, as this process sees it. */
  hostTmp: string;
  env: NodeJS.ProcessEnv;
  /** `cwd` is as the command sees it. */
  wrap(policy: RoomPolicy, cwd: string): Wrapping;
  close(): void;
}

/** How one command is started. */
export interface Wrapping {
  /** Goes before the command's own words. */
  argv: string[];
  env?: NodeJS.ProcessEnv;
  /** Read in place of the machine's null device. */
  emptyInput?: string;
  /** Call it once the command has ended. */
  end?(): void;
}
