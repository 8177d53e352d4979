import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { secretScrubber } from "../../src/base/secrets.ts";
import { projectRules } from "../../src/repo/project-rules.ts";
import { openRepo } from "../../src/repo/repo.ts";
import { makeProject } from "../support/project.ts";
import { expectExit } from "./shop.ts";

const onWindows = (text) => `\ufeff\r\n${text.replaceAll("\n", "\r\n\r\n")}`;

const FILES = {
  "fairgreen.yaml": `suites:
  points:
    runner: tap
    command: cat test/points.tap
  report:
    runner: junit
    command: cp test/report.xml out.xml
    reports: out.xml
`,
  "test/points.tap": "TAP version 13\nok 1 - café\nnot ok 2 - thé\n1..2\n",
  "test/report.xml": `<?xml version="1.0"?>\n<testsuite>\n<testcase name="é"><failure message="no"/></testcase>\n</testsuite>\n`,
  "AGENTS.md": "Use no libraries.\n",
  ".env": "API_KEY=Sk-123456789\nOTHER=1\n",
};

test("a byte order mark, CRLF and blank lines change no result", async () => {
  const resultsWith = async (save) => {
    const files = Object.fromEntries(Object.entries(FILES).map(([name, text]) => [name, save(text)]));
    const project = makeProject(files);
    fs.symlinkSync("AGENTS.md", path.join(project.root, "FAIRGREEN-FIX.md"));
    project.commit();
    // With a change in the tree, the config is read from git as well as from the disk.
    project.write({ "new.txt": "" });
    const runs = [await expectExit(project, 1, ["run"]), await expectExit(project, 1, ["import", "test/report.xml"])];
    return {
      runs: runs.map(({ tests, failures }) => [tests, failures.map(({ name, failure }) => [name, failure.message])]),
      rules: await projectRules(await openRepo(project.root), "HEAD"),
      scrubbed: secretScrubber(project.root, [])("Sk-123456789"),
    };
  };
  const clean = await resultsWith((text) => text);
  expect(clean).toMatchObject({ rules: expect.stringMatching(/Use no libraries.$/), scrubbed: "[secret API_KEY]" });
  expect(await resultsWith(onWindows)).toEqual(clean);
});

test("a config or a rules file in UTF-16 is refused by name", async () => {
  const utf16 = Buffer.from("\ufeffsuites: {}\r\n", "utf16le");
  const project = makeProject({ "fairgreen.yaml": utf16, "FAIRGREEN-FIX.md": utf16 });
  expect((await expectExit(project, 2, ["run"])).error.message).toContain("fairgreen.yaml is not UTF-8");
  const rules = projectRules(await openRepo(project.root), "HEAD");
  await expect(rules).rejects.toThrow("FAIRGREEN-FIX.md is not UTF-8");
});
