import path from "node:path";
import { readText, writeAtomically } from "../base/files.ts";
import { Refusal } from "../base/refusal.ts";
import { CONFIG_FILE } from "../config/file-name.ts";
import { parseConfig } from "../config/parse.ts";
import type { Repo } from "../repo/repo.ts";

function unknown(problem: string, remedy: string): Refusal {
  return new Refusal("PROJECT_UNKNOWN", {
    problem: `The team's database knows a project by its first commit, and ${problem}.`,
    remedy: `${remedy}, or name the project in ${CONFIG_FILE}, as in \`project: shop\`.`,
  });
}

/** Remembered: the search reads the whole history, and an orphan branch would give another answer. */
async function firstCommit({ git, stateDir }: Repo): Promise<string> {
  const memo = path.join(stateDir, "first-commit");
  const known = readText(memo);
  if (known) return known;
  if ((await git.text(["rev-parse", "--is-shallow-repository"])) === "true") {
    throw unknown("this clone is shallow", "Run `git fetch --unshallow`");
  }
  // Along first parents, so that merging in another history changes nothing.
  const commit = await git.text(["rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"], { allow: [128] });
  if (!commit) throw unknown("this repository has none yet", "Commit something");
  writeAtomically(memo, commit);
  return commit;
}

/** What every clone of one project calls it. */
export async function projectName(repo: Repo): Promise<string> {
  const { project } = parseConfig(readText(path.join(repo.root, CONFIG_FILE)) ?? "");
  return project ?? firstCommit(repo);
}
