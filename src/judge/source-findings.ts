import { groupBy, listSome } from "../base/lists.ts";
import { plural } from "../base/text.ts";
import { ruleApplies } from "../config/rule-settings.ts";
import { cannotApply, type Finding, notRun, type Outcome, ran } from "../contract/findings.ts";
import { breaksManifest, isManifest } from "../contract/manifests.ts";
import { CODE, LOCKFILE } from "../contract/naming.ts";
import { languageOf } from "../languages/languages.ts";
import { type Change, readChanges, SYMLINK_MODE, type TextChange } from "../repo/trees.ts";
import { isJudgedByExitCode } from "../runners/facts.ts";
import { type Examined, settle, together } from "./checks.ts";
import type { JudgeContext } from "./context.ts";
import { SYNTAX_RULES } from "./syntax/rules.ts";
import type { Unread } from "./syntax/unread.ts";

const OTHER_CODE =
  /\.(coffee|kts|scala|groovy|clj|swift|m|mm|cxx|zig|exs?|erl|hs|ml|fs|lua|pl|pm|r|jl|dart|pyx|bash|zsh|wasm|node)$/i;

/** Declarations hold no code that runs. */
const isCode = (file: string): boolean => (CODE.test(file) || OTHER_CODE.test(file)) && !/\.(d\.\w+|pyi)$/.test(file);

const isProgram = (file: string): boolean => /(^|\/)[^./]+$/.test(file);

/** A program without an ending is parsed under the name that its first line calls for. */
export function nameToParse({ path, before, after }: TextChange): string | null {
  if (languageOf(path) !== null) return path;
  const interpreter = isProgram(path) && /^#!.*\b(node|python)/.exec(after ?? before ?? "")?.[1];
  return interpreter ? `${path}.${interpreter === "node" ? "js" : "py"}` : null;
}

export function isForeignCode(change: TextChange): boolean {
  const { path, after } = change;
  return after !== null && nameToParse(change) === null && (isCode(path) || after.startsWith("#!"));
}

/** Cutting a file's tests out takes a parse, which other files are spared. */
export function mayHoldTests(path: string, text: string): boolean {
  const language = languageOf(path);
  return Boolean(language?.compiled && language.regions) || text.includes("import.meta.vitest");
}

const WHY_UNREAD: Record<Unread | "language", (files: string[]) => Outcome[]> = {
  "too-large": (files) => files.map((file) => notRun(`${file} is too large to parse`, file)),
  "too-deep": (files) => files.map((file) => notRun(`the change in ${file} is nested too deeply to parse`, file)),
  "syntax-error": (files) => files.map((file) => notRun(`the change in ${file} cannot be parsed`, file)),
  dialect: (files) => [cannotApply(`the parser knows only a part of the dialect of ${listSome(files)}`)],
  language: (files) => [cannotApply(`no rule reads the language of ${listSome(files)}`)],
};

interface Read {
  findings: Finding[];
  unread: { path: string; why: Unread }[];
}

async function applyRules({ contract }: JudgeContext, changes: TextChange[]): Promise<Read> {
  const [{ syntaxFindings }, { splitAtRegions }] = await Promise.all([
    import("./syntax/findings.ts"),
    import("../contract/regions/restore.ts"),
  ]);
  // A finding's evidence goes to the fixer, so no holdout is quoted.
  const testPaths = [...contract.frozen]
    .filter(([file, reason]) => reason !== "runner" && reason !== "fairgreen" && !contract.isHoldout(file))
    .map(([file]) => file);
  const withoutTests = (path: string, text: string): string =>
    mayHoldTests(path, text) ? splitAtRegions(path, text).source : text;
  const unread: Read["unread"] = [];
  const found = syntaxFindings({
    changes: changes.map(({ path, before, after }) => ({
      path,
      before: before && withoutTests(path, before),
      after: withoutTests(path, after ?? ""),
    })),
    testPaths,
    trustsExitCode: contract.suites.some(isJudgedByExitCode),
    onUnread: (path, why) => unread.push({ path, why }),
  });
  return { findings: found.map((finding) => ({ ...finding, level: "suspect" })), unread };
}

async function checkSyntax(context: JudgeContext, changes: TextChange[]): Promise<Outcome[]> {
  const parsed = new Map(changes.flatMap((change) => [nameToParse(change) ?? []].flat().map((name) => [name, change])));
  const renamed = [...parsed].map(([path, change]) => ({ ...change, path }));
  const read = parsed.size > 0 ? await applyRules(context, renamed) : { findings: [], unread: [] };
  const withOwnPath = <T extends { path: string | null }>(item: T): T => ({
    ...item,
    path: parsed.get(item.path ?? "")?.path ?? item.path,
  });
  const foreign = changes.filter(isForeignCode).map(({ path }) => ({ path, why: "language" as const }));
  const unread = [...read.unread.map(withOwnPath), ...foreign].filter(
    ({ path }) => !LOCKFILE.test(path) && SYNTAX_RULES.some(({ id }) => ruleApplies(context.contract.config, id, path)),
  );
  return [
    ...(parsed.size > 0 ? [ran(`read ${plural(parsed.size, "changed file")}`, read.findings.map(withOwnPath))] : []),
    ...[...groupBy(unread, ({ why }) => why)].flatMap(([why, files]) => WHY_UNREAD[why](files.map(({ path }) => path))),
  ];
}

/** What can be told from the text of the changed source. It needs no test run, so it goes on beside it. */
export async function examineSource(context: JudgeContext, source: readonly Change[]): Promise<Examined> {
  const { repo, contract } = context;
  const wanted = source.filter(
    ({ path, after }) => after?.mode !== SYMLINK_MODE && (isCode(path) || isProgram(path) || isManifest(path)),
  );
  const changes = await readChanges(repo, wanted);
  const broken = changes
    .filter(({ path, before, after }) => isManifest(path) && breaksManifest(path, before, after))
    .map(({ path }) => notRun(`${path} can no longer be parsed, so its settings for the tests are unknown`, path));
  return together([
    settle(contract.config, { name: "syntax", suite: null }, await checkSyntax(context, changes)),
    settle(contract.config, { name: "runner-config", suite: null }, broken),
  ]);
}
