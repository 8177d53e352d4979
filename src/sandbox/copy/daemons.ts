import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import fs from "node:fs";
import type { Socket } from "node:net";
import { readText } from "../../base/files.ts";
import { startLifeline } from "../process-groups.ts";
import type { Wrapping } from "../sandbox.ts";

/**
 * A daemon leaves its process group and its parent, so it is found by a number that it inherits. The number is in a
 * variable, and on Linux also in the limit on resident memory. The kernel ignores that limit, and it is still there
 * when a daemon has emptied or overwritten its environment.
 */
const VARIABLE = "FAIRGREEN_COMMAND";
const PRLIMIT = "/usr/bin/prlimit";

const LIST =
  process.platform === "linux"
    ? `{ grep -lsa -E "^Max resident set +$1[0-9]* " /proc/[0-9]*/limits; grep -lsa "${VARIABLE}=$1" /proc/[0-9]*/environ; } | cut -d/ -f3`
    : `ps -AEww -o pid= -o command= | awk -v mark="$1" 'index($0, "${VARIABLE}=" mark) { print $1 }'`;

/** Once its input ends, it kills the processes whose number starts with its argument, and any that they start meanwhile. */
const SWEEP = `PATH=/usr/bin:/bin:$PATH
  read -r _
  for _ in 1 2 3 4 5; do
    marked=$(${LIST})
    [ -n "$marked" ] || exit 0
    kill -s KILL $marked
  done`;

/** A limit has 18 digits: nine for this process, four for the room and five for the command. */
const OWN_MARK = String(randomInt(1e8, 1e9));
const digits = (count: number, width: number): string => String(count % 10 ** width).padStart(width, "0");
const sweepArgs = (mark: string): string[] => ["-c", SWEEP, "fairgreen-sweeper", mark];

let rooms = 0;
let canSetLimit: boolean | undefined;
let lifeline: Socket | undefined;

function sweep(mark: string): void {
  spawnSync("/bin/sh", sweepArgs(mark), { cwd: "/", stdio: "ignore" });
}

/** Ends what commands leave running, where no process namespace does. */
export class Daemons {
  private readonly mark = OWN_MARK + digits(rooms++, 4);
  private commands = 0;
  private readonly unswept = new Set<string>();

  /** What a command starts ends with it, or with the room if it `lasts`. */
  wrap(lasts = false): Wrapping {
    if (!lifeline) lifeline = startLifeline(sweepArgs(OWN_MARK));
    canSetLimit ??=
      fs.existsSync(PRLIMIT) && /^Max resident set +\S+ +unlimited/m.test(readText("/proc/self/limits") ?? "");
    const mark = this.mark + digits(this.commands++, 5);
    this.unswept.add(mark);
    return {
      argv: canSetLimit ? [PRLIMIT, `--rss=${mark}:`, "--"] : [],
      env: { [VARIABLE]: mark },
      end: () => {
        if (!lasts && this.unswept.delete(mark)) sweep(mark);
      },
    };
  }

  endAll(): void {
    if (this.unswept.size > 0) sweep(this.mark);
    this.unswept.clear();
  }
}
