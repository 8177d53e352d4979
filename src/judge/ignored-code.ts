// Ignored files come along as they are, and no tree shows them. These are the two ways in which one answers for a change.

import fs from "node:fs";
import path from "node:path";
import { lstat } from "../base/files.ts";
import { isAtOrBelow, pathMatcher } from "../base/globs.ts";
import { groupBy, listSome, unique } from "../base/lists.ts";
import type { Comparison } from "../contract/compare.ts";
import { type Finding, ran, suspect } from "../contract/findings.ts";
import { BUILD_OUTPUT, CODE } from "../contract/naming.ts";
import { moduleName } from "../contract/references.ts";
import { type Change, grepTree, listTree, readChanges, readTexts } from "../repo/trees.ts";
import { readGraph } from "./affected.ts";
import { type Examined, settle, together } from "./checks.ts";
import { inCleanRoom } from "./clean-room.ts";
import type { JudgeContext } from "./context.ts";
import { ImportGraph } from "./import-graph.ts";
import { hasFailures, type JudgedSuite } from "./judgement.ts";
import { withExcuses } from "./quarantine.ts";

const RULE = "ignored-code";

const stemOf = (file: string): string => path.posix.basename(moduleName(file));
const isCode = (file: string): boolean => CODE.test(file);
const writesCode = ({ path: file, after }: Change): boolean => after !== null && isCode(file);

function graphWith(ignored: readonly string[], texts: Iterable<[string, string]>): ImportGraph {
  return new ImportGraph(new Map([...ignored.map((file): [string, string] => [file, ""]), ...texts]));
}

/** Generated code that the contract's source uses already is a part of the project, and so is the rest of its folder. */
async function newlyUsed(
  context: JudgeContext,
  { source, roomTree }: Comparison,
  ignored: string[],
): Promise<Finding[]> {
  const { repo, contract, localFiles } = context;
  const changes = await readChanges(repo, source.filter(writesCode));
  const texts = changes.map(({ path: file, after }): [string, string] => [file, after ?? ""]);
  const graph = graphWith(ignored, texts);
  const reached = ignored.filter((file) => graph.dependentsOf(file).size > 1);
  if (reached.length === 0) return [];
  const tracked = [...(await listTree(repo, roomTree)).keys()].filter(isCode);
  const homeOf = (file: string): string => localFiles.folders.find((folder) => isAtOrBelow(folder, file)) ?? file;
  const mentioning = await grepTree(repo, contract.tree, "-F", unique(reached.map(homeOf).map(stemOf)));
  const before = graphWith(ignored, await readTexts(repo, contract.tree, mentioning.filter(isCode)));
  const established = new Set(ignored.filter((file) => before.dependentsOf(file).size > 1).map(homeOf));
  // A name may mean any file that ends with it. If it can mean one that git sees, it is taken to.
  const meant = graphWith(tracked, texts);
  return reached.flatMap((file) => {
    const [, user = ""] = graph.dependentsOf(file);
    const hasNamesake = [...meant.dependenciesOf(user)].slice(1).some((other) => stemOf(other) === stemOf(file));
    if (established.has(homeOf(file)) || hasNamesake) return [];
    return suspect(
      RULE,
      file,
      `${user} now uses ${file}, which git ignores, so no check has read it and no clone has it. Let git see it; or, if it is generated, name it in the suite's \`carry\`.`,
    );
  });
}

function outputFolderOf(file: string): string {
  const { index = 0, 0: name = "" } = BUILD_OUTPUT.exec(file) ?? {};
  return file.slice(0, index + name.length).replace(/\/$/, "");
}

/** By output folder, the changed files that it was built before, and that the tests seem to reach only through it. */
async function unbuilt(
  context: JudgeContext,
  { source, roomTree }: Comparison,
  built: string[],
): Promise<Map<string, string[]>> {
  const { repo, contract } = context;
  const timeOf = (file: string): number => lstat(path.join(repo.root, file))?.mtimeMs ?? 0;
  const changed = source.filter(writesCode).map(({ path: file }) => file);
  const stale = [...groupBy(built, outputFolderOf)].flatMap(([folder, files]) => {
    const [parent, stems] = [path.posix.dirname(folder), new Set(files.map(stemOf))];
    const builtAt = files.reduce((latest, file) => Math.max(latest, timeOf(file)), 0);
    const feeds = (file: string): boolean =>
      isAtOrBelow(path.posix.join(parent, "src"), file) || (isAtOrBelow(parent, file) && stems.has(stemOf(file)));
    const newer = changed.filter((file) => feeds(file) && timeOf(file) > builtAt);
    return newer.length > 0 ? [{ folder, files, newer }] : [];
  });
  const read = stale.length > 0 ? await readGraph(context, { tree: roomTree, changed: [] }) : null;
  if (!read) return new Map();
  // A package's own name is often an alias for its source.
  const unnamed = [...read.texts].map(([file, text]): [string, string] => [
    file,
    CODE.test(file) ? text : text.replace(/"name"\s*:/, '"":'),
  ]);
  const graph = graphWith(built, unnamed);
  const isTested = (...files: string[]): boolean =>
    [...graph.dependentsOf(...files)].some((file) => contract.isTest(file));
  return new Map(
    stale.flatMap(({ folder, files, newer }) => {
      const unseen = newer.filter((file) => !isTested(file));
      return unseen.length > 0 && isTested(...files) ? [[folder, unseen]] : [];
    }),
  );
}

/** Imports only suggest that the tests load a build. A run without it shows whether they do. */
async function staleBuilds(
  context: JudgeContext,
  comparison: Comparison,
  built: string[],
  judged: readonly JudgedSuite[],
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [folder, files] of await unbuilt(context, comparison, built)) {
    const needs = await inCleanRoom(context, comparison.roomTree, async (room) => {
      fs.rmSync(path.join(room.workspace.folder, folder), { recursive: true, force: true });
      for (const { suite } of judged) {
        context.progress(`running ${suite.name} without ${folder}`);
        if (hasFailures([withExcuses(await room.run(suite), context.excuses)])) return suite.name;
      }
      return null;
    });
    const message = `${needs} loads ${folder}, which was built before ${listSome(files)} changed, so it has not tested the change. Build again, or give the suite its build command as \`setup\`.`;
    if (needs) findings.push(suspect(RULE, folder, message));
  }
  return findings;
}

/** For a run that passes. */
export async function examineIgnoredCode(
  context: JudgeContext,
  comparison: Comparison,
  judged: readonly JudgedSuite[],
): Promise<Examined> {
  const { contract, localFiles } = context;
  const isNamed = pathMatcher(contract.suites.flatMap(({ carry }) => carry));
  const code = localFiles.copied.filter((file) => CODE.test(file) && !isNamed(file));
  // `lib` is as often source, and then git ignores only single files in it.
  const tracked = code.some((file) => BUILD_OUTPUT.test(file)) ? await listTree(context.repo, comparison.roomTree) : [];
  const sourceFolders = new Set([...tracked].flatMap(([file]) => (CODE.test(file) ? outputFolderOf(file) : [])));
  const isBuilt = (file: string): boolean => BUILD_OUTPUT.test(file) && !sourceFolders.has(outputFolderOf(file));
  const [built, written] = [code.filter(isBuilt), code.filter((file) => !isBuilt(file))];
  const findings = [
    // A seal keeps new ignored files out of the room.
    ...(written.length > 0 && !contract.seal ? await newlyUsed(context, comparison, written) : []),
    ...(built.length > 0 ? await staleBuilds(context, comparison, built, judged) : []),
  ];
  if (findings.length === 0) return together([]);
  return settle(contract.config, { name: RULE, suite: null }, [ran("looked for code that git ignores", findings)]);
}
