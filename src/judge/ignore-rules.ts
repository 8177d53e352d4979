import fs from "node:fs";
import path from "node:path";
import { listSome } from "../base/lists.ts";
import { withPrivateIndex } from "../repo/private-index.ts";
import type { Repo } from "../repo/repo.ts";
import type { TextChange } from "../repo/trees.ts";
import type { Suppression } from "./suppression-comments.ts";

/** Many linters and formatters skip what these name, even a file that git tracks. */
const IGNORE_FILE = /(^|\/)\.(git)?ignore$/;

function newlyHidden(repo: Repo, tree: string, { path: file, before, after }: TextChange): Promise<string[]> {
  return withPrivateIndex(repo, async (git, indexFile) => {
    await git.bytes(["read-tree", `${tree}:${file.replace(IGNORE_FILE, "")}`]);
    const hiddenBy = (rules: string | null): Promise<string[]> => {
      fs.writeFileSync(`${indexFile}.rules`, rules ?? "");
      return git.fields(["ls-files", "-z", "--cached", "--ignored", `--exclude-from=${indexFile}.rules`]);
    };
    const old = new Set(await hiddenBy(before));
    return (await hiddenBy(after)).filter((name) => !old.has(name) && name !== path.posix.basename(file));
  });
}

/** The changed ignore files that now hide files of the tree. One that names only new output hides none. */
export async function newIgnoreRules(repo: Repo, tree: string, changes: readonly TextChange[]): Promise<Suppression[]> {
  const found: Suppression[] = [];
  for (const change of changes.filter(({ path: file, after }) => after !== null && IGNORE_FILE.test(file))) {
    const hidden = await newlyHidden(repo, tree, change);
    const old = new Set(change.before?.split("\n"));
    const line = Math.max(1, (change.after ?? "").split("\n").findIndex((rule) => !old.has(rule)) + 1);
    if (hidden.length > 0)
      found.push({ path: change.path, line, start: 0, text: `hides ${listSome(hidden)}`, kind: "ignore-rule" });
  }
  return found;
}
