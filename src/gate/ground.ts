import type { Stats } from "node:fs";
import path from "node:path";
import { below, entriesOf, linkStatOf, realPath, statOf } from "./disk.ts";
import { isKnown, UNKNOWN } from "./effects.ts";
import { MAX_PATH_LENGTH, MAX_SECONDS, within } from "./limits.ts";
import type { GatePolicy } from "./policy.ts";
import { escapeWildcards, wildcard } from "./wildcard.ts";

const TEMPORARY_FOLDERS = ["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/private/var/folders", "/dev/shm"];
const HOME_CACHES = [".cache", ".npm/_cacache", ".npm/_npx", "Library/Caches"];
/** Never anyone's work, whether git ignores it or not. */
const CACHE =
  /(^|\/)(node_modules|__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.tox|\.nox|\.nyc_output|htmlcov|[^/]+\.egg-info)(\/|$)|\.(py[co]|tsbuildinfo)$|(^|\/)\.(DS_Store|eslintcache|coverage)$/;
/** Rebuildable only where git ignores it: a tracked `build` or `lib` is source. */
const BUILD_OUTPUT =
  /(^|\/)(\.?(dist|_?build|out|output|target|lib|es|esm|cjs|bin|obj|gen|generated|coverage|cache|te?mp|logs?|venv|vendor|_?site|reports?|(dist|build|cmake-build)-[^/]+|[^/]+[-_]cache|test-results|playwright-report|storybook-static)|\.(next|nuxt|svelte-kit|astro|turbo|vite|gradle|angular|docusaurus|expo|eggs))(\/|$)|\.(log|tmp|map|o|a|so|class|jar|whl|tgz|js|d\.ts|lcov|out|prof|pid|exe|dll|dylib|wasm)$|(^|\/)(coverage|junit)[^/]*\.xml$/;
/** A package manager writes these anew. */
const LOCKFILE = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|bun\.lockb?|(yarn|poetry|uv|Cargo|Pipfile)\.lock)$/;
/** Editors and `patch` leave these beside the file that they copy. */
const LEFTOVER = /(\.(bak|orig|rej|tmp|swp|log)|~)$/;

export function matchesAny(sources: string[], text: string): boolean {
  return sources.some((source) => new RegExp(source).test(text));
}

/** What the policy says of real, absolute paths. Each ruling has its own. */
export class Ground {
  readonly root: string;
  /** Entries listed so far for this ruling, which bounds its time. */
  entriesSeen = 0;
  private readonly startedAt = process.uptime();
  private frozenIndex: Set<string> | undefined;
  private frozenByInode: Map<string, string> | undefined;
  private realOwnFiles: string[] | undefined;

  constructor(readonly policy: GatePolicy) {
    this.root = realPath(policy.root);
  }

  /** For work that multiplies the size of a call by the size of the project. */
  checkTime(): void {
    within(MAX_SECONDS, process.uptime() - this.startedAt, "seconds");
  }

  repoPath(file: string): string | null {
    return below(this.root, file);
  }

  /** True for a path in another worktree. One may lie inside another. */
  isElsewhere(file: string): boolean {
    const ownsIt = (root: string): boolean => Boolean(below(root, file));
    return (this.policy.elsewhere ?? []).some(
      (root) => ownsIt(root) && !(this.repoPath(file) !== null && below(root, this.root)),
    );
  }

  /** True for a frozen file, or a folder above one. It takes the same time in a project of any size. */
  holdsFrozen(file: string): boolean {
    const repoPath = this.repoPath(file);
    if (!repoPath) return below(file, this.root) !== null;
    this.frozenIndex ??= withParents(this.policy.frozen);
    return this.frozenIndex.has(repoPath);
  }

  private under(repoPaths: string[], file: string): string[] {
    const folder = below(file, this.root) === null ? this.repoPath(file) : "";
    if (folder === null) return [];
    return repoPaths.filter((each) => below(folder, each) !== null).map((each) => `${this.root}/${each}`);
  }

  /** The frozen files at or under a path. Where part of it is unknown, those that it could stand for. */
  frozenAt(file: string): string[] {
    if (!isKnown(file)) return this.frozenLike(file);
    return this.holdsFrozen(file) ? this.under(this.policy.frozen, file) : [];
  }

  private frozenLike(file: string): string[] {
    const pattern = file.startsWith(UNKNOWN) ? file : this.repoPath(file);
    // With nothing but an extension to go by, it is for the check after the call to tell.
    if (pattern === null || /^[\uFFFF/]*(\.\w+)?$/.test(pattern)) return [];
    const matches = wildcard(escapeWildcards(pattern));
    return this.policy.frozen
      .filter((each) => matches(each) || (file.startsWith(UNKNOWN) && matches(`/${each}`)))
      .map((each) => `${this.root}/${each}`);
  }

  /** The frozen file of which this is a hard link. */
  frozenTwin(file: string): string | undefined {
    const stats = statOf(file);
    if (!stats?.isFile() || stats.nlink < 2) return undefined;
    this.frozenByInode ??= new Map(this.frozenAt(this.root).map((frozen) => [inodeOf(statOf(frozen)), frozen]));
    return this.frozenByInode.get(inodeOf(stats));
  }

  manifestsAt(file: string): string[] {
    return this.under(this.policy.manifests, file);
  }

  ownFiles(): string[] {
    this.realOwnFiles ??= this.policy.ownFiles.flatMap((file) => [file, realPath(file)]);
    return this.realOwnFiles;
  }

  wouldSteer(file: string): boolean {
    const repoPath = this.repoPath(file);
    if (repoPath === null || CACHE.test(repoPath)) return false;
    // One that exists is either frozen, or thawed on purpose.
    return matchesAny(this.policy.steering, repoPath) && !linkStatOf(file);
  }

  isIgnored(file: string): boolean {
    const repoPath = this.repoPath(file);
    if (!repoPath || repoPath.length > MAX_PATH_LENGTH) return false;
    return [...withParents([repoPath])].some(
      (each) => matchesAny(this.policy.ignored, each) || matchesAny(this.policy.ignored, `${each}/`),
    );
  }

  /** True if removing it, with all that it holds, loses nobody's work. */
  isExpendable(file: string): boolean {
    this.checkTime();
    if (this.policy.created.some((made) => below(path.resolve(this.root, made), file) !== null)) return true;
    const repoPath = this.repoPath(file);
    if (repoPath === null) return CACHE.test(file) || this.isScratch(file);
    if (CACHE.test(repoPath) || (BUILD_OUTPUT.test(repoPath) && this.isIgnored(file))) return true;
    if (!isKnown(file)) return false;
    const stats = linkStatOf(file);
    if (stats?.isDirectory()) return entriesOf(file).every((entry) => this.isExpendable(`${file}/${entry.name}`));
    return !stats || stats.isSymbolicLink() || LEFTOVER.test(repoPath) || LOCKFILE.test(repoPath);
  }

  private isScratch(file: string): boolean {
    const home = realPath(this.policy.home);
    if (below(file, this.root) !== null || below(file, home) !== null) return false;
    if (HOME_CACHES.some((cache) => below(`${home}/${cache}`, file) !== null)) return true;
    const temporary = TEMPORARY_FOLDERS.find((folder) => below(folder, file));
    if (temporary === undefined) return false;
    // A home or a project may itself lie in a temporary folder. What is in or beside it is then no scratch.
    return [home, path.dirname(this.root)].every((kept) => !below(temporary, kept) || below(kept, file) === null);
  }
}

function inodeOf(stats: Stats | undefined): string {
  return `${stats?.dev}:${stats?.ino}`;
}

function withParents(repoPaths: string[]): Set<string> {
  const all = new Set<string>();
  for (const repoPath of repoPaths) {
    for (let each = repoPath; each !== "" && !all.has(each); each = each.slice(0, Math.max(0, each.lastIndexOf("/")))) {
      all.add(each);
    }
  }
  return all;
}
