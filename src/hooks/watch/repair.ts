import fs from "node:fs";
import path from "node:path";
import { namesIn, readText, writeAtomically } from "../../base/files.ts";
import { digestOf } from "../../base/text.ts";
import { amendmentsFile } from "../../contract/amendments.ts";
import { configOf } from "../../contract/contract.ts";
import { changeReview, readReview, reviewFile } from "../../contract/requests.ts";
import { readSeals, readSessionSeal, type Seal, saveSeal, sealRefOf, sealsFolder } from "../../contract/seal.ts";
import { sealWorkingTree } from "../../contract/sealing.ts";
import { existing } from "../../repo/held.ts";
import { restoreLasting } from "../../repo/lasting-state.ts";
import type { Repo } from "../../repo/repo.ts";
import { readDespiteConfig } from "../../runs/project.ts";
import { readCached } from "../quick/prepared.ts";
import type { Watch } from "./watch.ts";

const CHECK = "Check the tests with `git diff`.";

const sessionSealFile = (repo: Repo): string => path.join(repo.worktreeStateDir, "session-seal.json");

const isDamaged = (file: string): boolean =>
  readText(file) !== null && typeof readCached<{ version: unknown }>(file)?.version !== "number";

/** For a seal with no copy. Its tree has a ref, and its pins and extra paths are lost. */
async function sealFromRef(repo: Repo, name: string): Promise<Seal | null> {
  const tree = await repo.git.text(["rev-parse", "--verify", "-q", `${sealRefOf(repo, name)}^{tree}`], {
    allow: [1, 128],
  });
  if (!tree) return null;
  const { state } = await readDespiteConfig(repo);
  const { seal } = await sealWorkingTree({ ...state, tree, config: await configOf(state, tree, null) }, [], []);
  if (name === "session") return { ...seal, byHooks: true };
  const branch = [seal.branch, ...seal.otherBranches].find((each) => digestOf(each) === name) ?? null;
  return { ...seal, branch, otherBranches: seal.otherBranches.filter((other) => other !== branch) };
}

/** The watch holds a copy of each of these files. */
async function repairFiles(repo: Repo, terms: Watch["agreed"]["terms"] | undefined): Promise<string[]> {
  const seals = namesIn(sealsFolder(repo)).filter((name) => name.endsWith(".json"));
  const files: { file: string; copy?: string | null; ref?: string }[] = [
    ...seals.map((name) => {
      const ref = path.parse(name).name;
      const copy = terms?.seals.find(({ branch }) => digestOf(branch) === ref);
      return { file: path.join(sealsFolder(repo), name), ref, copy: copy && JSON.stringify(copy) };
    }),
    { file: sessionSealFile(repo), ref: "session", copy: terms?.sessionSeal && JSON.stringify(terms.sessionSeal) },
    { file: amendmentsFile(repo), copy: terms?.amendments },
    { file: reviewFile(repo), copy: terms?.review && JSON.stringify(terms.review) },
  ];
  const notices: string[] = [];
  for (const { file, copy, ref } of files.filter(({ file }) => isDamaged(file))) {
    if (copy) {
      writeAtomically(file, copy);
      continue;
    }
    fs.rmSync(file);
    await restoreLasting(repo);
    if (fs.existsSync(file)) continue;
    const seal = ref === undefined ? null : await sealFromRef(repo, ref);
    if (seal) await saveSeal(repo, seal);
    notices.push(
      `${file} was damaged, and was ${seal ? "rebuilt without its pins and extra paths" : "dropped"}. ${CHECK}`,
    );
  }
  return notices;
}

/** A person may delete our refs, and `git gc` then drops the trees. The commit that each was made on stands in. */
async function repairTrees(repo: Repo): Promise<string[]> {
  const [session, review] = [readSessionSeal(repo), readReview(repo)];
  const seals = [...readSeals(repo), ...(session ? [session] : [])];
  const trees = [...seals, ...(review ? [review] : [])].map(({ tree }) => tree);
  const found = await existing(repo, trees);
  if (trees.every((tree) => found.has(tree))) return [];
  const { state } = await readDespiteConfig(repo);
  const treeOf = async (commit?: string | null): Promise<string> =>
    (commit && (await repo.git.text(["rev-parse", "--verify", "-q", `${commit}^{tree}`], { allow: [1, 128] }))) ||
    (state.head.tree ?? state.tree);
  for (const seal of seals.filter(({ tree }) => !found.has(tree)))
    await saveSeal(repo, { ...seal, tree: await treeOf(seal.headCommit), targetsTree: undefined });
  if (review && !found.has(review.tree))
    await changeReview(repo, async () => ({ ...review, tree: await treeOf(session?.headCommit) }));
  return [`Git has collected the sealed tree, so the commit that it was made on stands in. ${CHECK}`];
}

/** Rebuilds what is damaged or gone, so that the hooks can go on. Returns what the person must be told. */
export async function repairState(repo: Repo, watch: Watch | null): Promise<string[]> {
  // With a watch, the hooks first find out who removed a file.
  if (!watch) await restoreLasting(repo);
  return [...(await repairFiles(repo, watch?.agreed.terms)), ...(await repairTrees(repo))];
}
