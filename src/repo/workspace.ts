import fs from "node:fs";
import path from "node:path";
import { freeBytes, SPARE_BYTES } from "../base/disk.ts";
import type { Git } from "./git.ts";
import type { Repo } from "./repo.ts";
import { stageEverything } from "./snapshot.ts";
import { removeFolder, type Slot, takeSlot } from "./workspace-slots.ts";

/** A checkout of any tree, away from the user's files, with an index of its own. */
export class Workspace {
  readonly folder: string;
  readonly scratch: string;
  private readonly indexFile: string;
  private readonly git: Git;
  private readonly slot: Slot;
  private isReleased = false;
  private isWorthKeeping = true;

  /** Fixers and the judge never share a slot, so nothing that one leaves behind reaches the other. */
  constructor(repo: Repo, pool: "judge" | "fixer") {
    this.slot = takeSlot(repo.root, pool);
    this.folder = path.join(this.slot.folder, "tree");
    this.scratch = path.join(this.slot.folder, "scratch");
    this.indexFile = path.join(this.slot.folder, "index");
    const env = { GIT_DIR: repo.gitDir, GIT_WORK_TREE: this.folder, GIT_INDEX_FILE: this.indexFile };
    this.git = repo.git.with(env, this.folder);
  }

  /** Leaves exactly the tree's files: nothing built, cached or planted by an earlier use. */
  async checkOut(tree: string): Promise<void> {
    removeFolder(this.scratch);
    fs.mkdirSync(this.scratch);
    try {
      await this.moveTo(tree);
    } catch {
      for (const leftover of [this.folder, this.indexFile, `${this.indexFile}.lock`]) removeFolder(leftover);
      await this.moveTo(tree);
    }
  }

  private async moveTo(tree: string): Promise<void> {
    removeFolder(path.join(this.folder, ".git"));
    fs.mkdirSync(this.folder, { recursive: true });
    await this.switchTo(tree);
    await this.git.bytes(["clean", "-ffdxq"]);
  }

  /** Sets the tracked files to a tree's, and leaves other files alone. */
  async switchTo(tree: string): Promise<void> {
    await this.git.bytes(["read-tree", "--reset", "-u", tree]);
  }

  /** The tree that the workspace holds now. */
  async capture(leaveOut: (file: string) => boolean): Promise<string> {
    await stageEverything(this.git, this.folder, leaveOut);
    return this.git.text(["write-tree"]);
  }

  /** For one that may hold something huge. */
  discardOnRelease(): void {
    this.isWorthKeeping = false;
  }

  /** The files stay for the next use, unless the disk is short of space. */
  release(): void {
    if (this.isReleased) return;
    this.isReleased = true;
    try {
      if (!this.isWorthKeeping || freeBytes(this.slot.folder) < SPARE_BYTES)
        for (const part of [this.indexFile, this.folder, this.scratch]) removeFolder(part);
    } finally {
      this.slot.release();
    }
  }
}
