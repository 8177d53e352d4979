import path from "node:path";
import type { Forms, Language } from "../../languages/language.ts";
import { languageOf } from "../../languages/languages.ts";
import type { FileMember, Locate } from "../../languages/tests.ts";
import { readTree } from "../../syntax/read-tree.ts";
import { type Style, shapeOf } from "../../syntax/shape.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { moduleName } from "../references.ts";
import { ASSERTION_MODULE, ASSERTS, EXITS, SKIPS } from "./words.ts";

const IMPORTS = /^(require|import|(vi|jest)\.\w+|mock\.module)$/;
const ALIAS = /^([\w$]+)\s*:?=\s*([A-Za-z_$][\w$.]*|require\("[\w:/]+"\))$/;
const REPORTS_A_FAILURE = /^([tb])\.(?:Error|Fatal)f?\(/;
export const MEMBER_ACCESS =
  /attribute|subscript|member_expression|selector|index_expression|field_(access|expression)/;

function remembered<T>(known: Map<Tree, T>, node: Tree, compute: () => T): T {
  if (!known.has(node)) known.set(node, compute());
  return known.get(node) as T;
}

/** One version of one file of test code. */
export class TestCodeSource {
  private readonly shapes = new Map<Tree, string>();
  private readonly uses = new Map<Tree, Set<string>>();
  private aliases: Map<string, string> | undefined;
  private readonly style: Style;
  readonly locate: Locate;
  readonly forms: Forms;

  /** `moved` tells where modules went, so that an import which follows one is no change. */
  private constructor(
    readonly path: string,
    readonly text: string,
    readonly root: Tree,
    readonly language: Language,
    moved: ReadonlyMap<string, string>,
  ) {
    this.forms = language.forms;
    this.locate = (specifier) => locate(this.path, specifier, moved);
    this.style = {
      ...language.style,
      isInvalid: () => false,
      spell: (node, shape) =>
        this.importedBy(node) ?? this.withoutMessage(node, shape) ?? language.style.spell(node, shape),
    };
  }

  /** Null for a file that is too large or too deep, or whose lines the grammar and the language may count differently. */
  static read(file: string, raw: string, moved: ReadonlyMap<string, string> = new Map()): TestCodeSource | null {
    const text = raw.replaceAll("\r\n", "\n");
    const language = languageOf(file);
    const root = language && readTree(file, text);
    if (!language || !root) return null;
    const hidesCode = ({ kind, text }: Tree): boolean =>
      kind.endsWith("comment") && /[\r\u2028\u2029]|\\u+00(0[ad]|2[af])/i.test(text);
    return descendantsOf(root).some(hidesCode) ? null : new TestCodeSource(file, text, root, language, moved);
  }

  private importedBy(node: Tree): string | null {
    if (node.kind !== "string" || node.text[1] !== "." || !node.parent) return null;
    const callee = node.parent.parent && this.forms.calleeOf(node.parent.parent);
    const isImport = /^(im|ex)port_statement$/.test(node.parent.kind) || IMPORTS.test(callee ?? "");
    return isImport ? `module ${this.locate(node.text.slice(1, -1))}` : null;
  }

  /** Whether an `assert` skips the test in place of a message, itself or through a function of this file. */
  leavesOnFailure(assertion: Tree): boolean {
    const callees = (node: Tree): string[] => descendantsOf(node).flatMap((part) => this.forms.calleeOf(part) ?? []);
    const own = partsOf(assertion).slice(1).flatMap(callees);
    const helpers =
      own.length > 0 ? this.root.children.filter((top) => own.includes(fieldOf(top, "name")?.text ?? "")) : [];
    return [...own, ...helpers.flatMap(callees)].some((callee) => SKIPS.test(callee) || EXITS.test(callee));
  }

  /** What a check says when it fails is no part of it. */
  private withoutMessage(node: Tree, shape: (node: Tree) => string): string | null {
    const [condition] = node.kind === "assert_statement" ? partsOf(node) : [];
    if (condition && !this.leavesOnFailure(node)) return `(assert ${shape(condition)})`;
    const [, test] = REPORTS_A_FAILURE.exec(node.kind === "call_expression" ? node.text : "") ?? [];
    return test ? `${test} fails` : null;
  }

  /** What a name stands for, if it is declared as another name or member, or imports an assertion library. */
  aliasOf(name: string): string {
    this.aliases ??= new Map(descendantsOf(this.root).flatMap((node) => this.aliasesIn(node)));
    return this.aliases.get(name) ?? name;
  }

  private aliasesIn(node: Tree): [string, string][] {
    const member = node.parent === this.root && node.named ? this.memberOf(node) : null;
    if (member?.is === "import")
      return member.origins.flatMap(([name, origin]) => (ASSERTION_MODULE.test(origin) ? [[name, "assert"]] : []));
    const [, name, value] = node.kind in this.forms.binders ? (ALIAS.exec(node.text) ?? []) : [];
    return name && value ? [[name, value]] : [];
  }

  /** The same for two nodes that differ only in form. */
  shape(node: Tree): string {
    return remembered(this.shapes, node, () => shapeOf(node, this.text, this.style) ?? node.text);
  }

  memberOf(statement: Tree): FileMember {
    return this.language.tests.memberOf(statement, this.locate);
  }

  /** Without comments and docstrings. An arrow function's bare expression is its one statement. */
  statementsOf(body: Tree): Tree[] {
    if (body.parent && !this.forms.blocks.includes(body.kind)) return [body];
    const isProse = ({ kind, children }: Tree): boolean =>
      /comment$|^(empty|pass)_statement$/.test(kind) ||
      (kind === "expression_statement" && children[0]?.kind === "string");
    return partsOf(body)
      .flatMap((part) => (part.kind === "statement_list" ? partsOf(part) : [part]))
      .filter((statement) => !isProse(statement));
  }

  isAssertion(node: Tree): boolean {
    return node.kind === "assert_statement" || ASSERTS.test(this.forms.calleeOf(node) ?? "");
  }

  asserts(statement: Tree): boolean {
    return descendantsOf(statement).some((node) => this.isAssertion(node) || node.text === "should");
  }

  /** The function that a node is in, or else the file. */
  ownerOf({ parent }: Tree): Tree {
    return !parent ? this.root : this.forms.deferred.includes(parent.kind) ? parent : this.ownerOf(parent);
  }

  namesIn(node: Tree): string[] {
    return descendantsOf(node).flatMap((part) => this.forms.nameOf(part) ?? []);
  }

  /** The names that a statement declares for the statements around it. */
  declaredBy(node: Tree): string[] {
    const { binders, deferred, blocks, loops, hasBlockScope } = this.forms;
    const field = binders[node.kind];
    const target = field ? fieldOf(node, field) : null;
    const own =
      target && !descendantsOf(target).some(({ kind }) => MEMBER_ACCESS.test(kind)) ? this.namesIn(target) : [];
    if (deferred.includes(node.kind) || node.kind === "class_definition") return own;
    if (
      hasBlockScope &&
      (blocks.includes(node.kind) ||
        node.kind in loops ||
        /^(for_statement|if_statement|catch_clause)$/.test(node.kind))
    ) {
      return [];
    }
    return [
      ...own,
      ...node.children.flatMap((child) => (child.kind === "for_in_clause" ? [] : this.declaredBy(child))),
    ];
  }

  /** The names that a node takes from around it. */
  usedBy(node: Tree): Set<string> {
    return remembered(this.uses, node, () => {
      const used = new Set<string>();
      this.collectUses(node, used);
      return used;
    });
  }

  private collectUses(node: Tree, used: Set<string>): void {
    const name = this.forms.nameOf(node);
    if (name) used.add(name);
    const local = this.localsOf(node);
    const inner = local.length > 0 ? new Set<string>() : used;
    for (const child of node.children) this.collectUses(child, inner);
    if (inner === used) return;
    for (const hidden of local) inner.delete(hidden);
    for (const free of inner) used.add(free);
  }

  private localsOf(node: Tree): string[] {
    const { deferred, blocks, hasBlockScope } = this.forms;
    if (blocks.includes(node.kind) && (hasBlockScope || deferred.includes(node.parent?.kind ?? ""))) {
      return node.children.flatMap((child) => this.declaredBy(child));
    }
    // A Python function's parameters may name fixtures, which are declared around it.
    if (!deferred.includes(node.kind) || node.kind === "function_definition") return [];
    const parameters = fieldOf(node, "parameters") ?? fieldOf(node, "parameter");
    return parameters ? this.namesIn(parameters) : [];
  }
}

function locate(file: string, specifier: string, moved: ReadonlyMap<string, string>): string {
  if (!specifier.startsWith(".")) return specifier.replace(/^node:/, "");
  const module = moduleName(path.posix.join(path.posix.dirname(file), specifier).replace(/\/$/, ""));
  return moved.get(module) ?? (module === "index" ? "." : module);
}

/** The old and the new version that are being compared. */
export interface Versions {
  old: TestCodeSource;
  now: TestCodeSource;
}
