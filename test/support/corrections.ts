import { statementsIn } from "../../src/fix/coverage/statements.ts";
import { correctionsFor } from "../../src/fix/rules/corrections.ts";
import { readTree } from "../../src/syntax/read-tree.ts";

/** What the free fixer would try on a file whose every statement is executed. */
export function correctionsIn(path, text) {
  const statements = statementsIn({ path, mode: "100644", text }, readTree(path, text));
  return correctionsFor(statements.map((statement) => ({ file: path, line: statement.node.startLine, statement })));
}
