import fs from "node:fs";
import path from "node:path";
import { lstat, readJson, writeJson } from "../base/files.ts";
import { pathMatcher } from "../base/globs.ts";
import { unique } from "../base/lists.ts";
import { Refusal } from "../base/refusal.ts";
import { clip, digestOf } from "../base/text.ts";
import type { Config } from "../config/schema.ts";
import { surveyIgnored } from "../contract/ignored.ts";
import { roomEnvironment } from "../judge/clean-room.ts";
import { exclusively } from "../repo/locks.ts";
import { listIgnored } from "../repo/snapshot.ts";
import { type Entry, listTree, SUBMODULE_MODE } from "../repo/trees.ts";
import { workspacesFolder } from "../repo/workspace-slots.ts";
import { openRoom } from "../sandbox/room.ts";
import type { Task } from "./task.ts";

/** How a lockfile at the root is installed, where `worker.install` does not say. For each language, the first counts. */
const INSTALLERS: Record<string, string>[] = [
  {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
    "bun.lock": "bun install --frozen-lockfile",
    "package-lock.json": "npm ci",
    "npm-shrinkwrap.json": "npm ci",
  },
  {
    "uv.lock": "uv sync --frozen",
    "poetry.lock": "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install",
  },
];

const LOCKFILES = [...INSTALLERS.flatMap(Object.keys), "Pipfile.lock", "requirements*.txt"].map((name) => `**/${name}`);

const INSTALL_TIMEOUT_MS = 30 * 60_000;
const MAX_OUTPUT_SHOWN = 2000;

/** A folder whose ignored files, and so whose installed packages, a job's clean rooms borrow. */
interface Lender {
  root: string;
  ignored: string[];
}

interface InstallRequest {
  tree: string;
  entries: Map<string, Entry>;
  command: string;
  config: Config;
}

function detectedCommand(entries: Map<string, Entry>): string | undefined {
  const commands = INSTALLERS.flatMap(
    (byLockfile) => Object.entries(byLockfile).find(([name]) => entries.has(name))?.[1] ?? [],
  );
  return commands.join(" && ") || undefined;
}

async function fitsLockfiles({ repo }: Task, clone: Lender, lockfiles: [string, Entry][]): Promise<boolean> {
  const files = lockfiles.map(([file]) => file);
  if (!files.every((file) => lstat(path.join(repo.root, file))?.isFile())) return false;
  const onDisk = (await repo.git.text(["hash-object", "--", ...files])).split("\n");
  if (!lockfiles.every(([, { blob }], at) => blob === onDisk[at])) return false;
  return surveyIgnored(repo.root, clone.ignored, () => false).dependencies.length > 0;
}

/** Install scripts are the project's code, so they run in the sandbox, without the worker's secrets. */
async function install(
  task: Task,
  folder: string,
  { tree, entries, command, config }: InstallRequest,
): Promise<string[]> {
  const { repo, from, sandbox } = task;
  const root = path.join(folder, "tree");
  const scratch = path.join(folder, "scratch");
  const index = path.join(folder, "index");
  for (const old of [root, scratch, index, `${index}.lock`]) fs.rmSync(old, { recursive: true, force: true });
  fs.mkdirSync(root);
  const git = repo.git.with({ GIT_DIR: repo.gitDir, GIT_WORK_TREE: root, GIT_INDEX_FILE: index }, root);
  await git.bytes(["read-tree", "--reset", "-u", tree]);
  for (const [file] of [...entries].filter(([, { mode }]) => mode === SUBMODULE_MODE)) {
    fs.rmSync(path.join(root, file), { recursive: true, force: true });
    fs.symlinkSync(path.join(repo.root, file), path.join(root, file));
  }
  const cache = path.join(scratch, "cache");
  // It may need the login to a registry.
  const secretPaths = from.withheld?.paths.filter((file) => !/\.(npmrc|pypirc)$|git\/?config$/.test(file)) ?? [];
  const withheld = from.withheld && { ...from.withheld, fromTests: [] };
  const room = await openRoom(sandbox, {
    projectRoot: root,
    hostRoot: root,
    scratch,
    cache,
    borrowed: [],
    letIn: null,
    hidden: [workspacesFolder(), repo.stateDir, ...secretPaths],
    env: { ...roomEnvironment(config, withheld), CI: "1", npm_config_cache: cache, XDG_CACHE_HOME: cache },
  });
  task.log.info({ command }, "installing the dependencies");
  const limits = { network: true, timeoutMs: INSTALL_TIMEOUT_MS, signal: from.signal };
  const { end, exitCode, output } = await room
    .exec({ argv: ["sh", "-c", command], cwd: ".", ...limits })
    .finally(room.close);
  from.signal.throwIfAborted();
  if (exitCode !== 0) {
    throw new Refusal("INSTALL_FAILED", {
      problem: `\`${command}\` ${end === "timeout" ? "timed out" : "failed"}:\n${clip(output.trim(), MAX_OUTPUT_SHOWN)}`,
      remedy: "Set `worker.install` to the command that installs the project's dependencies.",
    });
  }
  const ignored = await listIgnored(git);
  for (const used of [scratch, path.join(root, ".git")]) fs.rmSync(used, { recursive: true, force: true });
  // For tests that ask git about the project.
  fs.writeFileSync(path.join(root, ".git"), `gitdir: ${repo.gitDir}\n`);
  return ignored;
}

/** What tests need beside the packages, such as an .env file, comes from the worker's clone. */
function addLocalFiles(clone: Lender, installed: Lender): Lender {
  const { files } = surveyIgnored(clone.root, clone.ignored, () => false);
  for (const file of files) {
    const [source, target] = [path.join(clone.root, file), path.join(installed.root, file)];
    if ((lstat(target)?.mtimeMs ?? 0) < (lstat(source)?.mtimeMs ?? 0))
      fs.cpSync(source, target, { verbatimSymlinks: true });
  }
  return { root: installed.root, ignored: unique([...installed.ignored, ...files]) };
}

/**
 * The worker's own clone, if its packages were installed from the same lockfiles. Otherwise a checkout in which they
 * are installed, once for each set of lockfiles.
 */
export async function findLender(task: Task, clone: Lender, tree: string, config: Config): Promise<Lender> {
  const entries = await listTree(task.repo, tree);
  const isLockfile = pathMatcher([...LOCKFILES, ...config.worker.lockfiles]);
  const lockfiles = [...entries].filter(([file]) => isLockfile(file));
  const command = config.worker.install ?? detectedCommand(entries);
  if (!command || (!config.worker.install && (await fitsLockfiles(task, clone, lockfiles)))) return clone;

  const manifests = ["package.json", "pyproject.toml"].map((name) => entries.get(name));
  const key = digestOf([clone.root, command, lockfiles.length > 0 ? lockfiles : manifests, process.version]);
  const folder = path.join(workspacesFolder(), `installed-${key}`);
  return exclusively(folder, async () => {
    // By this mark it is swept with the workspaces, after a week without use.
    fs.writeFileSync(path.join(folder, "project"), clone.root);
    const list = path.join(folder, "ignored.json");
    const known = readJson<string[]>(list);
    const ignored = known ?? (await install(task, folder, { tree, entries, command, config }));
    if (!known) writeJson(list, ignored);
    return addLocalFiles(clone, { root: path.join(folder, "tree"), ignored });
  });
}
