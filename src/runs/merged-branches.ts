import type { Repo } from "../repo/repo.ts";
import type { Store } from "../store/store.ts";
import { type PlacedRun, readOpenRuns } from "../store/triage/open.ts";

const SEARCHED_COMMITS = 5000;
/** A branch that this clone has never seen is taken to be over when it has not run for this long. */
const SILENCE_MS = 14 * 86_400_000;

interface DefaultBranchRun {
  branch: string | null;
  commit: string | null;
  worktree: string | null;
}

/** The commits that each branch has, here and on the remotes. */
async function readTips({ git }: Repo): Promise<{ branch: string; tip: string }[]> {
  const refs = await git.text(["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes"]);
  return [...refs.matchAll(/^(\w+) refs\/(?:heads|remotes\/[^/]+)\/(.+)$/gm)].map(([, tip = "", branch = ""]) => ({
    branch,
    tip,
  }));
}

/** A branch that was merged or deleted never runs again, so a run of the default branch has the word for it. */
export async function mergedBranches(repo: Repo, store: Store, run: DefaultBranchRun): Promise<string[]> {
  const latest = new Map<string, PlacedRun>();
  for (const open of await readOpenRuns(store))
    if (open.branch !== null && open.branch !== run.branch) latest.set(open.branch, open);
  if (latest.size === 0) return [];
  const history = ["rev-list", `--max-count=${SEARCHED_COMMITS}`, run.commit ?? `refs/heads/${run.branch}`, "--"];
  const [tips, listed] = await Promise.all([readTips(repo), repo.git.text(history, { allow: [128] })]);
  const contained = new Set(listed.split("\n"));
  const goingOn = new Set(tips.filter(({ tip }) => !contained.has(tip)).map(({ branch }) => branch));
  const hasEnded = ([branch, last]: [string, PlacedRun]): boolean => {
    if (goingOn.has(branch)) return false;
    if (Date.now() - Date.parse(last.started_at) > SILENCE_MS) return true;
    // A release branch may lie behind the default one for good.
    if (last.source === "schedule") return false;
    const wasHere = run.worktree !== null && last.worktree === run.worktree;
    return wasHere || last.head_commit === null || contained.has(last.head_commit);
  };
  return [...latest].filter(hasEnded).map(([branch]) => branch);
}
