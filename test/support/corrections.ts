import { statementsIn } from "../../src/fix/coverage/statements.ts";
import { correctionsFor } from "../../src/fix/rules/corrections.ts";
import { rareTiers } from "../../src/fix/rules/space/tiers.ts";
import { readTree } from "../../src/syntax/read-tree.ts";

/** What the free fixer would try on a file whose every statement is executed. */
export function correctionsIn(path, text, find = correctionsFor) {
  const statements = statementsIn({ path, mode: "100644", text }, readTree(path, text));
  return find(statements.map((statement) => ({ file: path, line: statement.node.startLine, statement })));
}

export const rareCorrectionsIn = (path, text) =>
  correctionsIn(path, text, (lines) => rareTiers(lines).flatMap((tier) => tier()));
