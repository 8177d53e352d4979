import { isAmong } from "../names.ts";
import type { ProgramCall, Programs } from "./invocation.ts";

const PERSON_ONLY =
  /^(freeze|unfreeze|thaw|review|accept|triage|serve|worker|members|tokens|store|hooks uninstall)(?= |$)/;

const PERSONS_OPTIONS: [command: string, option: string][] = [
  ["init", "--force"],
  ["fix", "--queue"],
  ["fix", "--wait"],
  ["quarantine", "--until"],
];

/** What an agent may do with these commands. All else, a verb added later included, is a person's. */
const OPEN_VERBS = new Map([
  ["heal", "start draft show list help"],
  ["quarantine", "list"],
  ["schedules", "list help"],
  ["jobs", "list help"],
  ["sessions", "list show help"],
]);

function personsCommand(call: ProgramCall): string | undefined {
  const options = call.options({ valued: "--reason --pin --limit --state" });
  const [command = "", verb] = options.operands;
  if (options.has("-h --help")) return undefined;
  const flagged = PERSONS_OPTIONS.find(([name, option]) => name === command && options.has(option));
  if (flagged) return flagged.join(" ");
  const open = OPEN_VERBS.get(command);
  if (open === undefined) return PERSON_ONLY.exec(options.operands.join(" "))?.[0];
  return verb === undefined || isAmong(open, verb) ? undefined : `${command} ${verb}`;
}

function fairgreen(call: ProgramCall): void {
  const command = personsCommand(call);
  if (command !== undefined) call.forbid("person-only", `\`fairgreen ${command}\` is for a person to run.`);
  const [first, ...guarded] = call.args.filter((arg) => !isAmong("--json --judge-only", arg));
  if (first === "guard") call.run(guarded.slice(guarded[0] === "--" ? 1 : 0));
}

export const FAIRGREEN: Programs = { fairgreen };
