/** A user's own rule. It applies to a command that matches `program` and `args`, or to a change under `paths`. */
export interface CustomRule {
  id: string;
  /** Shown to the agent, so it should name a way forward. */
  reason: string;
  /** A program's name without its folder. Wrappers such as `sudo` and `npx` are seen through. */
  program?: string;
  /** Words that must all be among the arguments, in any order. */
  args?: string[];
  /** Regex sources over repository paths that may not be written or removed. */
  paths?: string[];
}

/**
 * All that the gate knows of a project. It is plain JSON, prepared beforehand so that a hook reads one file.
 * A repository path is relative to `root`, with forward slashes.
 */
export interface GatePolicy {
  /** The working tree, absolute. */
  root: string;
  /** What `~` and `$HOME` stand for. */
  home: string;
  /** Repository paths of the contract's frozen files. Thawed files and new tests are left out. */
  frozen: string[];
  /** Regex sources over repository paths that may not be created, since they would steer the runner. */
  steering: string[];
  /** Repository paths of files with only their test keys frozen. They may be edited, but not removed. */
  manifests: string[];
  /** Absolute files and folders: Fairgreen's state, its refs, and the hook settings. */
  ownFiles: string[];
  /** Regex sources over repository paths that git ignores. A folder is tried with and without a final slash. */
  ignored: string[];
  /** Repository paths, or absolute ones, of files and folders that the agent made. It may remove them. */
  created: string[];
  /** Whether the agent may add to a frozen file, and open one with `fairgreen request`. */
  takesRequests?: boolean;
  /** Repository paths of the frozen files that this one call is known not to weaken. */
  harmless?: string[];
  /** Whether a thaw or a request has opened any path. */
  isPartlyOpen?: boolean;
  /** Repository paths with uncommitted changes, where they are known. Git may restore any other. */
  uncommitted?: string[];
  /** The repository's other worktrees, absolute. Each rules on its own paths. */
  elsewhere?: string[];
  /** Ids of the rules that are switched off. */
  off: string[];
  custom: CustomRule[];
}

/** `text` takes the place of `old`, or of the whole file. Without `text`, the result is unknown. */
export interface TextEdit {
  path: string;
  old?: string;
  text?: string;
  everywhere?: boolean;
}

/** `cwd` is absolute, and a relative `path` starts there. */
export type ToolCall =
  | { kind: "shell"; command: string; cwd: string }
  | { kind: "write" | "edit" | "delete"; path: string; cwd: string }
  | { kind: "edits"; edits: TextEdit[]; cwd: string }
  | { kind: "patch"; patch: string; cwd: string };

/** The reason is addressed to the agent: it names the rule and a way forward. */
export type Ruling = { allowed: true } | { allowed: false; rule: string; path?: string; reason: string };
