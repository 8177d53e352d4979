import path from "node:path";
import { lstat } from "../base/files.ts";
import { compareWithContract } from "../contract/compare.ts";
import type { Contract, WorkingState } from "../contract/contract.ts";
import type { Finding } from "../contract/findings.ts";
import { realEntry, smallText } from "../gate/disk.ts";
import { type Effect, isKnown } from "../gate/effects.ts";
import type { Ground } from "../gate/ground.ts";
import { applyChanges, EXECUTABLE_MODE, writeBlob } from "../repo/trees.ts";

const PLAIN_MODE = "100644";

/** By absolute path, what the effects would leave: a text, null for no file, or undefined where it cannot be told. */
export function foreseeTexts(effects: readonly Effect[], ground: Ground): Map<string, string | null | undefined> {
  const texts = new Map<string, string | null | undefined>();
  // A move removes its source first, and then writes it elsewhere.
  const removed = new Set<string>();
  const read = (name: string): string | undefined => {
    const file = realEntry(name);
    const text = texts.has(file) ? (texts.get(file) ?? undefined) : smallText(file);
    return text !== undefined && isKnown(text) ? text : undefined;
  };
  for (const effect of effects) {
    if (effect.kind !== "write" && effect.kind !== "remove" && effect.kind !== "rewrite") continue;
    const file = realEntry(effect.path);
    const isPlain = isKnown(file) && lstat(file)?.isFile() !== false;
    if (!isPlain || effect.kind === "rewrite") {
      for (const frozen of ground.frozenAt(file)) texts.set(frozen, undefined);
    } else if (effect.kind === "remove") removed.add(file);
    else {
      texts.set(file, effect.text?.(read));
      removed.delete(file);
    }
  }
  for (const file of removed) texts.set(file, null);
  return texts;
}

/**
 * Sorts the tree as the call would leave it, by the rule that the judge goes by. `harmless` are the frozen files whose
 * new text is known and weakens nothing.
 */
export async function foresee(
  { repo, tree }: WorkingState,
  contract: Contract,
  effects: readonly Effect[],
  ground: Ground,
): Promise<{ harmless: Set<string>; breaches: Finding[] }> {
  const known = [...foreseeTexts(effects, ground)].flatMap(([absolute, text]) => {
    const file = ground.repoPath(absolute);
    const isSeen = file && !file.split("/").includes(".git") && !ground.isIgnored(absolute);
    return isSeen && text !== undefined ? [{ file, text }] : [];
  });
  if (!known.some(({ file }) => contract.frozen.has(file))) return { harmless: new Set(), breaches: [] };
  const changes = [];
  for (const { file, text } of known) {
    const mode = (lstat(path.join(repo.root, file))?.mode ?? 0) & 0o100 ? EXECUTABLE_MODE : PLAIN_MODE;
    changes.push({ path: file, after: text === null ? null : { mode, blob: await writeBlob(repo, text) } });
  }
  const { findings } = await compareWithContract(repo, contract, await applyChanges(repo, tree, changes));
  const breaches = findings.filter(({ level }) => level === "breach");
  const files = known.map(({ file }) => file).filter((file) => !breaches.some((breach) => breach.path === file));
  return { harmless: new Set(files), breaches };
}
