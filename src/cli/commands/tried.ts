import { firstLine, plural } from "../../base/text.ts";
import { MAX_TRY_SECONDS, type TriedSuites } from "../../commands/contract/try-suites.ts";
import type { OwnCommand } from "../../commands/own-commands.ts";
import { describeCounts } from "../../runs/reports/wording.ts";

function compared({ command, cwd, passes, passed, inRoom, notRun }: OwnCommand): string {
  const own = `\`${command}\`${cwd === "." ? "" : ` in ${cwd}`}`;
  if (notRun) return `${own} was not compared, since ${notRun}.`;
  if (passes !== inRoom.passes)
    return `${own} ${passes ? "passes" : "fails"}, and the suites do not. \`fairgreen doctor\` shows more.`;
  if (!passes) return `They fail, as under ${own}.`;
  if (passed === null) return `They pass, as under ${own}.`;
  return passed === inRoom.passed
    ? `${plural(passed, "test")}, as under ${own}.`
    : `${plural(inRoom.passed ?? 0, "test")}, but ${passed} under ${own}. Check the suites' \`args\`.`;
}

/** What `init` found when it ran the suites that it wrote. */
export function triedLines({ suites, ownCommands, isCutShort }: TriedSuites): string[] {
  return [
    ...suites.map(({ name, tests, problem }) => `${name}: ${problem ? firstLine(problem) : describeCounts(tests)}`),
    ...ownCommands.map(compared),
    ...(isCutShort ? [`Stopped after ${MAX_TRY_SECONDS} s. \`fairgreen doctor\` runs them to the end.`] : []),
  ];
}
