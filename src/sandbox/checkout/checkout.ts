import fs from "node:fs";
import path from "node:path";
import { isInside, lstat } from "../../base/files.ts";
import { digestOf } from "../../base/text.ts";
import type { Repo } from "../../repo/repo.ts";
import { removeFolder } from "../../repo/sweep.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { type Move, moved, movedLink } from "../copy/relocation.ts";
import { type Mount, privateFolder, type RoomLayout } from "../layout.ts";
import { placeInCopy, resolved } from "../paths.ts";
import { openRoom, type Room } from "../room.ts";
import type { Sandbox } from "../sandbox.ts";
import { configText, personalSettings } from "./git-config.ts";
import {
  type GitFacts,
  objectFolders,
  readGitFacts,
  readSubmodules,
  type Submodule,
  withoutHistory,
  writeGitFolder,
} from "./git-folder.ts";
import { linkSiblings } from "./siblings.ts";

/** What a room holds besides what it borrows. Paths are from the repository's root. */
export interface Contents {
  tree: string;
  /** Ignored files to copy from the user's tree. */
  files: readonly string[];
  /** Ignored folders to make. */
  folders: readonly string[];
  /** The tree's symbolic links. */
  links: readonly string[];
  submodules: readonly string[];
  /** Virtual environments outside the project, by their absolute paths. */
  environments: readonly string[];
  /** Git then holds no file but those of `tree`. */
  hidesHistory: boolean;
  /** Git then has only the settings that cannot hold a secret, as it always does for trial code. */
  hidesLogins: boolean;
}

interface CheckoutRequest {
  sandbox: Sandbox;
  repo: Repo;
  workspace: Workspace;
  layout: RoomLayout;
  contents: Contents;
}

const hidesLogins = ({ layout, contents }: CheckoutRequest): boolean => layout.letIn !== null || contents.hidesLogins;

function carryIgnored({ sandbox, layout, contents }: CheckoutRequest): void {
  const { projectRoot, hostRoot } = layout;
  const moves: Move[] = [[projectRoot, hostRoot]];
  for (const folder of contents.folders) {
    const place = placeInCopy(hostRoot, folder);
    if (place && !lstat(place)) fs.mkdirSync(place);
  }
  for (const file of contents.files) {
    const source = path.join(projectRoot, file);
    const stats = lstat(source);
    const place = stats && placeInCopy(hostRoot, file);
    if (!place || lstat(place)) continue;
    if (!stats.isSymbolicLink()) fs.copyFileSync(source, place, fs.constants.COPYFILE_FICLONE);
    else if (sandbox.mountsAtProjectPath) fs.symlinkSync(fs.readlinkSync(source), place);
    else fs.symlinkSync(movedLink(moves, projectRoot, source), place);
  }
}

/** Leads committed links that name the user's tree by its absolute path into the copy. Returns those. */
function redirectLinks({ layout: { projectRoot, hostRoot }, contents }: CheckoutRequest): string[] {
  return contents.links.filter((file) => {
    const place = placeInCopy(hostRoot, file);
    const end = place && lstat(place)?.isSymbolicLink() && fs.readlinkSync(place);
    if (!end || !path.isAbsolute(end)) return false;
    if (isInside(hostRoot, end)) return true;
    if (!isInside(projectRoot, resolved(end))) return false;
    fs.rmSync(place);
    fs.symlinkSync(moved([[projectRoot, hostRoot]], resolved(end)), place);
    return true;
  });
}

const lent = (source: string, target = source): Mount => ({ source, target, writable: false });

/** The first is the one that the git folder names. A room that is mounted over the project would cover them. */
function lendObjects({ sandbox, layout }: CheckoutRequest, folders: readonly string[]): Mount[] {
  return folders.map((folder) => {
    const isCovered = sandbox.mountsAtProjectPath && isInside(layout.projectRoot, folder);
    return lent(folder, isCovered ? path.join(privateFolder(layout, "objects"), digestOf(folder)) : folder);
  });
}

async function addGitFolder(order: CheckoutRequest, real: GitFacts): Promise<Mount[]> {
  const { repo, workspace, layout, contents } = order;
  const own = contents.hidesHistory
    ? await withoutHistory(real, contents.tree, privateFolder(layout, "history"))
    : null;
  const mounts = lendObjects(order, own ? [own.objects] : objectFolders(repo));
  writeGitFolder(own?.facts ?? real, {
    folder: path.join(layout.hostRoot, ".git"),
    objects: mounts[0]?.target ?? "",
    indexFile: own ? workspace.indexFile : path.join(repo.gitDir, "index"),
    hidesLogins: hidesLogins(order),
  });
  return mounts;
}

/** Its `.git` may be a folder or a file that names one, and what covers it must be of the same kind. */
function addSubmoduleGit(order: CheckoutRequest, { file, facts }: Submodule): Mount[] {
  const { sandbox, layout } = order;
  const folder = path.join(privateFolder(layout, "submodules"), digestOf(file));
  const objects = facts ? lendObjects(order, objectFolders(facts.repo)) : [];
  fs.mkdirSync(folder, { recursive: true });
  if (facts) {
    const indexFile = path.join(facts.repo.gitDir, "index");
    writeGitFolder(facts, { folder, objects: objects[0]?.target ?? "", indexFile, hidesLogins: hidesLogins(order) });
  }
  const target = path.join(sandbox.mountsAtProjectPath ? layout.projectRoot : layout.hostRoot, file, ".git");
  if (lstat(path.join(layout.projectRoot, file, ".git"))?.isDirectory()) return [...objects, lent(folder, target)];
  fs.writeFileSync(`${folder}.link`, `gitdir: ${folder}\n`);
  return [...objects, lent(folder), lent(`${folder}.link`, target)];
}

/** Where the user's own git settings are hidden, a test that commits still needs a name. */
function withGitIdentity({ scratch, letIn, hidden, env }: RoomLayout, { settings }: GitFacts): NodeJS.ProcessEnv {
  if (!letIn && !hidden.some((file) => /git\/?config$/.test(file))) return env;
  const file = path.join(scratch, "gitconfig");
  fs.writeFileSync(file, configText(personalSettings(settings)));
  return { ...env, [letIn ? "GIT_CONFIG_SYSTEM" : "GIT_CONFIG_GLOBAL"]: file };
}

/** Makes a workspace a checkout of its own, as like the user's as the layout allows, and opens a room on it. */
export async function checkOutRoom(order: CheckoutRequest): Promise<Room> {
  const { sandbox, repo, workspace, layout, contents } = order;
  const { projectRoot, letIn } = layout;
  const checkingOut = workspace.checkOut(contents.tree);
  const [, facts, submodules] = await Promise.all([
    checkingOut,
    readGitFacts(repo),
    readSubmodules(projectRoot, contents.submodules),
    // Whatever fails, git must have stopped writing before the workspace is given up.
  ]).finally(() => checkingOut);

  carryIgnored(order);
  if (!sandbox.mountsAtProjectPath) {
    workspace.adaptWith(() => [...contents.submodules, ...redirectLinks(order)]);
    const isListed = (sibling: string): boolean =>
      letIn?.some((file) => isInside(sibling, file) || isInside(file, sibling)) ?? true;
    linkSiblings(workspace, projectRoot, isListed);
  }
  removeFolder(privateFolder(layout, "submodules"));
  const gitMounts = [
    ...(await addGitFolder(order, facts)),
    ...submodules.flatMap((one) => addSubmoduleGit(order, one)),
  ];
  const fittings = { submodules: contents.submodules, environments: contents.environments, gitMounts };
  return openRoom(sandbox, { ...layout, env: withGitIdentity(layout, facts) }, fittings);
}
