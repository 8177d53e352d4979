import path from "node:path";
import { groupBy } from "../../base/lists.ts";
import { grepTree, readTexts, type TreeFiles } from "../../repo/trees.ts";
import { descendantsOf, fieldOf, type Tree } from "../../syntax/tree.ts";
import { byName, callOf, type Declared, isFunction, titled } from "../declaration.ts";
import type { FileMember, TestSyntax } from "../tests.ts";
import { goWriter } from "./canary.ts";

function importsOf(statement: Tree): FileMember {
  const specs = descendantsOf(statement).filter(({ kind }) => kind === "import_spec");
  const origins = specs.map((spec): [string, string] => {
    const path = fieldOf(spec, "path")?.text.slice(1, -1) ?? "";
    return [fieldOf(spec, "name")?.text ?? path.split("/").at(-1) ?? "", path];
  });
  return { is: "import", origins };
}

/** All files of a package see what one of them declares. */
function memberOf(statement: Tree): FileMember {
  const { kind, text } = statement;
  if (kind === "import_declaration") return importsOf(statement);
  if (/^(var|const|type)_declaration$/.test(kind)) {
    const specs = descendantsOf(statement).filter((node) => /^(var|const|type)_spec$/.test(node.kind));
    return { is: "declaration", names: specs.map((spec) => fieldOf(spec, "name")?.text ?? ""), isShared: true };
  }
  if (/^t\.Run\(/.test(text)) return { is: "test", title: "", marks: [], parameters: [], body: statement };
  if (!/^(function|method)_declaration$/.test(kind)) return { is: "effect" };
  const [title, body] = [fieldOf(statement, "name")?.text ?? "", fieldOf(statement, "body")];
  const receiver = fieldOf(statement, "receiver")?.text ?? "";
  if (/^(TestMain|init)$/.test(title)) return { is: "effect", steersRunner: true };
  // No run of the tests runs a benchmark.
  if (/^Benchmark/.test(title))
    return { is: "declaration", names: [title], isShared: /assert|require/.test(body?.text ?? "") };
  if (body && /^(Test|Fuzz|Example)/.test(title)) return { is: "test", title, marks: [], parameters: [], body };
  return { is: "declaration", names: [receiver + title], isShared: true };
}

function declarationOf(node: Tree): Declared {
  if (node.kind === "function_declaration") return { ...byName(node), edit: null };
  const call = callOf(node);
  if (!call || !/^\w+\.Run$/.test(call.callee.text) || call.rest.length > 1) return null;
  if (!call.rest.some(isFunction) && call.callee.text !== "t.Run") return null;
  const spell = (text: string): string => text.replaceAll(" ", "_").replaceAll("/", " > ");
  return { ...titled(call.title, spell), isSubtest: true, edit: null };
}

const isProductCode = (file: string): boolean => file.endsWith(".go") && !/_test\.go$|(^|\/)vendor\//.test(file);

/** Go imports folders, not files. A helper package takes a `testing.T`, is not public, and no product code imports it. */
async function goHelpers({ repo, tree, paths }: TreeFiles, isSupport: (name: string) => boolean): Promise<string[]> {
  const packages = groupBy(paths.filter(isProductCode), path.posix.dirname);
  if (packages.size === 0) return [];
  const asserting = (await grepTree(repo, tree, "-E", ["testing\\.TB?[,)]"])).filter(isProductCode);
  const isPrivate = (folder: string): boolean =>
    /(^|\/)internal\//.test(folder) || isSupport(path.posix.basename(folder));
  const folders = new Set(asserting.map(path.posix.dirname).filter(isPrivate));
  const importOf = (folder: string): string => `/${path.posix.basename(folder)}"`;
  const importers = (await grepTree(repo, tree, "-F", [...folders].map(importOf))).filter(
    (file) => isProductCode(file) && !folders.has(path.posix.dirname(file)),
  );
  const product = [...(await readTexts(repo, tree, importers)).values()];
  const isTested = (folder: string): boolean =>
    !/test/.test(path.posix.basename(folder)) &&
    paths.some((file) => path.posix.dirname(file) === folder && file.endsWith("_test.go"));
  return [...folders]
    .filter((folder) => !isTested(folder) && !product.some((text) => text.includes(importOf(folder))))
    .flatMap((folder) => packages.get(folder) ?? []);
}

export const tests: TestSyntax = {
  memberOf,
  declarationOf,
  examples: { start: /^\/\/ (Unordered o|O)utput:/, end: /^(?!\/\/)/ },
  canary: goWriter,
  unchecked: "",
  load: null,
  helpers: goHelpers,
  endOf: (text) => text.length,
};
