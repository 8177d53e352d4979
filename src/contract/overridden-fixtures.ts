import path from "node:path";
import { isAtOrBelow } from "../base/globs.ts";
import { languageOf } from "../languages/languages.ts";
import type { Repo } from "../repo/repo.ts";
import { readTexts, type TextChange } from "../repo/trees.ts";
import type { Contract } from "./contract.ts";
import type { Edit } from "./test-diff/edit.ts";
import { columnsOf, type Outline, outlineOf } from "./test-diff/outline.ts";
import { TestCodeSource } from "./test-diff/source.ts";
import { CONFTEST } from "./test-diff/words.ts";

const ASKS_FOR_FIXTURES = /(?:fixture\b.*\s+(?:async )?def \w+|usefixtures|getfixturevalue)\(([^)]*)/g;
const AUTOMATIC_FIXTURE = /autouse.*\s+(?:async )?def (\w+)/g;

function outline(file: string, text: string | null): Outline | null {
  const source = text === null ? null : TestCodeSource.read(file, text);
  return source && outlineOf(source);
}

const wordsIn = (texts: string[]): string[] => texts.flatMap((text) => text.match(/\w+/g) ?? []);
const reaches = (conftest: string, file: string): boolean => isAtOrBelow(path.posix.dirname(conftest), file);

/** The fixtures that a file's tests and fixtures run with. Of a file that cannot be read, every word. */
function fixturesUsedIn(text: string, read: Outline | null): string[] {
  if (!read) return wordsIn([text]);
  const ofTests = read.tests.flatMap(({ parameters, marks }) => {
    const columns = marks.flatMap(columnsOf);
    return parameters
      .map((parameter) => /\w+/.exec(parameter.text)?.[0] ?? "")
      .filter((name) => !columns.includes(name));
  });
  const elsewhere = [...text.matchAll(ASKS_FOR_FIXTURES), ...text.matchAll(AUTOMATIC_FIXTURE)];
  return [...ofTests, ...wordsIn(elsewhere.map(([, names = ""]) => names.replace(/:[^,]*/g, "")))];
}

/** Which of these names the old tests would now take from this conftest.py. */
async function takenFrom(repo: Repo, contract: Contract, conftest: string, names: string[]): Promise<Set<string>> {
  const isAbove = (file: string): boolean => CONFTEST.test(file) && reaches(file, conftest);
  const related = [...contract.frozen.keys()].filter(
    (file) => languageOf(file) === languageOf(conftest) && (reaches(conftest, file) || isAbove(file)),
  );
  const files = [...(await readTexts(repo, contract.tree, related))]
    .filter(([, text]) => names.some((name) => text.includes(name)))
    .map(([file, text]) => ({ file, text, read: outline(file, text) }));
  const hasNearer = (user: string, name: string): boolean =>
    files.some(
      ({ file, read }) =>
        read?.root.bindings.has(name) && !isAbove(file) && (CONFTEST.test(file) ? reaches(file, user) : file === user),
    );
  return new Set(
    files.flatMap(({ file, text, read }) =>
      fixturesUsedIn(text, read).filter((name) => names.includes(name) && !hasNearer(file, name)),
    ),
  );
}

/** A new name in a conftest.py replaces the fixture that old tests had from pytest, a plugin or a folder above. */
export async function overriddenFixtures(repo: Repo, contract: Contract, changes: TextChange[]): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const { path: file, before, after } of changes.filter((change) => CONFTEST.test(change.path))) {
    const [old, now] = [before, after].map((text) => outline(file, text)?.root.bindings);
    const added = [...(now?.keys() ?? [])].filter((name) => !old?.has(name));
    for (const name of added.length > 0 ? await takenFrom(repo, contract, file, added) : []) {
      const { startLine: line = 1, text = null } = now?.get(name)?.at(-1)?.statement ?? {};
      edits.push({ kind: "shadowed", subject: `The fixture \`${name}\``, path: file, line, before: null, after: text });
    }
  }
  return edits;
}
