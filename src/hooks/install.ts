import fs from "node:fs";
import path from "node:path";
import { lstat, readBytes, readJson, repoPath, writeJson } from "../base/files.ts";
import { parentsOf } from "../base/globs.ts";
import { Refusal } from "../base/refusal.ts";
import { CLIENT_FACTS, type ClientName, HOOK_PROGRAM, hookOwner } from "../clients/facts.ts";
import { approveFiles } from "../contract/amendments.ts";
import { isOurHook } from "../contract/hook-settings.ts";
import { realPath } from "../gate/disk.ts";
import { hookFolder } from "../repo/hook-folder.ts";
import { openRepo, type Repo } from "../repo/repo.ts";
import { writeAsAsked } from "../repo/write-files.ts";
import { recordDecision } from "../runs/decider.ts";
import { withHooks, withoutHooks } from "./settings.ts";

interface SettingsChange {
  client: ClientName;
  file: string;
  changed: boolean;
}

export interface Installation extends SettingsChange {
  trustStep: string | null;
  /** Whether the hooks will find their program on this machine. */
  programFound: boolean;
  /** Whether a plain `git add` would refuse the file. */
  isIgnored: boolean;
}

/** The settings around an install. An edit may change the layout of a line; this undoes even that. */
interface Receipt {
  before: string | null;
  after: string;
}

const receiptFile = (repo: Repo, client: ClientName): string =>
  path.join(hookFolder(repo), "installs", `${hookOwner(client)}.json`);

/** With its byte order mark, if it has one. */
function readSettings({ root }: Repo, file: string): string | null {
  return readBytes(path.join(root, file))?.toString() ?? null;
}

async function writeSettings(repo: Repo, file: string, text: string | null): Promise<void> {
  const target = realPath(path.join(repo.root, file));
  const behindLinks = repoPath(repo.root, target);
  if (behindLinks === null) {
    throw new Refusal("HOOK_SETTINGS_ELSEWHERE", {
      problem: `${file} leads to ${target}, outside the repository, where other projects may share it.`,
      remedy: "Replace the link with a copy, then run this again.",
    });
  }
  await writeAsAsked(repo, [
    text === null ? { path: file, bytes: null } : { path: behindLinks, bytes: Buffer.from(text) },
  ]);
  if (text === null) removeEmptyFolders(repo.root, file);
  await approveFiles(repo, [file]);
}

function removeEmptyFolders(root: string, file: string): void {
  for (const folder of parentsOf(file).map((parent) => path.join(root, parent))) {
    if (lstat(folder)?.isDirectory() && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
  }
}

/** `npx` lends its own download's folder to PATH, and the agent will not have that. */
function isProgramFound({ root }: Repo): boolean {
  const onPath = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => !folder.includes("_npx"));
  const local = [root, ...parentsOf(root)].map((folder) => path.join(folder, "node_modules", ".bin"));
  return [...local, ...onPath].some((folder) => fs.existsSync(path.join(folder, HOOK_PROGRAM)));
}

async function isIgnored({ git }: Repo, file: string): Promise<boolean> {
  return (await git.text(["ls-files", "--others", "--ignored", "--exclude-standard", "--", file])) !== "";
}

export async function installHooks(cwd: string, client: ClientName): Promise<Installation> {
  const repo = await openRepo(cwd);
  const file = CLIENT_FACTS[client].hookFile;
  const before = readSettings(repo, file);
  const after = withHooks(client, before);
  if (after !== before) await writeSettings(repo, file, after);
  if (!isOurHook(before)) writeJson(receiptFile(repo, client), { before, after } satisfies Receipt);
  return {
    client,
    file,
    changed: after !== before,
    trustStep: CLIENT_FACTS[client].trustStep,
    programFound: isProgramFound(repo),
    isIgnored: await isIgnored(repo, file),
  };
}

export async function uninstallHooks(cwd: string, client: ClientName): Promise<SettingsChange> {
  const repo = await openRepo(cwd);
  const file = CLIENT_FACTS[client].hookFile;
  const text = readSettings(repo, file);
  if (text === null || !isOurHook(text)) return { client, file, changed: false };
  const receipt = readJson<Receipt>(receiptFile(repo, client));
  await writeSettings(repo, file, receipt?.after === text ? receipt.before : withoutHooks(client, text));
  fs.rmSync(receiptFile(repo, client), { force: true });
  await recordDecision(repo, { action: "hooks uninstall", subject: client, reason: null });
  return { client, file, changed: true };
}
