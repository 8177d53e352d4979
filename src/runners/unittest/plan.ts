import path from "node:path";
import { writeJson } from "../../base/files.ts";
import { selectionInRoom } from "../common/arguments.ts";
import { planWithEvents } from "../common/event-log.ts";
import { launchArgv } from "../common/programs.ts";
import { reporterVariables } from "../common/python-room.ts";
import type { RunPlan, RunRequest } from "../plan.ts";

/** The probes' own arguments, which reach the reporter and not the runner. */
export const REVERSE = "--fairgreen-reverse";
export const TWICE = "--fairgreen-twice";

const MODULES = {
  "sitecustomize.py": "unittest_startup.py",
  "fairgreen_unittest.py": "fairgreen_unittest.py",
  "fairgreen_unittest_order.py": "fairgreen_unittest_order.py",
};

/**
 * For any runner that is built on unittest; `start` is what Python is given. The suite's arguments stay as they are,
 * since they decide what each module is called, and the reporter makes the selection among the tests that they load.
 */
export function planOnUnittest(request: RunRequest, start: string[]): RunPlan {
  const { suite, room, folder, bail } = request;
  const order = path.join(folder, "order.json");
  writeJson(order, {
    root: room.root,
    ...selectionInRoom(request),
    reverse: suite.args.includes(REVERSE),
    twice: suite.args.includes(TWICE),
    bail,
  });
  const args = suite.args.filter((word) => ![REVERSE, TWICE, "--pdb"].includes(word));
  return planWithEvents(request, launchArgv(suite, ["python3", ...start], args), {
    ...reporterVariables(request, MODULES),
    FAIRGREEN_ORDER: order,
  });
}
