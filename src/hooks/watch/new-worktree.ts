import path from "node:path";
import { readText } from "../../base/files.ts";
import { configOf } from "../../contract/contract.ts";
import { type Seal, saveSeal } from "../../contract/seal.ts";
import { sealWorkingTree } from "../../contract/sealing.ts";
import type { Repo } from "../../repo/repo.ts";
import { logEvent } from "../../repo/turn-log.ts";
import { readDespiteConfig } from "../../runs/any-config.ts";
import { type HookFiring, logOf } from "../quick/quick-path.ts";
import { readTerms } from "./terms.ts";
import { openTurn } from "./turns.ts";
import { newWatch, saveWatch } from "./watch.ts";

/** A worktree that the agent made is held to the commit that it was made from. Nothing in it is a person's. */
export async function watchFromBirth(repo: Repo, firing: HookFiring, bornAt: number): Promise<void> {
  const { state } = await readDespiteConfig(repo);
  const commit = readText(path.join(repo.gitDir, "logs", "HEAD"))?.split(" ")[1] ?? state.head.commit;
  if (!commit) return;
  const tree = await repo.git.text(["rev-parse", `${commit}^{tree}`]);
  const head = { ...state.head, commit, tree };
  const born = await sealWorkingTree({ ...state, head, tree, config: await configOf(state, tree, null) }, [], []);
  const seal: Seal = { ...born.seal, byHooks: true };
  await saveSeal(repo, seal);
  const at = Math.floor(bornAt);
  const watch = newWatch({ terms: readTerms(repo), sealedAt: null, tree, lastMoveAt: at }, { at, tree, head });
  saveWatch(repo, { ...watch, sessions: [firing.event.session] });
  openTurn(logOf(firing), { client: firing.event.client, tree, at });
  logEvent(logOf(firing), { type: "returned", at: Math.floor(firing.at), id: "the calls so far", durationMs: null });
}
