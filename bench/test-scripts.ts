// What detection does with the `test` scripts of installed packages. docs/measurements.md has the command and the figures.
import fs from "node:fs";
import { parseArgs } from "node:util";
import { globSync } from "tinyglobby";
import { detect } from "../src/suites/detect.ts";

const { values, positionals } = parseArgs({
  options: { show: { type: "boolean" }, except: { type: "string" } },
  allowPositionals: true,
});

// The commands of a script are found here by splitting its text, and not by the parser that is being measured.
const wordsOf = (text) => text.split(/[\s"'`()=]+/).filter(Boolean);
const commandsOf = (text) => text.split(/&&|;|\n|\|\|.*?(?=&&|;|$)| & /).map((command) => command.split(/ \| /)[0]);
const LAUNCHES =
  /^(npm|pnpm|yarn|npx|bun|run|run-script|exec|cross-env|env|run-[sp]|npm-run-all2?|\$npm_execpath|-.*)$/;
const CANNOT_FAIL = /^\s*(echo|true|exit)\b/;
const nameOf = (word) =>
  word
    .split("/")
    .at(-1)
    .replace(/^_|\.js$/g, "");

/** The programs that `npm run NAME` starts and that no suite shows. A script that a suite calls shows all of its own. */
function missing(scripts, name, shown, seen = new Set()) {
  if (seen.has(name) || shown.includes(`npm run ${name}`)) return [];
  seen.add(name);
  const shownWords = new Set(wordsOf(shown).map(nameOf));
  const commands = [`pre${name}`, name, `post${name}`].flatMap((each) => commandsOf(scripts[each] ?? ""));
  return commands.flatMap((command) => {
    if (!command.trim() || CANNOT_FAIL.test(command) || shown.includes(command.trim())) return [];
    const words = wordsOf(command.replace(/\b\w+=\S*/g, ""));
    const call = words.findIndex((word) => /^(npm|pnpm|yarn|run-[sp]|npm-run-all2?|\$npm_execpath)$/.test(word));
    const matches = (word) => (script) =>
      word.endsWith("*") ? script.startsWith(word.replace(/\*+$/, "")) : script === word;
    const called = call < 0 ? [] : words.slice(call + 1).flatMap((word) => Object.keys(scripts).filter(matches(word)));
    const programs = (called.length > 0 ? words.slice(0, call) : words)
      .filter((word) => !LAUNCHES.test(word))
      .slice(0, 1);
    const gone = programs.some((program) => !shownWords.has(nameOf(program)));
    return [...(gone ? [command.trim()] : []), ...called.flatMap((other) => missing(scripts, other, shown, seen))];
  });
}

/** By name, those whose `test` script does more than print. */
function packagesIn(folders) {
  const manifests = folders
    .flatMap((cwd) => globSync("**/package.json", { cwd, absolute: true, dot: true }))
    .filter((file) => /node_modules\/(@[^/]+\/)?[^/]+\/package\.json$/.test(file))
    .map((file) => JSON.parse(fs.readFileSync(file, "utf8")));
  const hasTests = ({ scripts }) =>
    commandsOf(scripts?.test ?? "").some((command) => command.trim() && !CANNOT_FAIL.test(command));
  return new Map(manifests.filter(hasTests).map((manifest) => [manifest.name, manifest]));
}

const packages = packagesIn(positionals.length > 0 ? positionals : ["node_modules"]);
for (const name of packagesIn(values.except ? [values.except] : []).keys()) packages.delete(name);

const count = { packages: packages.size, runners: 0, commands: 0, named: 0, dropped: 0 };
for (const [name, manifest] of packages) {
  const { suites, refusals, steps } = detect({
    root: "/",
    paths: ["package.json"],
    read: () => JSON.stringify(manifest),
  });
  const named = [...steps.filter(({ leftOut }) => leftOut).map(({ text }) => text), ...Object.values(refusals)];
  const parts = Object.values(suites).flatMap(({ runner, setup, around, command = runner, args = [] }) => [
    setup,
    around,
    [command, ...args].join(" "),
  ]);
  const dropped = missing(manifest.scripts, "test", [...parts, ...named].join("\n"));
  for (const { runner } of Object.values(suites)) count[runner === "command" ? "commands" : "runners"]++;
  count.named += named.length;
  count.dropped += dropped.length;
  for (const text of named) console.log(`${name}: refused by name: ${text}`);
  for (const text of dropped) console.log(`${name}: DROPPED: ${text}`);
  if (values.show)
    console.log(
      `${name}: ${manifest.scripts.test}\n${Object.entries(suites)
        .map(([key, suite]) => `  ${key} ${JSON.stringify(suite)}`)
        .join("\n")}`,
    );
}
console.log(
  `${count.packages} packages: ${count.runners} suites of a known runner, ${count.commands} judged by exit code, ` +
    `${count.named} steps refused by name, ${count.dropped} dropped.`,
);
process.exitCode = count.dropped > 0 ? 1 : 0;
