import { indent } from "../../base/text.ts";
import { formatUsd } from "../../budget/money.ts";
import { type Diagnosis, doctor } from "../../commands/doctor.ts";
import type { OwnCommand } from "../../commands/own-commands.ts";
import { HOW_TO_SET_A_MODEL } from "../../config/model-schema.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { describeCounts } from "../../runs/reports/wording.ts";
import { type CommandOutcome, EXIT } from "../outcome.ts";
import { localTime, paint } from "../terminal.ts";

/** `advice` is for something that works as it is; a `problem` keeps a command from working. */
interface DoctorCheck {
  topic: string;
  fact: string;
  advice?: string;
  problem?: string | null;
}

function isolationCheck({ isolation, isSandboxed }: Diagnosis): DoctorCheck {
  if (isSandboxed) return { topic: "isolation", fact: `${isolation}: tests and the model's shell run in a sandbox` };
  const advice = "On Linux, install bubblewrap and allow it user namespaces. `guard` and the model's shell need it.";
  return { topic: "isolation", fact: "copy: tests run in a copy of the project, without a sandbox", advice };
}

function suiteChecks({ suites }: Diagnosis): DoctorCheck[] {
  if (suites.length === 0)
    return [{ topic: "suites", fact: "none found", problem: "Name one under `suites` in fairgreen.yaml." }];
  return suites.map(({ name, runner, seconds, tests, problem }) => {
    return { topic: "suite", fact: `${name} (${runner}): ${seconds} s, ${describeCounts(tests)}`, problem };
  });
}

function told({ passes, passed }: OwnCommand["inRoom"]): string {
  return `${passes ? "passes" : "fails"}${passed === null ? "" : `, with ${passed} passed`}`;
}

function ownCommandCheck(own: OwnCommand): DoctorCheck {
  const { command, cwd, passes, passed, inRoom, notRun, output } = own;
  const topic = "by hand";
  const name = `\`${command}\`${cwd === "." ? "" : ` in ${cwd}`}`;
  if (notRun) return { topic, fact: `${name} was not compared`, advice: `That is because ${notRun}.` };
  const differs = `${name} ${told(own)}; in the clean room it ${told(inRoom)}`;
  if (passes !== inRoom.passes) {
    const causes = "The clean room sets CI=true, leaves some ignored files behind, and runs only the suites above.";
    return {
      topic,
      fact: differs,
      problem: passes ? `${causes} \`fairgreen run\` shows what fails.` : `${causes}\n${output}`,
    };
  }
  // By hand, a failure keeps the later steps from running.
  if (!passes || passed === null || passed === inRoom.passed)
    return { topic, fact: `${name} ${told(own)}, as in the clean room` };
  return {
    topic,
    fact: differs,
    advice: own.summariesAgree
      ? "The runner's own count is the same in both. node:test also counts files that hold no test."
      : "`fairgreen run` names the tests that are skipped, and the files that no suite runs.",
  };
}

function modelCheck({ model, maxBudgetUsd }: Diagnosis, callsModel: boolean): DoctorCheck {
  if (!model) {
    const none = { topic: "model", fact: "none: `fix` uses its free rules only" };
    return callsModel
      ? { ...none, problem: HOW_TO_SET_A_MODEL }
      : { ...none, advice: "To use one, set agent.model in fairgreen.yaml." };
  }
  const called = model.spentUsd === null ? "not called" : `called for ${formatUsd(model.spentUsd)}`;
  const price = model.pricePerMillion;
  const cost = price
    ? `${formatUsd(price.input)} in, ${formatUsd(price.output)} out per million tokens`
    : "price unknown";
  return {
    topic: "model",
    fact: `${model.name}: ${cost}; at most ${formatUsd(maxBudgetUsd)} a session; ${called}`,
    problem: model.problem,
  };
}

function hookChecks({ hooks }: Diagnosis): DoctorCheck[] {
  if (hooks.length === 0)
    return [
      {
        topic: "hooks",
        fact: "none installed",
        advice: "`fairgreen hooks install AGENT` guards the agent that you use.",
      },
    ];
  return hooks.map(({ client, missingEvents, lastFiredAt, trustStep }) => {
    if (missingEvents.length > 0) {
      const problem = `Run \`fairgreen hooks install ${client}\`, and commit the change.`;
      return { topic: "hooks", fact: `${client}: no hook for ${missingEvents.join(", ")}`, problem };
    }
    if (lastFiredAt) return { topic: "hooks", fact: `${client}: last fired ${localTime(lastFiredAt)}` };
    const problem = [trustStep, `Start ${client} here, give it a prompt, and run \`fairgreen doctor\` again.`]
      .filter(Boolean)
      .join(" ");
    return { topic: "hooks", fact: `${client}: installed, but never fired`, problem };
  });
}

function checkText({ topic, fact, advice, problem }: DoctorCheck): string {
  const mark = problem ? paint("red", "✗") : advice ? paint("yellow", "-") : paint("green", "✓");
  const more = problem ?? advice;
  return `${mark} ${topic.padEnd(10)}${fact}${more ? `\n${indent(more, 12)}` : ""}`;
}

export async function doctorCommand(from: Invocation, { model: callsModel = false } = {}): Promise<CommandOutcome> {
  const diagnosis = await doctor(from, { callsModel });
  const checks = [
    isolationCheck(diagnosis),
    ...suiteChecks(diagnosis),
    ...diagnosis.ownCommands.map(ownCommandCheck),
    modelCheck(diagnosis, callsModel),
    ...hookChecks(diagnosis),
  ];
  const healthy = checks.every(({ problem }) => !problem);
  return {
    exit: healthy ? EXIT.done : EXIT.notDone,
    json: { healthy, ...diagnosis },
    text: () => checks.map(checkText).join("\n"),
  };
}
