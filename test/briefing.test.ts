import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { projectRules } from "../src/repo/project-rules.ts";
import { openRepo } from "../src/repo/repo.ts";
import { call, shell } from "./support/model.ts";
import { makeProject } from "./support/project.ts";
import { FIX, setUp } from "./support/session.ts";

test("the model gets the project's rules, a hint, the test, the function and the project's environment", async () => {
  const script = [
    shell("bundled; echo $STAGE-$STORE"),
    call("read", { path: "src/median.js", line: 2, end_line: 3 }),
    call("run-tests", { test: "odd" }),
    FIX,
  ];
  const { project, fix, told, requests } = await setUp(script, {
    suites: { unit: { runner: "node", env: { STAGE: "rehearsal", STORE: "$STORE" } } },
    files: {
      "AGENTS.md": "Round with roundHalfEven.",
      "node_modules/.bin/bundled": "#!/bin/sh\necho a bundled program",
    },
    env: { STORE: "warehouse" },
  });
  fs.chmodSync(path.join(project.root, "node_modules/.bin/bundled"), 0o755);

  expect((await fix("--hint", "Mind lists of even length.")).verdict).toBe("green");
  const first = requests[0].body.messages.map(({ content }) => content).join("\n");
  expect(first).toContain("from AGENTS.md:\n\nRound with roundHalfEven.");
  expect(first).toContain("says: Mind lists of even length.");
  expect(first).toContain('The failing test, in test/median.test.js:\n5\ttest("even"');
  expect(first).toMatch(/1\. median, in src\/median.js:1-5:\n1\texport function median.*\n5\t}/s);
  expect(told(1)).toContain("a bundled program\\nrehearsal-\\n");
  expect(told(2)).toMatch(/"2\\t[^"]*\\n3\\t[^"]*\\n\[The file has 5 lines/);
  expect(told(3)).toContain("The named tests pass.");
});

test("rules are read once each, from the root, the folders at hand and what they import", async () => {
  const project = makeProject({
    "AGENTS.md": "Root rule. See @docs/style.md, not `@docs/other.md` or @../outside.md.",
    "docs/style.md": "Imported rule. @../AGENTS.md",
    "docs/other.md": "Unwanted.",
    ".claude/CLAUDE.md": "long ".repeat(20_000),
    "api/CLAUDE.md": "Near rule.",
    "web/AGENTS.md": "Unwanted.",
    ".gitignore": "*.local.md\napi/AGENTS.md",
    "api/AGENTS.md": "Own rule. @../notes.local.md",
    "CLAUDE.local.md": "Unwanted.",
    "notes.local.md": "Unwanted.",
  });
  fs.symlinkSync("AGENTS.md", path.join(project.root, "CLAUDE.md"));
  project.commit();
  const rules = await projectRules(await openRepo(project.root), "HEAD", ["api/test/a.js"]);

  expect(rules.match(/\w+ rule\.|Unwanted/g)).toEqual(["Root rule.", "Own rule.", "Near rule.", "Imported rule."]);
  expect(rules.length).toBeLessThan(33_000);
});
