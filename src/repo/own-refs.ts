import fs from "node:fs";
import path from "node:path";
import { lstat } from "../base/files.ts";
import { Refusal } from "../base/refusal.ts";
import type { Repo } from "./repo.ts";

/*
 * Our refs lead to files that were never committed. Git pushes no ref that lies directly in `refs/`, as the stash does,
 * even with `--mirror`. So the name `held/runs/HASH` is the ref `refs/fairgreen+held+runs+HASH`.
 */
const PREFIX = "refs/fairgreen+";

export const ownRef = (name: string): string => PREFIX + name.replaceAll("/", "+");

/** The name and the object of each of our refs below these names. */
export async function ownRefsBelow({ git }: Repo, parents: readonly string[]): Promise<Map<string, string>> {
  const patterns = parents.map((parent) => ownRef(`${parent}/*`));
  const lines = (await git.text(["for-each-ref", "--format=%(refname) %(objectname)", ...patterns])).split("\n");
  const fields = lines.filter(Boolean).map((line) => line.split(" "));
  return new Map(fields.map(([ref = "", hash = ""]) => [ref.slice(PREFIX.length).replaceAll("+", "/"), hash]));
}

/** Null deletes a ref. */
export type RefChange = [ref: string, hash: string | null];

export const refCommands = (changes: readonly RefChange[]): string =>
  changes.map(([ref, hash]) => (hash ? `update ${ref} ${hash}\n` : `delete ${ref}\n`)).join("");

export async function changeRefs({ git, commonDir }: Repo, changes: readonly RefChange[]): Promise<void> {
  if (changes.length === 0) return;
  const change = (): Promise<Buffer> => git.bytes(["update-ref", "--stdin"], { input: refCommands(changes) });
  await change().catch((error: unknown) => {
    if (!(error instanceof Refusal) || !error.message.includes("File exists")) throw error;
    // Git has waited for its lock on one of our refs, so a kill left that behind.
    for (const [ref] of changes) fs.rmSync(path.join(commonDir, `${ref}.lock`), { force: true });
    return change();
  });
}

const NESTED = "refs/fairgreen/";
const KINDS = ["held", "seals", "state"];

const movedMark = ({ stateDir }: Repo): string => path.join(stateDir, "refs-moved");

/** Earlier releases kept their refs in a folder, which git does push. */
export const mayHaveNestedRefs = (repo: Repo): boolean => !lstat(movedMark(repo)) && lstat(repo.stateDir) !== undefined;

/** Each gets its new name before it loses the old one. A ref that has its new name already is the later one. */
export async function moveNestedRefs(repo: Repo): Promise<void> {
  const listing = ["for-each-ref", "--format=%(refname) %(objectname)", ...KINDS.map((kind) => NESTED + kind)];
  const nested = (await repo.git.text(listing)).split("\n").filter(Boolean);
  const moved = nested.length > 0 ? await ownRefsBelow(repo, KINDS) : new Map();
  const [added, removed]: [RefChange[], RefChange[]] = [[], []];
  for (const [ref = "", hash = ""] of nested.map((line) => line.split(" "))) {
    const name = ref.slice(NESTED.length);
    if (!moved.has(name)) added.push([ownRef(name), hash]);
    removed.push([ref, null]);
  }
  await changeRefs(repo, added);
  await changeRefs(repo, removed);
  fs.writeFileSync(movedMark(repo), "");
}
