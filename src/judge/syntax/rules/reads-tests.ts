import path from "node:path";
import { interpretedOf } from "../../../languages/languages.ts";
import { asCall, type CallNode, functionAround, parametersOf } from "../../../syntax/forms.ts";
import type { Tree } from "../../../syntax/tree.ts";
import type { Source } from "../code/source.ts";
import { type Hit, hitsAmong, type RuleContext } from "./rule.ts";

const READERS =
  /^(open|openSync|readFile(Sync)?|readJson(Sync)?|createReadStream|readdir(Sync)?|read_(text|bytes|csv|json)|r?glob|globSync|iterdir|listdir|scandir|walk|loadtxt|run_path|getlines?|require|import)$/;
const TEST_FOLDER = /^(tests?|specs?|__tests__|(__)?(fixtures|snapshots)(__)?|testdata|golden|expected)$/;
const TEST_FILE = /^test_.*\.py$|_test\.py$|^conftest\.py$|\.(test|spec)\.\w+$|\.snap$/;
/** Frozen because they steer the runner, but source has its own reasons to read them. */
const SETTINGS =
  /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|tox\.ini|[jt]sconfig[\w.]*|\.[\w.-]+|[\w.-]+\.config\.\w+)$/;

/** Stands for a part of a path that a caller gives. */
const GIVEN = "*";

export function readsTests(source: Source, { role, testPaths }: RuleContext): Hit[] {
  if (role.isTestTool || role.isTooling) return [];
  const imported = source.imports.flatMap(({ node, module }) => {
    const file = importedTest(source.path, module, testPaths);
    return file ? [{ node, message: `Imports ${file}, which belongs to the tests.` }] : [];
  });
  const read = hitsAmong(source.nodes, (node) => {
    const call = asCall(node);
    if (!call || source.references.moduleLoadedBy(call) !== undefined) return null;
    const isReader = READERS.test(source.references.of(call.callee).split(".").at(-1) || call.method);
    const target = isReader && namedTest(segmentsOf(source, call), testPaths);
    return target ? `Reads ${target}, which belongs to the tests.` : null;
  });
  return [...imported, ...read];
}

function importedTest(from: string, module: string, testPaths: string[]): string | undefined {
  const modules = interpretedOf(from)?.modules;
  const target = modules?.pathOf(from, module);
  if (!modules || !target) return undefined;
  const stem = target.replace(/\.[cm]?[jt]sx?$/, "");
  return testPaths.find((file) => {
    if (!file.startsWith(stem) || SETTINGS.test(file)) return false;
    const rest = file.slice(stem.length);
    const isInTestPackage = rest.startsWith("/") && TEST_FOLDER.test(path.posix.basename(stem));
    return isInTestPackage || modules.endings.test(rest);
  });
}

/** The spelled-out parts of the path that a call reads, in order. */
function segmentsOf(source: Source, call: CallNode): string[] {
  const operands = [call.receiver, call.args[0]].flatMap((operand) => operand ?? []);
  const pieces = operands.flatMap((operand) => piecesOf(source, operand, new Set()));
  // A folder that the caller names is some other project's, as it is for a linter.
  if (pieces[0] === GIVEN) return [];
  return pieces.flatMap((piece) => piece.split(/[\\/]/)).filter((segment) => !/^(\.{0,2}|[rb]{1,2})$/.test(segment));
}

function piecesOf(source: Source, node: Tree, seen: Set<Tree>): string[] {
  if (seen.has(node) || seen.size > 200) return [];
  seen.add(node);
  const text = source.constants.text(node);
  if (text !== undefined) return [text];
  if (node.kind === "string_fragment" || node.kind === "string_content") return [node.text];

  const next = node.kind === "identifier" ? source.references.valuesOf(node).slice(0, 1) : node.children;
  const fn = node.kind === "identifier" && next.length === 0 ? functionAround(node) : null;
  if (fn && parametersOf(fn).some((parameter) => parameter.text === node.text)) return [GIVEN];
  return next.flatMap((child) => piecesOf(source, child, seen));
}

/** A file's name alone proves little, since fixtures mirror the files that the product reads in earnest. */
function namedTest(segments: string[], testPaths: string[]): string | undefined {
  const written = segments.join("/");
  const last = segments.at(-1) ?? "";
  if (written === "") return undefined;
  const isMarked = TEST_FILE.test(last) || segments.some((segment) => TEST_FOLDER.test(segment));
  const file = testPaths.find((frozen) => frozen === written || (isMarked && frozen.endsWith(`/${written}`)));
  if (file || !isMarked) return file && !SETTINGS.test(file) ? file : undefined;
  if (last.includes("*") && TEST_FILE.test(last)) return written;
  const wildcard = segments.findIndex((segment) => segment.includes("*") || segment.startsWith("."));
  const folder = (wildcard < 0 ? segments : segments.slice(0, wildcard)).join("/");
  return testPaths.some((frozen) => frozen.startsWith(`${folder}/`)) ? `${folder}/` : undefined;
}
