import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { changesOfPatch } from "../../src/heal/patch.ts";
import { deliver } from "../../src/repo/deliver.ts";
import { openRepo } from "../../src/repo/repo.ts";
import { snapshotWorkingTree } from "../../src/repo/snapshot.ts";
import { patchBetween, withPatch, withText } from "../../src/repo/trees.ts";
import { makeProject } from "../support/project.ts";

const SEEDED = { seed: 10, numRuns: Number(process.env.PATCHES ?? 8) };

const NAMES = ["a.txt", "dé jà/vu é.txt", 'say "hi".txt', "-n", "[id]/*.txt", "tab\there"];
/** Some look like a patch's own lines. */
const line = fc.constantFrom(
  "one",
  "two",
  "é",
  "",
  " ",
  "-- a/x",
  "++ b/x",
  "@@ -1 +1 @@",
  "diff --git a/x b/x",
  "\\ No",
);
const file = fc.record({ lines: fc.array(line, { maxLength: 6 }), isEnded: fc.boolean() });
/** A file keeps its style from one side to the other. Null is for no file. */
const edits = fc.dictionary(
  fc.constantFrom(...NAMES),
  fc.record({
    ending: fc.constantFrom("\n", "\r\n"),
    start: fc.constantFrom("", "\ufeff", "\0"),
    before: fc.option(file),
    after: fc.option(file),
  }),
  { minKeys: 1 },
);

function filesOn(side, edited) {
  const texts = Object.entries(edited).flatMap(([name, { ending, start, [side]: text }]) =>
    text ? [[name, `${start}${text.lines.join(ending)}${text.isEnded ? ending : ""}`]] : [],
  );
  return Object.fromEntries(texts);
}

test("any edit comes through a patch, a person's patch and a delivery byte for byte", async () => {
  const project = makeProject({});
  const repo = await openRepo(project.root);
  const onDisk = () => Object.fromEntries(NAMES.filter(project.exists).map((name) => [name, project.read(name)]));
  const treeOf = async (files) => {
    for (const name of NAMES) fs.rmSync(path.join(project.root, name), { force: true });
    project.write(files);
    return (await snapshotWorkingTree(repo)).tree;
  };

  const property = fc.asyncProperty(edits, async (edited) => {
    const [before, after] = [filesOn("before", edited), filesOn("after", edited)];
    const [to, from] = [await treeOf(after), await treeOf(before)];
    fc.pre(from !== to);
    const patch = await patchBetween(repo, from, to);
    expect(await withPatch(repo, from, patch)).toBe(to);

    const changes = await changesOfPatch(repo, from, Buffer.concat([Buffer.from("\ufeff\n"), patch]));
    const patched = {
      ...before,
      ...Object.fromEntries(changes.map((change) => [change.path, change.content?.toString()])),
    };
    expect(patched).toEqual(after);

    expect((await deliver(repo, from, to)).applied).toBe(true);
    expect(onDisk()).toEqual(after);

    const mine = { ...after, [changes[0].path]: "the person's edit" };
    project.write(mine);
    expect(await deliver(repo, to, from)).toEqual({ applied: false, conflicts: [changes[0].path] });
    expect(onDisk()).toEqual(mine);
  });
  await fc.assert(property, { ...SEEDED, endOnFailure: true });
});

test("a new text replaces a file in UTF-8, and never one whose bytes it has lost", async () => {
  const repo = await openRepo(
    makeProject({ "new.js": "// café\n", "old.js": Buffer.from("// café\n", "latin1") }).root,
  );
  const { tree } = await snapshotWorkingTree(repo);
  expect(await withText(repo, tree, "new.js", "// café\nfixed\n")).not.toBe(tree);
  expect(await withText(repo, tree, "old.js", "// caf\ufffd\nfixed\n")).toBe(tree);
});
