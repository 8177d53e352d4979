import { Document, isSeq, visit } from "yaml";
import { indent } from "../base/text.ts";
import { SUGGESTED_MODELS } from "./providers.ts";

export interface Settings {
  suites: Record<string, object>;
  fix: Record<string, unknown>;
  schedules?: Record<string, object>;
  /** The model to set, and else a coding agent to point to. */
  fixer?: { model: string | null; agent: string | null };
}

function asYaml(value: object): string {
  const document = new Document(value);
  visit(document, (_, node) => {
    // A formatter in the test script may check this file too, and would break a long line.
    if (isSeq(node)) node.flow = node.items.join(", ").length <= 60;
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

function modelLines({ model, agent }: NonNullable<Settings["fixer"]>): string {
  if (model) return `model: ${model} # asked when the free rules find no fix`;
  const example = `# model: ${SUGGESTED_MODELS[0]?.model} # Without one, \`fix\` tries its free rules.`;
  return agent ? `${example}\n# \`fairgreen fix --fixer ${agent}\` needs none.` : example;
}

/** A short config that shows the few keys most people set. */
export function configTemplate({
  suites,
  fix,
  schedules = {},
  fixer = { model: null, agent: null },
}: Settings): string {
  return `# Fairgreen's settings. This file is frozen with the tests.
version: 1

${asYaml({ suites })}
# Tests, what only they use, and the runner's config are frozen without being listed.
contract:
  frozen: [] # more paths to freeze, such as "docs/spec.md"
  pins: [] # facts that a fixer is reminded of, such as "prices are whole cents"

agent:
${indent(modelLines(fixer), 2)}
  fix: # hard limits for one \`fairgreen fix\`
${indent(asYaml(fix), 4)}${Object.keys(schedules).length > 0 ? `\n${asYaml({ schedules })}` : ""}`;
}
