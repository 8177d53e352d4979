import type { Invocation, Programs } from "./invocation.ts";

const PERSON_ONLY =
  /^(freeze|unfreeze|thaw|accept|triage|heal (approve|reject|revert)|hooks uninstall|serve|(quarantine|members|tokens) (?!list)\S+)(?= |$)/;

function fairgreen(call: Invocation): void {
  const options = call.options({ valued: "--reason --pin" });
  const replacesConfig = options.operands[0] === "init" && options.has("--force");
  const command = replacesConfig ? "init --force" : PERSON_ONLY.exec(options.operands.join(" "))?.[0];
  if (options.operands[0] === "guard") call.run(options.afterDashes ?? []);
  else if (command !== undefined && !options.has("-h --help")) {
    call.forbid("person-only", `\`fairgreen ${command}\` is a person's decision.`);
  }
}

export const FAIRGREEN: Programs = { fairgreen };
