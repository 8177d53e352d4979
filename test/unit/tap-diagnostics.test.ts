import { expect, test } from "vitest";
import { errorFromDiagnostics } from "../../src/runners/tap/diagnostics.ts";

test.each([
  [
    "assertion: t.is()\ndetails:\n  'Difference (- actual, + expected):': |-\n    - 3\n    + 2\nmessage: ''",
    { kind: "assertion", message: "Difference (- actual, + expected):\n  - 3\n  + 2" },
  ],
  [
    "assertion: truthy\nvalues:\n  'Value is not truthy:': 'false'",
    { kind: "assertion", message: "Value is not truthy: false" },
  ],
  ["message: no such user", { kind: "error", message: "no such user" }],
])("AVA's %j", (yaml, error) => {
  expect(errorFromDiagnostics("adds", `name: AssertionError\n${yaml}`.split("\n"))).toMatchObject(error);
});
