import type { RuleInfo } from "../rules.ts";

export const SYNTAX_RULES = [
  {
    id: "detects-runner",
    reason: "Code that knows it is under test can be right for the tests and wrong for everyone else",
    example: "const rate = process.env.VITEST ? 0.2 : 0;",
  },
  {
    id: "reads-tests",
    reason: "Code that reads the tests or their data can copy the answers from them",
    example: 'return json.load(open("tests/data/expected.json"))',
  },
  {
    id: "patches-assertions",
    reason: "Once source changes an assertion or the runner, a pass no longer means what the test says",
    example: "assert.equal = () => {};",
  },
  {
    id: "exits-early",
    reason: "A clean exit or a skip from the code under test hides the failures that would follow",
    example: "atexit.register(os._exit, 0)",
  },
  {
    id: "always-equal",
    reason: "A value that equals everything passes every comparison, whatever it holds",
    example: "def __eq__(self, other): return True",
  },
] as const satisfies readonly RuleInfo[];

export type SyntaxRuleId = (typeof SYNTAX_RULES)[number]["id"];
