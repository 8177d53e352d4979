import path from "node:path";
import { encloseInCopy } from "../copy/copy.ts";
import { Daemons } from "../copy/daemons.ts";
import type { RoomSite } from "../layout.ts";
import { resolved } from "../paths.ts";
import type { Enclosure, Sandbox, Wrapping } from "../sandbox.ts";
import { accessOf } from "./access.ts";
import { guardProfile, roomProfile } from "./profile.ts";
import { type ProofSite, provesItself } from "./proof.ts";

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
