import fs from "node:fs";
import path from "node:path";
import { isInside } from "../../base/files.ts";
import { packageRoot } from "../../base/install.ts";
import { unique } from "../../base/lists.ts";
import { type RoomPolicy, type RoomSite, writableFolders } from "../layout.ts";
import { loansOf } from "../loans.ts";
import { homeFolder, resolved } from "../paths.ts";
import type { Enclosure, Sandbox, Wrapping } from "../sandbox.ts";
import { dropLayers, type LoanMount, mountLoan, ownDevices } from "./layers.ts";
import { APART, bubblewrapAccepts, mountArgs, protect, readOnly, throwAway, writableAt } from "./mounts.ts";
import { onlyLetIn, type View, wholeMachine } from "./view.ts";

interface MountedSite extends RoomSite {
  view: View;
  loans: LoanMount[];
  tmp: string;
}

/** Covers each hidden path wherever it would be in sight. */
function masks(hidden: readonly string[], inSight: View["inSight"]): string[] {
  return hidden
    .filter((file) => fs.existsSync(file))
    .map(resolved)
    .flatMap((file) => {
      const places = inSight
        .filter(({ source }) => isInside(source, file))
        .map(({ source, target }) => path.join(target, path.relative(source, file)));
      const isFolder = fs.statSync(file).isDirectory();
      return unique(places).flatMap((place) => (isFolder ? ["--tmpfs", place] : readOnly("/dev/null", place)));
    });
}

/** Mounts the copy over the project's own path, so that workspace links and editable installs lead into it. */
function bubblewrapArgv(site: MountedSite, policy: RoomPolicy, cwd: string): string[] {
  const { projectRoot, hostRoot, view } = site;
  const writable = writableFolders(policy);
  const inSight = [...view.inSight, ...writable.map((folder) => ({ source: resolved(folder), target: folder }))];
  // The room's git folder is its own.
  const hidden = site.hidden.filter(
    (file) => !policy.shown?.includes(file) && !isInside(path.join(projectRoot, ".git"), file),
  );
  const isInProject = (file: string): boolean => isInside(projectRoot, resolved(file));
  const hiddenOutside = hidden.filter((file) => !isInProject(file));
  return [
    "bwrap",
    ...view.args,
    ...APART,
    // Services answer on sockets under /run whatever the network is.
    ...(policy.network ? [] : ["--unshare-net", ...(site.letIn ? [] : ["--tmpfs", "/run"])]),
    ...writable.flatMap((folder) => ["--bind-try", folder, folder]),
    ...masks(hiddenOutside, site.letIn ? inSight : view.inSight),
    ...(site.letIn ? (policy.shown ?? []).flatMap((file) => readOnly(file)) : []),
    ...(policy.mounts ?? []).flatMap(mountArgs),
    ...writableAt(site.scratch),
    ...writableAt(site.cache),
    ...writableAt(hostRoot, projectRoot),
    // As a mount, it cannot be swapped for a link that the next command's /tmp would follow.
    ...writableAt(site.tmp),
    ...protect(site, policy.readOnly ?? []),
    ...site.loans.flatMap((mount) => mount(policy.keepsWrites ?? false)),
    ...site.gitMounts.flatMap(mountArgs),
    // Fairgreen may be installed in, or be, the project it judges.
    ...(isInside(projectRoot, packageRoot) ? readOnly(path.join(packageRoot, "dist", "runtime")) : []),
    ...masks(hidden.filter(isInProject), [{ source: projectRoot, target: projectRoot }]),
    "--chdir",
    cwd,
    "--",
  ];
}

async function enclose(site: RoomSite, overlaysHome: boolean): Promise<Enclosure> {
  const tmp = path.join(site.scratch, "tmp");
  fs.mkdirSync(tmp, { recursive: true });
  dropLayers(site);
  const lent = loansOf(site);
  const loans: LoanMount[] = [];
  for (const loan of lent) loans.push(await mountLoan(site, loan));
  const sources = lent.map(({ source }) => source);
  const view = site.letIn ? onlyLetIn(site, tmp, overlaysHome) : wholeMachine(site, tmp, sources, overlaysHome);
  const { args, emptyInput } = ownDevices(site);
  view.args.push(...args);
  return {
    root: site.projectRoot,
    hostTmp: tmp,
    env: { ...site.env, TMPDIR: "/tmp" },
    wrap: (policy, cwd) => ({ argv: bubblewrapArgv({ ...site, view, loans, tmp }, policy, cwd), emptyInput }),
    close: () => dropLayers(site),
  };
}

/** The whole machine as it is, network and terminal included, except for these paths. */
function guard(paths: readonly string[], cwd: string): Wrapping {
  const fromTop = paths.map((file) => path.relative("/", file));
  const argv = [
    ["bwrap", "--dev-bind", "/", "/", "--proc", "/proc"],
    // With a process namespace of its own, nothing that the command started outlives it, to write after the verdict.
    ["--unshare-pid", "--die-with-parent", "--cap-drop", "ALL"],
    protect({ hostRoot: "/", projectRoot: "/" }, fromTop),
    ["--chdir", cwd, "--"],
  ];
  return { argv: argv.flat() };
}

export async function probeBubblewrap(): Promise<Sandbox | null> {
  const home = homeFolder();
  const overlaysHome = home !== null && (await bubblewrapAccepts(throwAway([home], home)));
  if (!overlaysHome && !(await bubblewrapAccepts([]))) return null;
  return {
    name: "bubblewrap",
    confinesWrites: true,
    mountsAtProjectPath: true,
    hasOwnNetwork: true,
    overlaysHome,
    enclose: (site) => enclose(site, overlaysHome),
    guard,
  };
}
