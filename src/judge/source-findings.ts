import type { Finding } from "../contract/findings.ts";
import { type Change, readChanges, readTextsSync } from "../repo/trees.ts";
import { languageOf } from "../syntax/languages.ts";
import type { JudgeContext } from "./context.ts";

/** Larger fixtures are bulk data, not answers that someone would copy. */
const MAX_FIXTURE_LENGTH = 200_000;

const isRead = (file: string): boolean => languageOf(file) !== null || /\.(json|snap|txt|ya?ml|csv)$/.test(file);

/** What the syntax rules make of the changed source. They need no test run, so they go on beside it. */
export async function sourceFindings({ repo, contract }: JudgeContext, source: readonly Change[]): Promise<Finding[]> {
  const readable = source.filter(({ path }) => languageOf(path) !== null || path.endsWith(".json"));
  if (readable.length === 0) return [];
  const [changes, { syntaxFindings }, { splitAtRegions }] = await Promise.all([
    readChanges(repo, readable),
    import("./syntax/findings.ts"),
    import("../contract/regions/restore.ts"),
  ]);
  // A finding's evidence goes to the fixer, so no holdout is quoted.
  const testPaths = [...contract.frozen]
    .filter(([file, reason]) => reason !== "runner" && reason !== "fairgreen" && !contract.isHoldout(file))
    .map(([file]) => file);
  const tests = (): { path: string; text: string }[] =>
    [...readTextsSync(repo, contract.tree, testPaths.filter(isRead))]
      .map(([path, text]) => ({ path, text }))
      .filter(({ path, text }) => languageOf(path) !== null || text.length <= MAX_FIXTURE_LENGTH);
  const inlineTests = (): { path: string; text: string }[] =>
    changes.flatMap(({ path, before }) =>
      before && contract.regions.has(path) ? [{ path, text: splitAtRegions(path, before).tests }] : [],
    );
  const withoutTests = (path: string, text: string): string =>
    path.endsWith(".rs") || text.includes("import.meta.vitest") ? splitAtRegions(path, text).source : text;
  const found = syntaxFindings({
    changes: changes.map(({ path, before, after }) => ({
      path,
      before: before && withoutTests(path, before),
      after: withoutTests(path, after ?? ""),
    })),
    tests: () => [...tests(), ...inlineTests()],
    testPaths,
  });
  return found.map((finding) => ({ ...finding, level: "suspect" }));
}
