import path from "node:path";
import { lstat, readText } from "../base/files.ts";
import { parentsOf } from "../base/globs.ts";
import { unique } from "../base/lists.ts";
import { Refusal } from "../base/refusal.ts";
import { clip } from "../base/text.ts";
import { RULES_FILE } from "../config/file-name.ts";
import { nulSeparated } from "./git.ts";
import type { Repo } from "./repo.ts";
import { listTree, readLinkedText } from "./trees.ts";

/** Characters, of all the files together. */
const MAX_RULES_LENGTH = 32_000;
const MAX_FILES = 20;

/** What projects keep for coding agents, at the root and in any folder. */
const AGENT_FILES = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"];

/** The files of prose that a text brings in with `@docs/style.md`. In code, that is no import. */
function importsIn(file: string, text: string): string[] {
  const prose = text.replace(/```[\s\S]*?```|`[^`\n]*`/g, "");
  return [...prose.matchAll(/(?<!\S)@(\S+\.(?:md|txt))\b/g)].map(([, target = ""]) =>
    path.posix.join(path.posix.dirname(file), target),
  );
}

/** People often keep such a file out of git. Agents read it all the same. */
async function ignoredAmong({ root, git }: Repo, files: readonly string[]): Promise<string[]> {
  const onDisk = files.filter((file) => lstat(path.join(root, file))?.isFile());
  if (onDisk.length === 0) return [];
  return git.fields(["check-ignore", "-z", "--stdin"], { input: nulSeparated(onDisk), allow: [1, 128] });
}

/** The project's rules in prose, for a model: those at the root, then those of the folders that hold `near`. */
export async function projectRules(repo: Repo, tree: string, near: readonly string[] = []): Promise<string> {
  const present = await listTree(repo, tree);
  const folders = unique(["", ...near.flatMap(parentsOf).sort()]);
  const files = new Set([RULES_FILE, ...folders.flatMap((at) => AGENT_FILES.map((name) => path.posix.join(at, name)))]);
  const untracked = [...files].filter((file) => !present.has(file));
  const ignored = await ignoredAmong(repo, untracked);
  // By text, since one file is often a link to the other, or a copy of it.
  const sources = new Map<string, string>();
  // The loop reaches the imports that it adds.
  for (const file of files) {
    if (!(present.has(file) || ignored.includes(file)) || sources.size === MAX_FILES) continue;
    const written = present.has(file) ? await readLinkedText(repo, tree, file) : readText(path.join(repo.root, file));
    const text = written?.replaceAll("\r\n", "\n").trim();
    if (text?.includes("\0") && file === RULES_FILE) {
      throw new Refusal("RULES_INVALID", { problem: `${RULES_FILE} is not UTF-8 text.`, remedy: "Save it as UTF-8." });
    }
    if (!text || text.includes("\0") || sources.has(text)) continue;
    sources.set(text, file);
    for (const imported of importsIn(file, text)) files.add(imported);
  }
  // The short ones are kept whole, and the long ones share the rest.
  let left = MAX_RULES_LENGTH;
  const kept = new Map<string, string>();
  for (const text of [...sources.keys()].sort((one, other) => one.length - other.length)) {
    const share = Math.min(text.length, Math.floor(left / (sources.size - kept.size)));
    kept.set(text, clip(text, share));
    left -= share;
  }
  return [...sources].map(([text, file]) => `The project's own rules, from ${file}:\n\n${kept.get(text)}`).join("\n\n");
}
