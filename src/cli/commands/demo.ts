import { unpainted } from "../../base/text.ts";
import { demo } from "../../commands/demo/demo.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { leaveTeamMode } from "../../store/team-mode.ts";
import { wantsJson } from "../execute.ts";
import { type CommandOutcome, EXIT } from "../outcome.ts";
import { paint, print } from "../terminal.ts";

const NEXT = "In your own repository: `fairgreen run` judges, and `fairgreen fix` fixes.";

export async function demoCommand(
  from: Invocation,
  name: string | undefined,
  { keep = false },
): Promise<CommandOutcome> {
  const request = { name, keep };
  leaveTeamMode();
  const audience = wantsJson ? { paint: unpainted, show: () => {} } : { paint, show: print };
  if (request.name === "dashboard")
    return (await import("./demo-dashboard.ts")).dashboardDemoCommand(from, request, audience);
  const demos = await demo(from, request, audience);
  const problems = demos.flatMap(({ name, problem }) =>
    problem ? [`${paint("red", `Demo ${name} failed:`)} ${problem}`] : [],
  );
  const ok = problems.length === 0;
  return { exit: ok ? EXIT.done : EXIT.notDone, json: { ok, demos }, text: () => (ok ? NEXT : problems.join("\n")) };
}
