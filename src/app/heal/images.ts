import path from "node:path";
import { writeAtomically } from "../../base/files.ts";
import type { Campaign } from "../../heal/campaign.ts";
import { openRepo } from "../../repo/repo.ts";
import { openStore } from "../../store/store.ts";
import type { Invocation } from "../invocation.ts";

/** Writes a proposal's pictures into the state folder, where a person at a terminal can open them. */
export async function exportImages({ cwd }: Invocation, { id, proposal }: Campaign): Promise<string[]> {
  if (!proposal?.images.length) return [];
  const repo = await openRepo(cwd);
  const { blobs } = await openStore(repo);
  const files: string[] = [];
  for (const [index, image] of proposal.images.entries()) {
    const { name, ext } = path.parse(image.name);
    for (const side of ["old", "new", "difference"] as const) {
      const hash = image[side];
      if (hash === null) continue;
      const file = path.join(repo.stateDir, "campaigns", id, `${index + 1}-${name}-${side}${ext || ".png"}`);
      writeAtomically(file, await blobs.get(hash));
      files.push(file);
    }
  }
  return files;
}
