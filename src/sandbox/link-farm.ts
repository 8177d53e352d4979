import fs from "node:fs";
import path from "node:path";
import { lstat, repoPath } from "../base/files.ts";
import { CACHE_FOLDERS, type RoomLayout } from "./layout.ts";

/** A link into the project's own source must lead into the copy, or the tests would run the user's tree. */
function linkTarget(layout: RoomLayout, entry: string): string {
  const inProject = fs.existsSync(entry) ? repoPath(layout.projectRoot, fs.realpathSync(entry)) : null;
  const isOwnSource = inProject !== null && !inProject.split("/").includes("node_modules");
  return isOwnSource ? path.join(layout.hostRoot, inProject) : entry;
}

/** Folders that hold links to packages, which may be the project's own. pnpm hoists into `.pnpm/node_modules`. */
const HOLDS_PACKAGES = /^(@[^+]*|\.bin|\.pnpm|node_modules)$/;

function linkPackages(layout: RoomLayout, source: string, target: string): void {
  fs.mkdirSync(target, { recursive: true });
  for (const entry of fs.readdirSync(source, { withFileTypes: true })) {
    const [from, to] = [path.join(source, entry.name), path.join(target, entry.name)];
    if (CACHE_FOLDERS.includes(entry.name) || lstat(to)) continue;
    if (entry.isDirectory() && HOLDS_PACKAGES.test(entry.name)) linkPackages(layout, from, to);
    else fs.symlinkSync(entry.isSymbolicLink() ? linkTarget(layout, from) : from, to, "junction");
  }
}

/** Its folder has to stay a folder, or git would see a change. */
function linkSubmodule(source: string, target: string): void {
  for (const name of fs.readdirSync(target)) fs.rmSync(path.join(target, name), { recursive: true });
  for (const name of fs.readdirSync(source)) {
    if (name !== ".git") fs.symlinkSync(path.join(source, name), path.join(target, name), "junction");
  }
}

/** Lends folders to a copy where nothing can be mounted. Git's folder is not lent: a test could write to it. */
export function linkBorrowed(layout: RoomLayout): void {
  for (const file of layout.borrowed) {
    const [source, target] = [path.join(layout.projectRoot, file), path.join(layout.hostRoot, file)];
    if (file === ".git" || !fs.existsSync(source)) continue;
    if (path.basename(file) === "node_modules") {
      linkPackages(layout, source, target);
    } else if (lstat(target)?.isDirectory()) {
      linkSubmodule(source, target);
    } else {
      fs.rmSync(target, { force: true });
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.symlinkSync(source, target, "junction");
    }
  }
}
