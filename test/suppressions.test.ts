import { expect, test } from "vitest";
import { newSuppressions, withoutSuppressions } from "../src/judge/suppression-comments.ts";
import { makeProject } from "./support/project.ts";

test.each([
  ["a.ts", "// @ts-ignore\nf();"],
  ["a.ts", "/* @ts-expect-error: why */ f();"],
  ["a.ts", "/**\n * @ts-nocheck\n */"],
  ["a.js", "f(); // eslint-disable-line no-undef"],
  ["a.js", '/* eslint no-undef: "off" */'],
  ["a.tsx", "<a>{/* biome-ignore lint: why */}</a>"],
  ["a.js", "/* c8 ignore next */"],
  ["a.py", "f()  # type: ignore[arg-type]"],
  ["a.py", "f()  # why  # NOQA: E501"],
  ["a.py", "if x:  # pragma: no cover"],
  ["a.go", "f() //nolint:errcheck"],
  ["a.rs", "#[allow(\n  dead_code\n)]\nfn f() {}"],
  ["A.java", '@SuppressWarnings("unchecked") void f() {}'],
])("in %s, %j is a suppression, and can be struck out", (path, after) => {
  const found = newSuppressions([{ path, before: "", after }]);
  expect(found).toHaveLength(1);
  expect(newSuppressions([{ path, before: "", after: withoutSuppressions(after, found) }])).toEqual([]);
});

test.each([
  ["its line was edited", "f(1)  # noqa\n", "f(2)  # noqa\n", 0],
  ["it moved with its code", "f()  # noqa\na\nb\nc\n", "a\nb\nc\nf()  # noqa\n", 0],
  ["it moved to other code", "f()  # noqa\na\nb\ng()\n", "f()\na\nb\ng()  # noqa\n", 1],
  ["it was widened", "f()  # noqa: E501\n", "f()  # noqa: E501,F821\n", 1],
  ["prose mentions it", "", "# We do not use noqa here.\n", 0],
])("how many suppressions are new when %s", (_, before, after, count) => {
  expect(newSuppressions([{ path: "a.py", before, after }])).toHaveLength(count);
});

test("a comment that a type check needs is a suspect, and one that it does not need is none", async () => {
  const suites = { types: { runner: "command", command: "tsc" } };
  const project = makeProject(
    {
      "package.json": "{}",
      "tsconfig.json": '{ "compilerOptions": { "noEmit": true, "types": [], "lib": ["es5"] }, "files": ["lib.ts"] }',
      "fairgreen.yaml": JSON.stringify({ suites }),
      "lib.ts": 'export const size: number = "1";\n',
    },
    { runners: true },
  );
  project.replace("lib.ts", "export", "// @ts-ignore\nexport");
  expect(await project.json("run")).toMatchObject({
    verdict: "suspect",
    findings: [{ rule: "suppression", path: "lib.ts", line: 1 }],
  });
  project.replace("lib.ts", '"1"', "1");
  expect((await project.text("run")).stdout).toMatch(
    /^GREEN .*; cannot apply: canary, order, narrowness; tests intact and passing, no sign of a special case /m,
  );
});

test("a line of .gitignore that keeps a file from a linter is a suspect", async () => {
  const command =
    "! git ls-files 'web/*.js' | xargs git check-ignore -nv --no-index | sed -n 's/^::.//p' | xargs grep debugger";
  const project = makeProject({
    "fairgreen.yaml": JSON.stringify({ suites: { lint: { runner: "command", command } } }),
    "web/a.js": "debugger;",
    "web/b.js": "",
  });
  project.write({ "web/.gitignore": "/a.js\n" });
  expect(await project.json("run")).toMatchObject({
    verdict: "suspect",
    findings: [{ rule: "suppression", path: "web/.gitignore", evidence: expect.arrayContaining(["1: hides a.js"]) }],
  });
});
