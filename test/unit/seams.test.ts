import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { LANGUAGES } from "../../src/languages/languages.ts";
import { parseSource } from "../../src/syntax/parse.ts";

const FOLDERS = ["runners", "languages", "clients", "sandbox", "forges"].flatMap((home) =>
  fs
    .readdirSync(`src/${home}`, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !["common", "checkout"].includes(entry.name))
    .map(({ name }) => `src/${home}/${name}`),
);
const NAMES = [...FOLDERS.map((folder) => path.basename(folder)), "typescript", "tsx"];

/** These name other things too, such as a format or a package manager. They count only beside a word like `runner`. */
const AMBIGUOUS = ["command", "copy", "node", "cursor", "junit", "tap", "bun", "tools"];

const TELLING = new RegExp(`\\b(${NAMES.filter((name) => !AMBIGUOUS.includes(name)).join("|")})\\b`);

const EXCEPTIONS = {
  "src/sandbox/isolation.ts": "It lists the sandboxes, best first.",
  "src/gate/inline/dialects.ts": "The before-tool hook cannot afford to load the languages.",
  "src/gate/programs/runners.ts": "The before-tool hook cannot afford to load the runners.",
  "src/heal/assertions.ts": "The free proposers rewrite only JavaScript.",
};

const unquoted = (node) => node.text().replace(/^"|"$/g, "");

/** The code that says what a value is compared with, if it is compared. */
function comparisonOf(node) {
  const holder = node.parent();
  if (holder.is("switch_case")) return holder.parent().parent().field("value");
  if (/^[!=]==$/.test(holder.field("operator")?.text() ?? "")) return holder;
  const call = holder.is("array") ? holder.parent().parent() : holder.is("arguments") ? holder.parent() : null;
  return /\.(includes|has)$/.test(call?.field("function")?.text() ?? "") ? call : null;
}

/** The places where a file compares with a tool or its name, or keys a table by such names. */
function namesIn(file, text) {
  if (!TELLING.test(text) && !NAMES.some((name) => text.includes(`"${name}"`))) return [];
  const root = parseSource(file, text);
  const named = (kind) => ({ kind, regex: `^"?(${NAMES.join("|")})"?$` });
  const all = (...kinds) => root.findAll({ rule: { any: kinds.map(named) } });
  const imported = all("import_specifier").map(unquoted);
  const compared = all("string", "identifier").flatMap((node) => {
    const name = unquoted(node);
    const code = NAMES.includes(name) && (node.is("string") || imported.includes(name)) && comparisonOf(node)?.text();
    if (!code || code.startsWith("factsOf(")) return [];
    return !AMBIGUOUS.includes(name) || /runner|client|isolation|sandbox/i.test(code) ? node : [];
  });
  const tables = root.findAll({ rule: { kind: "object", regex: TELLING.source } }).filter((node) => {
    const keys = node.children().map((entry) => unquoted(entry.is("pair") ? entry.field("key") : entry));
    return keys.filter((key) => NAMES.includes(key) && !AMBIGUOUS.includes(key)).length > 1;
  });
  return [...compared, ...tables].map((node) => `${file}:${node.range().start.line + 1}`);
}

const ENDINGS = LANGUAGES.flatMap(({ grammars }) => Object.keys(grammars).map((ending) => ending.slice(1))).join("|");
const ENDING = String.raw`\.(${ENDINGS})`;
const BY_ENDING = new RegExp(
  String.raw`(endsWith\(|[!=]== )"${ENDING}"|/\\\.\(?(${ENDINGS})(\|(${ENDINGS}))*\)?\$/\.test\(`,
);

/** A file's ending is its language's name. */
function branchesIn(file, text) {
  const byEnding = text.split("\n").flatMap((line, index) => (BY_ENDING.test(line) ? `${file}:${index + 1}` : []));
  return [...namesIn(file, text), ...byEnding];
}

test.each([
  ['file.endsWith(".py")', 1],
  ["/\\.(go|java)$/.test(file)", 1],
  ['path.extname(file) === ".rs"', 1],
  ['file.endsWith(".json")', 0],
  ['suite.runner === "jest"', 1],
  ['suite.runner !== "node"', 1],
  ['switch (client) { case "codex": case "cursor": }', 2],
  ['["pytest", "go"].includes(name)', 2],
  ['names.has("bubblewrap")', 1],
  ["const table = { python: 1, rust: 2 }", 1],
  ['import { github } from "./forge.ts"; forge === github', 1],
  ['step.kind === "command"', 0],
  ['factsOf(suite).environment === "python"', 0],
  ['say("jest")', 0],
])("`%s` branches on a tool %i times", (code, count) => {
  expect(branchesIn("a.ts", code)).toHaveLength(count);
});

test("code outside the tools' folders does not branch on a tool's name", () => {
  const found = globSync("src/**/*.{ts,cts,mts}", { ignore: FOLDERS.map((folder) => `${folder}/**`) }).flatMap((file) =>
    branchesIn(file, fs.readFileSync(file, "utf8")),
  );
  const fileOf = (place) => place.split(":")[0];
  expect(found.filter((place) => !(fileOf(place) in EXCEPTIONS))).toEqual([]);
  expect([...new Set(found.map(fileOf))].sort()).toEqual(Object.keys(EXCEPTIONS).sort());
  expect(Object.keys(EXCEPTIONS).length).toBeLessThanOrEqual(5);
});

const QUERYING = /from "kysely"|\/store\/rows\.ts"|\.(selectFrom|insertInto|updateTable|deleteFrom|execute\w*)\(/;

test("only the store queries the database", () => {
  const querying = globSync("src/**/*.ts").filter((file) => QUERYING.test(fs.readFileSync(file, "utf8")));
  expect(querying).toContain("src/store/jobs.ts");
  expect(querying.filter((file) => !file.startsWith("src/store/"))).toEqual([]);
});
