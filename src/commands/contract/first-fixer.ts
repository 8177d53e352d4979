import { CLIENTS } from "../../clients/client.ts";
import { CLIENT_NAMES } from "../../clients/facts.ts";
import { modelWithKey } from "../../config/providers.ts";
import { findOnPath } from "../../runners/common/programs.ts";

/** What this machine has that can fix more than the free rules. */
export interface FirstFixer {
  /** The model that was set, since its key was found. */
  model: string | null;
  /** A coding agent that is installed, if there is no key. */
  agent: string | null;
  advice: string;
}

export function firstFixer(): FirstFixer {
  const found = modelWithKey();
  if (found) return { model: found.model, agent: null, advice: `${found.key} is set, so the model is ${found.model}.` };
  const agent = CLIENT_NAMES.find((name) => CLIENTS[name].driver && findOnPath(name, process.env)) ?? null;
  const instead = agent
    ? `\`fairgreen fix --fixer ${agent}\` uses the agent that is installed here.`
    : "To use a model, export its key and set agent.model.";
  return {
    model: null,
    agent,
    advice: `No key was found, so no model is set, and \`fix\` tries its free rules. ${instead}`,
  };
}
