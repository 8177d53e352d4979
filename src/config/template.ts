import { Document, isSeq, visit } from "yaml";
import { configSchema } from "./schema.ts";

/** A short config that shows the few keys most people set. */
export function configTemplate(suites: Record<string, object>): string {
  const document = new Document({ suites });
  visit(document, (_, node) => {
    if (isSeq(node)) node.flow = true;
  });
  const { maxBudgetUsd, maxTurnsPerIssue } = configSchema.parse({}).agent.fix;
  return `# Fairgreen's settings. This file is frozen with the tests.
version: 1

${document.toString({ lineWidth: 0, flowCollectionPadding: false })}
# Tests, what only they use, and the runner's config are frozen without being listed.
contract:
  frozen: [] # more paths to freeze, such as "docs/spec.md"
  pins: [] # facts that a fixer is reminded of, such as "prices are whole cents"

agent:
  # model: anthropic/claude-sonnet-4-5 # or openai/MODEL, or local. Without one, \`fix\` tries its free rules.
  fix:
    maxBudgetUsd: ${maxBudgetUsd} # a hard cap for one \`fairgreen fix\`
    maxTurnsPerIssue: ${maxTurnsPerIssue}
`;
}
