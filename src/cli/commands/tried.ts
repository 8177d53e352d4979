import { firstLine, plural } from "../../base/text.ts";
import { MAX_TRY_SECONDS, type TriedSuites } from "../../commands/contract/try-suites.ts";
import type { OwnCommand } from "../../commands/own-commands.ts";
import { describeCounts } from "../../runs/reports/wording.ts";

function compared({ command, cwd, passes, passed, inRoom, summariesAgree, notRun }: OwnCommand): string {
  const own = `\`${command}\`${cwd === "." ? "" : ` in ${cwd}`}`;
  if (notRun) return `${own} was not compared, since ${notRun}.`;
  if (passes !== inRoom.passes)
    return `${own} ${passes ? "passes" : "fails"}, and the suites do not. \`fairgreen doctor\` shows more.`;
  if (!passes)
    return `They fail, and so does ${own} in the same clean room. \`fairgreen run\` shows what fails, and \`fairgreen doctor\` whether it does in your own tree.`;
  if (passed === null) return `They pass, as under ${own}.`;
  const tests = plural(inRoom.passed ?? 0, "test");
  if (passed === inRoom.passed) return `${tests}, as under ${own}.`;
  return summariesAgree
    ? `${tests}. The runner itself counts ${passed}, as under ${own}.`
    : `${tests}, but ${passed} under ${own}. Check the suites' \`args\`.`;
}

/** What `init` found when it ran the suites that it wrote. */
export function triedLines({ suites, ownCommands, isCutShort }: TriedSuites): string[] {
  const doubted = new Set(suites.flatMap(({ name, problem }) => (problem ? [name] : [])));
  return [
    ...suites.map(({ name, tests, problem }) => `${name}: ${problem ? firstLine(problem) : describeCounts(tests)}`),
    // A suite that did not start has not failed as the project's command does.
    ...ownCommands.filter((own) => own.passes || !own.suites.some((name) => doubted.has(name))).map(compared),
    ...(isCutShort ? [`Stopped after ${MAX_TRY_SECONDS} s. \`fairgreen doctor\` runs them to the end.`] : []),
  ];
}
