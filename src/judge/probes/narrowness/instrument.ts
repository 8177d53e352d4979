import path from "node:path";
import { groupBy, unique } from "../../../base/lists.ts";
import { grepTree, readTexts, type TextChange } from "../../../repo/trees.ts";
import { changedLines } from "../../../syntax/changed-lines.ts";
import { functionsIn, type SourceFunction } from "../../../syntax/functions.ts";
import { familyOf } from "../../../syntax/languages.ts";
import { readTree } from "../../../syntax/tree.ts";
import type { JudgeContext } from "../../context.ts";
import { conditionsIn, type Guard } from "./guards.ts";
import { rewrite } from "./rewrite.ts";

/** Of each kind of unchanged file that is rewritten too. */
const MAX_OTHER_FILES = 40;

export type Side = "before" | "after";

/** A function whose calls are watched, and where a finding about it points. */
export interface Site {
  path: string;
  line: number;
  name: string;
}

export interface Instrumented {
  /** By path, the text to put in the room. */
  files: Record<Side, Map<string, string>>;
  sites: Map<string, Site>;
  guards: Guard[];
}

/** A function inside a named one shares that one's variables, so it cannot be called on its own. */
function outerFunctions(file: string, text: string | null): SourceFunction[] {
  let end = 0;
  return functionsIn(file, text ?? "").filter((found) => {
    if (found.start < end) return false;
    end = found.end;
    return true;
  });
}

async function unchangedFiles(
  { repo, contract }: JudgeContext,
  changes: readonly TextChange[],
  [kind, needles]: ["-F" | "-E", string[]],
): Promise<TextChange[]> {
  const isOther = (file: string): boolean =>
    familyOf(file) !== null && !contract.frozen.has(file) && !changes.some((change) => change.path === file);
  const files = (await grepTree(repo, contract.tree, kind, needles)).filter(isOther).slice(0, MAX_OTHER_FILES);
  return [...(await readTexts(repo, contract.tree, files))].map(([file, text]) => ({
    path: file,
    before: text,
    after: text,
  }));
}

/** The changed files. For one without functions, such as a table, those that name it. */
async function filesToWatch(context: JudgeContext, changes: readonly TextChange[]): Promise<TextChange[]> {
  const tables = changes.filter(
    (change) =>
      change.before !== null &&
      /\.(json|ya?ml|toml|csv|[cm]?[jt]s|py)$/.test(change.path) &&
      path.posix.basename(change.path) !== "package.json" &&
      functionsIn(change.path, change.before).length === 0,
  );
  const users = await unchangedFiles(context, changes, [
    "-F",
    tables.map((table) => path.posix.parse(table.path).name),
  ]);
  return [...changes.filter((change) => familyOf(change.path)), ...users];
}

/** A name that only one file has is enough, and so a function is still found after it moves. */
function siteNamer(files: readonly TextChange[], functions: (file: TextChange, side: Side) => SourceFunction[]) {
  const repeated = (["before", "after"] as const).flatMap((side) => {
    const names = files.flatMap((file) => unique(functions(file, side).map(({ qualifiedName }) => qualifiedName)));
    return [...groupBy(names, (name) => name)].flatMap(([name, all]) => (all.length > 1 ? [name] : []));
  });
  return (file: string, name: string): string => (repeated.includes(name) ? `${file}:${name}` : name);
}

export async function instrument(
  context: JudgeContext,
  changes: readonly TextChange[],
  runtimeFolder: string,
): Promise<Instrumented> {
  const watched = await filesToWatch(context, changes);
  const withPrivateState = await unchangedFiles(context, [...changes, ...watched], ["-E", ["this\\.#"]]);
  const parsed = new Map(
    watched.map((file) => [
      file,
      { before: outerFunctions(file.path, file.before), after: outerFunctions(file.path, file.after) },
    ]),
  );
  const functions = (file: TextChange, side: Side): SourceFunction[] => parsed.get(file)?.[side] ?? [];
  const siteOf = siteNamer(watched, functions);
  const result: Instrumented = { files: { before: new Map(), after: new Map() }, sites: new Map(), guards: [] };

  for (const file of [...watched, ...withPrivateState]) {
    const changed = changedLines(file.before ?? "", file.after ?? "");
    const names = [...functions(file, "before"), ...functions(file, "after")].map(({ qualifiedName }) => qualifiedName);
    const sites = new Map(names.map((name) => [name, siteOf(file.path, name)]));
    for (const [name, site] of file.after === null ? [] : sites) {
      const { startLine = 1, endLine = Number.POSITIVE_INFINITY } =
        functions(file, "after").find(({ qualifiedName }) => qualifiedName === name) ?? {};
      const line = [...changed].find((at) => at >= startLine && at <= endLine) ?? startLine;
      result.sites.set(site, { path: file.path, line, name });
    }
    for (const side of ["before", "after"] as const) {
      const text = file[side];
      const root = text === null ? null : readTree(file.path, text);
      if (text === null || !root) continue;
      const conditions = side === "after" ? conditionsIn(root, changed) : [];
      const guards = new Map(conditions.map((node, index) => [node, result.guards.length + index]));
      result.guards.push(...conditions.map((node) => ({ path: file.path, line: node.startLine, text: node.text })));
      const starts = new Map(
        functions(file, side).map((found) => [found.start, siteOf(file.path, found.qualifiedName)]),
      );
      result.files[side].set(
        file.path,
        rewrite({ path: file.path, text, root }, { sites, starts, guards }, runtimeFolder),
      );
    }
  }
  return result;
}
