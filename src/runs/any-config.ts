import { parseConfig } from "../config/parse.ts";
import type { WorkingState } from "../contract/contract.ts";
import { type Repo, readHead } from "../repo/repo.ts";
import { snapshotWorkingTree } from "../repo/snapshot.ts";
import { readConfig } from "./project.ts";

/** For what must work while fairgreen.yaml is broken, such as putting it back. The defaults stand in for it then. */
export async function readDespiteConfig(repo: Repo): Promise<{ state: WorkingState; configError: unknown }> {
  const [head, snapshot] = await Promise.all([readHead(repo), snapshotWorkingTree(repo)]);
  try {
    return { state: { repo, head, ...snapshot, config: readConfig(repo) }, configError: null };
  } catch (configError) {
    return { state: { repo, head, ...snapshot, config: parseConfig("") }, configError };
  }
}
