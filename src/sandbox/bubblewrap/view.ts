import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isInside, lstat } from "../../base/files.ts";
import { packageRoot } from "../../base/install.ts";
import { unique } from "../../base/lists.ts";
import type { RoomSite } from "../layout.ts";
import { homeFolder, outermost, ownFiles, resolved } from "../paths.ts";
import { DEVICES, readOnly, throwAway, WHOLE_MACHINE, writableAt } from "./mounts.ts";

/** What a room's commands see of the machine. */
export interface View {
  args: string[];
  /** Each real folder or file that is in sight, and where. */
  inSight: { source: string; target: string }[];
}

const SYSTEM = /^(usr|s?bin|lib\w*|opt|nix|gnu|snap|sys)$/;

/** What programs need of /etc. The rest may hold passwords and keys, and root's commands could read them all. */
const SETTINGS = [
  /^(alternatives|static|ld[.-].*|passwd|group|nsswitch\.conf|shells|machine-id|mtab|.*[-_](release|version))$/,
  /^(hosts|hostname|(host|resolv|gai)\.conf|services|protocols|networks|ca-certificates|crypto-policies)$/,
  /^(localtime|timezone|locale\..*|terminfo|fonts|mime\.types|magic|xml|papersize|texmf|ImageMagick.*)$/,
  /^(\.?java.*|maven|m2\.conf|python[\d.]*|perl|php.*|R|ruby|mono|dotnet|chromium.*|firefox.*|postgresql-common)$/,
];
const CERTIFICATES = ["ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "pki/ca-trust", "pki/java", "pki/tls/certs"]
  .concat("pki/tls/cert.pem", "pki/tls/openssl.cnf")
  .map((name) => path.join("/etc", name));

const entriesOf = (folder: string, patterns: RegExp[]): string[] =>
  fs
    .readdirSync(folder)
    .filter((name) => patterns.some((pattern) => pattern.test(name)))
    .map((name) => path.join(folder, name));

/** The machine as it is, read-only. A room has its own /tmp, so tools and projects in the real one are mounted back in. */
export function wholeMachine(site: RoomSite, tmp: string, lent: readonly string[], overlaysHome: boolean): View {
  const mentioned = Object.values(site.env).flatMap((value) => value?.split(path.delimiter) ?? []);
  const needed = [site.projectRoot, packageRoot, process.execPath, os.homedir(), ...lent, ...mentioned];
  const args = [
    ...WHOLE_MACHINE,
    ...writableAt(tmp, "/tmp"),
    ...unique(needed.flatMap((file) => /^\/tmp\/[^/]+/.exec(file) ?? [])).flatMap((folder) => readOnly(folder)),
    ...(overlaysHome ? throwAway([os.homedir()], os.homedir()) : []),
  ];
  return { args, inSight: [{ source: "/", target: "/" }] };
}

/** The system's own folders, an empty home folder, and what is let in. */
export function onlyLetIn(site: RoomSite, tmp: string, overlaysHome: boolean): View {
  const system = entriesOf("/", [SYSTEM]);
  const isSystem = (file: string): boolean => system.some((folder) => isInside(folder, file));
  // A link stays one, since programs read the time zone from its text.
  const systemArgs = [...system, ...entriesOf("/etc", SETTINGS), ...CERTIFICATES].flatMap((file) => {
    const real = resolved(file);
    return lstat(file)?.isSymbolicLink() && isSystem(real) ? ["--symlink", real, file] : readOnly(file);
  });
  const home = homeFolder();
  // Containers keep projects side by side in /opt or /usr/src.
  const neighbourhood = [path.dirname(site.projectRoot)].filter((up) => isSystem(up) && !/^\/usr(\/local)?$/.test(up));
  const sources = ["/usr/src", "/usr/local/src"].filter((folder) => lstat(folder)?.isDirectory());
  const emptied = outermost([...neighbourhood, ...sources, ...(home ? [resolved(home)] : [])]);
  const isThere = (file: string): boolean => isSystem(file) && !emptied.some((folder) => isInside(folder, file));

  const listed = [...(site.letIn ?? []), ...ownFiles()].filter((file) => fs.existsSync(file));
  const places = listed.flatMap((file) => [path.resolve(file), resolved(file)]);
  const letIn = outermost(places.filter((file) => !isThere(file) && !isInside(site.projectRoot, file)));
  const inSight = letIn.map((target) => ({ source: resolved(target), target }));
  // Toolchains write locks and caches there. Only the home folder is known to bear an overlay.
  const takesWrites = (source: string): boolean =>
    overlaysHome && home !== null && isInside(resolved(home), source) && fs.statSync(source).isDirectory();
  const args = [
    ...systemArgs,
    ...DEVICES,
    ...writableAt(tmp, "/tmp"),
    ...["/run", "/var/tmp"].flatMap((folder) => ["--dir", folder]),
    ...unique([...emptied, ...(home && !isThere(home) ? [home] : [])]).flatMap((folder) => ["--tmpfs", folder]),
    ...inSight.flatMap(({ source, target }) =>
      takesWrites(source) ? throwAway([source], target) : readOnly(source, target),
    ),
  ];
  return { args, inSight: [...system.map((folder) => ({ source: folder, target: folder })), ...inSight] };
}
