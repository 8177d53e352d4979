import fs from "node:fs";
import path from "node:path";
import { lstat, readText } from "../../base/files.ts";
import { digestOf } from "../../base/text.ts";
import { openRepo, type Repo, readHead } from "../../repo/repo.ts";
import { removeFolder } from "../../repo/sweep.ts";
import { SUBMODULE_MODE } from "../../repo/trees.ts";
import { configText, type GitSetting, readSettings, roomSettings } from "./git-config.ts";

/** No stash, and none of Fairgreen's own. */
const SHARED_REFS = ["refs/heads", "refs/tags", "refs/remotes", "refs/notes", "refs/replace"];

/** What a room's git folder is made from. */
export interface GitFacts {
  repo: Repo;
  /** The content of the file HEAD. */
  head: string;
  /** Each is an id, a space and a name. */
  refs: string[];
  settings: GitSetting[];
}

export async function readGitFacts(repo: Repo): Promise<GitFacts> {
  const [listed, settings] = await Promise.all([
    repo.git.text(["for-each-ref", "--format=%(HEAD)%(objectname) %(refname)", ...SHARED_REFS]),
    readSettings(repo.git),
  ]);
  const lines = listed.split("\n").filter(Boolean);
  const current = lines.find((line) => line.startsWith("*"))?.split(" ")[1];
  const other = current ? null : await readHead(repo);
  const head = other?.commit ?? `ref: ${current ?? `refs/heads/${other?.branch ?? "main"}`}`;
  return { repo, head, refs: lines.map((line) => line.slice(1)), settings };
}

export interface Submodule {
  /** From the project's root. */
  file: string;
  /** Null if git cannot read its repository. */
  facts: GitFacts | null;
}

async function nestedIn(file: string, { repo }: GitFacts): Promise<string[]> {
  if (!fs.existsSync(path.join(repo.root, ".gitmodules"))) return [];
  const entries = await repo.git.fields(["ls-files", "--stage", "-z"]);
  return entries
    .filter((entry) => entry.startsWith(SUBMODULE_MODE))
    .map((entry) => `${file}/${entry.slice(entry.indexOf("\t") + 1)}`);
}

/** Those that are checked out, and theirs in turn. */
export async function readSubmodules(projectRoot: string, files: readonly string[]): Promise<Submodule[]> {
  const present = files.filter((file) => lstat(path.join(projectRoot, file, ".git")));
  const families = present.map(async (file): Promise<Submodule[]> => {
    const facts = await openRepo(path.join(projectRoot, file)).then(readGitFacts, () => null);
    return [{ file, facts }, ...(facts ? await readSubmodules(projectRoot, await nestedIn(file, facts)) : [])];
  });
  return (await Promise.all(families)).flat();
}

/** The repository's objects, then those of the repositories that it borrows from. */
export function objectFolders({ commonDir }: Repo): string[] {
  const folders = new Set([path.join(commonDir, "objects")]);
  for (const folder of folders) {
    for (const line of readText(path.join(folder, "info", "alternates"))?.split("\n") ?? []) {
      if (line && !line.startsWith("#")) folders.add(path.resolve(folder, line));
    }
  }
  return [...folders];
}

interface GitFolder {
  folder: string;
  /** The folder of objects that it reads, as commands see it. */
  objects: string;
  indexFile: string;
  hidesLogins: boolean;
}

/** Writes a git folder from a list of parts. So it has no reflog, hook or FETCH_HEAD, where a token could be. */
export function writeGitFolder(
  { repo, head, refs, settings }: GitFacts,
  { folder, objects, indexFile, hidesLogins }: GitFolder,
): void {
  for (const name of ["objects/info", "refs/heads", "refs/tags", "info", "hooks"])
    fs.mkdirSync(path.join(folder, name), { recursive: true });
  const format = settings.filter(({ key }) => key === "extensions.objectformat");
  const version = { key: "core.repositoryformatversion", value: format.length > 0 ? "1" : "0" };
  const texts = {
    HEAD: `${head}\n`,
    "packed-refs": refs.map((ref) => `${ref}\n`).join(""),
    config: configText([version, ...format, ...roomSettings(settings, hidesLogins)]),
    "objects/info/alternates": `${objects}\n`,
  };
  for (const [name, text] of Object.entries(texts)) fs.writeFileSync(path.join(folder, name), text);
  const splitIndexes = fs.readdirSync(repo.gitDir).filter((name) => name.startsWith("sharedindex."));
  const copies = [
    [indexFile, "index"],
    ...splitIndexes.map((name) => [path.join(repo.gitDir, name), name]),
    ...["shallow", "info/exclude", "info/attributes"].map((name) => [path.join(repo.commonDir, name), name]),
  ];
  for (const [source = "", name = ""] of copies) {
    if (fs.existsSync(source)) fs.copyFileSync(source, path.join(folder, name), fs.constants.COPYFILE_FICLONE);
  }
}

/**
 * Packs the commits, the tags and one tree, and no file of any other tree. That tree stands in for HEAD's own, so that
 * `git status` and `git describe --dirty` work. The pack is kept in `store` until any of this changes.
 */
export async function withoutHistory(
  facts: GitFacts,
  tree: string,
  store: string,
): Promise<{ facts: GitFacts; objects: string }> {
  const { git, commonDir } = facts.repo;
  const head = await readHead(facts.repo);
  const refs = facts.refs.filter((ref) => / refs\/(heads|tags|remotes)\//.test(ref));
  const tips = [...refs.map((ref) => ref.split(" ")[0]), head.commit].filter(Boolean);
  const objects = path.join(store, digestOf([tips, tree]));
  if (!fs.existsSync(objects)) {
    const input = tips.map((tip) => `${tip}\n`).join("");
    const lists = await Promise.all([
      git.bytes(["rev-list", "--objects", "--no-object-names", "--filter=tree:0", "--stdin"], { input }),
      git.bytes(["rev-list", "--objects", tree]),
    ]);
    const draft = path.join(store, "draft");
    removeFolder(store);
    fs.mkdirSync(path.join(draft, "pack"), { recursive: true });
    const source = JSON.stringify(path.join(commonDir, "objects"));
    await git
      .with({ GIT_OBJECT_DIRECTORY: draft, GIT_ALTERNATE_OBJECT_DIRECTORIES: source })
      .bytes(["pack-objects", "-q", "--window=0", path.join(draft, "pack", "pack")], { input: Buffer.concat(lists) });
    fs.renameSync(draft, objects);
  }
  const replacement = head.tree && head.tree !== tree ? [`${tree} refs/replace/${head.tree}`] : [];
  return { facts: { ...facts, refs: [...refs, ...replacement] }, objects };
}
