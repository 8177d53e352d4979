import path from "node:path";
import { encloseInCopy } from "../copy/copy.ts";
import { Daemons } from "../copy/daemons.ts";
import { type RoomPolicy, type RoomSite, writableFolders } from "../layout.ts";
import { loansOf } from "../loans.ts";
import { ownFiles, resolved } from "../paths.ts";
import { copyOnShelf } from "../private-copy.ts";
import type { Enclosure, Sandbox, Wrapping } from "../sandbox.ts";
import { type Access, guardProfile, roomProfile } from "./profile.ts";
import { type ProofSite, provesItself } from "./proof.ts";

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

interface CopiedSite extends RoomSite {
  tmp: string;
  /** Originals that the room borrows by a link. */
  linked: readonly string[];
}

function accessOf(site: CopiedSite, policy: RoomPolicy): Access {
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

/** By its full path, so that nothing on PATH can stand in for it. */
const underProfile = (profile: string): string[] => ["/usr/bin/sandbox-exec", "-p", profile, "--"];

/** No cache in the home folder can be written, and Java would not look at TMPDIR. */
function toolSettings({ letIn, env }: RoomSite, tmp: string): NodeJS.ProcessEnv {
  const java = [env.JAVA_TOOL_OPTIONS, `-Djava.io.tmpdir=${tmp}`].join(" ").trim();
  return letIn ? { JAVA_TOOL_OPTIONS: java } : { npm_config_cache: env.npm_config_cache ?? path.join(tmp, "npm") };
}

async function enclose(site: RoomSite): Promise<Enclosure> {
  const copy = await encloseInCopy(site, true);
  const copied = { ...site, tmp: copy.hostTmp, linked: copy.linked };
  return {
    ...copy,
    env: { ...copy.env, ...toolSettings(site, copy.hostTmp) },
    wrap(policy, cwd) {
      const wrapping = copy.wrap(policy, cwd);
      return { ...wrapping, argv: [...wrapping.argv, ...underProfile(roomProfile(accessOf(copied, policy)))] };
    },
  };
}

function guard(paths: readonly string[]): Wrapping {
  const wrapping = new Daemons().wrap();
  return { ...wrapping, argv: [...wrapping.argv, ...underProfile(guardProfile(paths.map(resolved)))] };
}

/** Seatbelt confines, but cannot mount. So the room is a copy at a path of its own, on the machine's loopback. */
export const SEATBELT: Sandbox = {
  name: "seatbelt",
  confinesWrites: true,
  mountsAtProjectPath: false,
  hasOwnNetwork: false,
  overlaysHome: false,
  enclose,
  guard,
};

/** The profile that trial code would get in this folder. */
function trialWrapping({ own, frozen }: ProofSite): string[] {
  const folders = { projectRoot: path.join(own, "..", "project"), hostRoot: own, scratch: own, cache: own, tmp: own };
  const nothing = { borrowed: [], hidden: [], submodules: [], environments: [], gitMounts: [], linked: [] };
  const site = { ...folders, ...nothing, letIn: [path.dirname(path.dirname(process.execPath))], env: {} };
  return underProfile(roomProfile(accessOf(site, { network: false, readOnly: [path.basename(frozen)] })));
}

export async function probeSeatbelt(): Promise<Sandbox | null> {
  return process.platform === "darwin" && (await provesItself(trialWrapping)) ? SEATBELT : null;
}
