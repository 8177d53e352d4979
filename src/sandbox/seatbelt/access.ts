import path from "node:path";
import { type RoomPolicy, type RoomSite, writableFolders } from "../layout.ts";
import { loansOf } from "../loans.ts";
import { ownFiles, resolved } from "../paths.ts";
import { copyOnShelf } from "../private-copy.ts";
import type { Access } from "./profile.ts";

/** Not all of /System, /Library or /private: they hold the users' volume, the keychains and the temporary folders. */
const SYSTEM = [
  ["/usr", "/bin", "/sbin", "/opt", "/nix", "/Applications"],
  ["/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/System/iOSSupport"],
  ["Apple", "Developer", "Fonts", "Frameworks", "Java", "Perl", "Python", "Ruby"].map((name) => `/Library/${name}`),
  ["/Library/Preferences/com.apple.dt.Xcode.plist"],
  ["hosts", "passwd", "group", "services", "protocols", "ssl/cert.pem", "ssl/certs", "ssl/openssl.cnf"].map(
    (name) => `/private/etc/${name}`,
  ),
  ["db/timezone", "db/dyld", "db/xcode_select_link", "select", "run/resolv.conf"].map((name) => `/private/var/${name}`),
].flat();

/** The user's own tests may name these in spite of TMPDIR, as Java and Apple's compilers do. */
const TEMPORARY = ["/private/tmp", "/private/var/tmp", "/private/var/folders"];

export interface CopiedSite extends RoomSite {
  tmp: string;
  /** Originals that the room borrows by a link. */
  linked: readonly string[];
}

export function accessOf(site: CopiedSite, policy: RoomPolicy): Access {
  const { letIn, projectRoot, hostRoot } = site;
  const real = (paths: readonly string[]): string[] => paths.map(resolved);
  const mounts = policy.mounts ?? [];
  const environments = loansOf(site).filter(({ file }) => file === null);
  const own = real([
    hostRoot,
    site.scratch,
    site.cache,
    site.tmp,
    ...environments.map(copyOnShelf).filter((copy) => !site.linked.includes(resolved(copy))),
    ...mounts.filter((mount) => mount.writable).map(({ source }) => source),
  ]);
  const readOnlyMounts = real(mounts.filter((mount) => !mount.writable).map(({ source }) => source));
  return {
    readable: letIn && [...SYSTEM, ...real(letIn)],
    shared: [...(letIn ? [] : TEMPORARY), ...real(writableFolders(policy))],
    // What the user's own tree holds must not answer for the copy.
    covered: real([projectRoot]),
    lent: real([...ownFiles(), ...site.linked]),
    hidden: real(site.hidden.filter((file) => !policy.shown?.includes(file))),
    shown: [...real([...(policy.shown ?? []), ...site.gitMounts.map(({ source }) => source)]), ...readOnlyMounts],
    own,
    frozen: [
      ...[...(policy.readOnly ?? []), ...site.submodules].map((file) => path.join(resolved(hostRoot), file)),
      ...readOnlyMounts,
    ],
    network: policy.network,
  };
}
