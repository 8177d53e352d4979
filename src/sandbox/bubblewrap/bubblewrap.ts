import fs from "node:fs";
import path from "node:path";
import type { RoomSite } from "../layout.ts";
import { loansOf } from "../loans.ts";
import { homeFolder } from "../paths.ts";
import type { Enclosure, Sandbox, Wrapping } from "../sandbox.ts";
import { bubblewrapArgv } from "./argv.ts";
import { dropLayers, type LoanMount, mountLoan, ownDevices } from "./layers.ts";
import { bubblewrapAccepts, protect, throwAway } from "./mounts.ts";
import { onlyLetIn, wholeMachine } from "./view.ts";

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
