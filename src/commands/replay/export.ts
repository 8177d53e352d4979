import fs from "node:fs";
import path from "node:path";
import { sha256OfFile, writeAtomically } from "../../base/files.ts";
import { Refusal } from "../../base/refusal.ts";
import { decodeText } from "../../base/text.ts";
import { sessionUnlessRun } from "../../fix/lifecycle/sessions.ts";
import type { Repo } from "../../repo/repo.ts";
import { commitOfTree } from "../../repo/trees.ts";
import { loadRun } from "../../runs/history.ts";
import { openRecords } from "../../runs/records.ts";
import type { Recipe } from "../../runs/replay/folder.ts";
import { EVIDENCE } from "../../runs/run-record.ts";
import { checksumList } from "../../runs/run-recorder.ts";
import { newId } from "../../store/store.ts";

/** One commit without parents, so that no history leaves with it. A bundle can only be made of a ref. */
async function writeBundle(repo: Repo, tree: string, file: string): Promise<void> {
  const ref = `refs/fairgreen/exports/${newId()}`;
  await repo.git.bytes(["update-ref", ref, await commitOfTree(repo, tree, "Fairgreen export")]);
  try {
    await repo.git.bytes(["bundle", "create", "--quiet", file, ref]);
  } finally {
    await repo.git.bytes(["update-ref", "-d", ref]);
  }
}

/** Copies a run's evidence to a new folder, with the tree that its patches start from. */
export async function exportRun(cwd: string, id: string, to: string): Promise<{ id: string; folder: string }> {
  const folder = path.resolve(cwd, to);
  const { repo, store } = await openRecords(cwd);
  const { record, evidence } = await loadRun(store, (await sessionUnlessRun(store, id))?.record?.finalRun ?? id);
  if (fs.existsSync(folder) && (!fs.statSync(folder).isDirectory() || fs.readdirSync(folder).length > 0)) {
    throw new Refusal("EXPORT_EXISTS", { problem: `${folder} is in the way.`, remedy: "Name a new or empty folder." });
  }
  const { [EVIDENCE.checksums]: checksums, ...hashes } = evidence;
  if (!checksums) {
    throw new Refusal("EVIDENCE_EXPIRED", {
      problem: "That run is past the time for which evidence is kept.",
      remedy: "Export a later run. Its verdict and results are still in `fairgreen report`.",
    });
  }
  for (const [name, hash] of Object.entries(hashes)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    await fs.promises.writeFile(path.join(folder, name), await store.blobs.open(hash));
  }
  const recipe = hashes[EVIDENCE.recipe];
  if (recipe) {
    const { trees } = JSON.parse(decodeText(await store.blobs.get(recipe))) as Recipe;
    await writeBundle(repo, trees.base, path.join(folder, EVIDENCE.bundle));
    hashes[EVIDENCE.bundle] = await sha256OfFile(path.join(folder, EVIDENCE.bundle));
  }
  writeAtomically(path.join(folder, EVIDENCE.checksums), checksumList(hashes));
  return { id: record.id, folder };
}
