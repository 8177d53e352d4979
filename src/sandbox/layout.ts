import os from "node:os";

/** What a room is made of. Paths are absolute, except where a comment says otherwise. */
export interface RoomLayout {
  projectRoot: string;
  hostRoot: string;
  scratch: string;
  /** For builds and downloads. Unlike `scratch`, it outlives the room. */
  cache: string;
  /** Lent from the user's tree and not copied, such as `node_modules`. From the repository's root. */
  borrowed: readonly string[];
  /** Folders that sandboxed commands see as empty, wherever they are mounted. */
  hidden: readonly string[];
  /**
   * With a list, a sandboxed command sees only the system's own folders, the room, what is borrowed, what its policy
   * names, and these paths, where no write lasts. Its home folder is otherwise empty. With null it sees the machine.
   */
  letIn: readonly string[] | null;
  env: NodeJS.ProcessEnv;
}

export interface Mount {
  source: string;
  target: string;
  writable: boolean;
}

/** What one command may do. Only a sandbox can enforce it. */
export interface RoomPolicy {
  network: boolean;
  /** From the repository's root. */
  readOnly?: readonly string[];
  /** Folders outside the project; `~` is the home folder. */
  writable?: readonly string[];
  /** Paths of `hidden` that this command sees all the same. */
  shown?: readonly string[];
  /** Outside the project, in this order. One whose source is missing is left out. */
  mounts?: readonly Mount[];
  /** Later commands of the room must find what this one writes to borrowed folders. Never two such at once. */
  keepsWrites?: boolean;
}

/** What a checkout adds to its layout. */
export interface Fittings {
  /** The borrowed folders that belong to the contract, and so take no writes in a sandbox. From the repository's root. */
  submodules: readonly string[];
  /** Virtual environments outside the project, which are lent as the ones inside it are. */
  environments: readonly string[];
  /** What the room's git folders need, read-only. Targets are as commands see them. */
  gitMounts: readonly Mount[];
}

export interface RoomSite extends RoomLayout, Fittings {}

/** A folder beside the cache, which lasts as long as that does. No sandboxed command can write to it. */
export function privateFolder({ cache }: Pick<RoomLayout, "cache">, purpose: string): string {
  return `${cache}-${purpose}`;
}

export function writableFolders({ writable = [] }: RoomPolicy): string[] {
  return writable.map((folder) => folder.replace(/^~(?=$|\/)/, os.homedir()));
}

/** Runners write to these folders inside `node_modules`. A room starts without them, so no stale cache answers for the source. */
export const CACHE_FOLDERS = [".cache", ".vite", ".vite-temp", ".tmp"];
