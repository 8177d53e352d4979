import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { buildProgram } from "../src/cli/program.ts";
import { ROOT } from "./support/project.ts";

const read = (file) => fs.readFileSync(path.join(ROOT, file), "utf8");
const prose = (file) => read(file).replace(/^ *```[\s\S]*?^ *```/gm, "");
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
const PAGES = globSync("docs/*.md", { cwd: ROOT });

function commandsBelow(command, words = []) {
  const visible = command.createHelp().visibleCommands(command);
  const below = visible.filter((each) => each.name() !== "help");
  if (below.length > 0) return below.flatMap((each) => commandsBelow(each, [...words, each.name()]));
  return [[words.join(" "), command.options.map(({ long }) => long).sort()]];
}

test("the command reference has exactly the commands and options of the code", () => {
  const [tables] = read("docs/commands.md").split("## JSON");
  const documented = matches(tables, /^\| (`.*)/gm).flatMap((row) => {
    const [names, options] = row.split("|");
    return matches(names, /`([a-z][a-z-]*(?: [a-z]+)?)[^`]*`/g).map((name) => [
      name,
      matches(options, /`(--[\w-]+)/g).sort(),
    ]);
  });
  expect(Object.fromEntries(documented)).toEqual(Object.fromEntries(commandsBelow(buildProgram())));
});

test("every link, and every source file that the manual names, is there", () => {
  const anchorsOf = (file) =>
    matches(prose(file), /^#+ (.*)/gm).map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = ["README.md", ...PAGES].flatMap((page) => {
    const links = matches(prose(page), /\]\((?!https?:)([^)]+)\)/g).map((link) => {
      const [file, anchor] = link.split("#");
      return { page, file: file ? path.join(path.dirname(page), file) : page, anchor };
    });
    const isAboutUs = /architecture|extending/.test(page);
    const named = matches(
      prose(page),
      isAboutUs ? /`((?:src|test|bench)\/[^`]+)`/g : /\b(bench\/[\w.-]+\.(?:ts|mjs))/g,
    );
    return [...links, ...named.map((file) => ({ page, file }))].filter(
      ({ file, anchor }) => !fs.existsSync(path.join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor)),
    );
  });
  expect(broken).toEqual([]);
  expect(PAGES.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});
