import { TestCodeSource } from "../../contract/test-diff/source.ts";
import type { TextChange } from "../../repo/trees.ts";
import { changedLines } from "../../syntax/changed-lines.ts";
import { codeChildren, gapsIn } from "../../syntax/shape.ts";
import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";

/** What a change does to one file of the source. */
export interface ChangedCode {
  /** The functions that differ, or are new. */
  functions: Tree[];
  /** Nothing else differs, so the change does nothing until one of them is called. */
  isInFunctions: boolean;
  /** Of the new functions and imports. Code that asks for one of these notices the change without a call. */
  names: string[];
  /** New code outside its functions calls something as the file loads. */
  actsOnLoad: boolean;
}

const CALL = /^(call|call_expression|new_expression|decorator)$/;

/** These make a value, and do nothing else. */
const ONLY_MAKES =
  /^(require\(|re\.compile\(|Object\.freeze\(|Symbol\b|new (Map|Set|WeakMap|WeakSet|RegExp)\b|(frozenset|set|tuple|dict|list|object|(\w+\.)?TypeVar)\(|@(property|staticmethod|classmethod|\w+\.setter)\s*$)/;

const IMPORT = /^(import_statement|import_from_statement|import_declaration)$/;
const LISTED_NAME = /^(import_specifier|export_specifier|dotted_name|aliased_import|import_spec)$/;
const HOLDER = /^(export_statement|decorated_definition|expression_statement|(lexical|variable)_declaration)$/;
const IMPORT_WORDS = /^(import|from|as|type)$/;
const IGNORED = /^[,;]$/;

export const wordsOf = (text: string): string[] => text.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu) ?? [];

/** All that runs where the node stands: it, and what is in it outside the bodies of functions. */
function runAtOnce({ forms }: TestCodeSource, root: Tree): Tree[] {
  const found = [root];
  for (const node of found) {
    const body = forms.functions.includes(node.kind) ? fieldOf(node, "body") : null;
    for (const child of node.children) if (child !== body) found.push(child);
  }
  return found;
}

const acts = (node: Tree): boolean => CALL.test(node.kind) && !ONLY_MAKES.test(node.text);

/** Goes through two versions of a file side by side. */
class FunctionDiff {
  readonly functions: Tree[] = [];
  readonly names: string[] = [];
  private readonly oldWords: Set<string>;

  constructor(
    old: TestCodeSource,
    private readonly source: TestCodeSource,
  ) {
    const words = descendantsOf(old.root).filter(({ kind }) => kind.endsWith("identifier"));
    this.oldWords = new Set(words.map(({ text }) => text));
  }

  private isFunction({ kind }: Tree): boolean {
    return this.source.forms.functions.includes(kind);
  }

  /** The function that a statement defines, if it does only that, and its name. */
  private definedBy(node: Tree): { name: string; value: Tree } | null {
    if (HOLDER.test(node.kind)) {
      const parts = partsOf(node).filter(({ kind }) => kind !== "decorator");
      return parts.length === 1 && parts[0] ? this.definedBy(parts[0]) : null;
    }
    const field = this.source.forms.namers[node.kind];
    const [target, value] = [fieldOf(node, field ?? "name"), field ? partsOf(node).at(-1) : node];
    // A member of anything else would be a write to what others hold.
    const name = /^(?:(?:module\.)?exports\.)?#?([\w$]+)$/.exec(target?.text ?? "")?.[1];
    return name && value && this.isFunction(value) ? { name, value } : null;
  }

  private importedBy(node: Tree): string[] {
    const isExported =
      node.kind === "shorthand_property_identifier" && /^module\.exports\b/.test(node.parent?.parent?.text ?? "");
    const isListed = LISTED_NAME.test(node.kind) && fieldOf(node.parent ?? node, "module_name") !== node;
    const isPublished = node.kind === "string" && /^__all__\b/.test(node.parent?.parent?.text ?? "");
    if (isExported || isListed || isPublished) return wordsOf(node.text).slice(-1);
    if (/^(const|var) ([\w$]+|\{[\w$,\s]+\}) = require\(["'][^"']+["']\);?$/.test(node.text))
      return wordsOf(node.text.split("=")[0] ?? "").slice(1);
    if (!IMPORT.test(node.kind) || /import\s+\*\s*$/.test(node.text)) return [];
    const names = node.text.replace(/^from\s+\S+|["'].*["']/g, "");
    return wordsOf(names).filter((word) => !IMPORT_WORDS.test(word));
  }

  /** Takes note of a function or an import under a name that the old file does not use. */
  private isAddition(node: Tree): boolean {
    const { parent } = node;
    const isMember = !parent?.parent || /class/.test(parent.kind) || parent.parent.kind === "class_definition";
    const defined = isMember ? this.definedBy(node) : null;
    const names = defined ? [defined.name] : this.importedBy(node);
    // Such names are called for by the language, which may only ask whether they are there.
    const isTaken = (name: string): boolean => this.oldWords.has(name) || /^(__\w+__|then|default|init)$/.test(name);
    if (names.length === 0 || names.some(isTaken) || runAtOnce(this.source, node).some(acts)) return false;
    this.names.push(...names);
    if (defined) this.functions.push(defined.value);
    return true;
  }

  private sameParts(old: Tree, now: Tree, same: (old: Tree, now: Tree) => boolean): boolean {
    const hidden = (node: Tree): string => gapsIn(node, node.children).join("").replace(/\s/g, "");
    const [before, after] = [old, now].map((node) => codeChildren(node).filter(({ text }) => !IGNORED.test(text)));
    if (!before || !after || old.children.length === 0 || hidden(old) !== hidden(now)) return false;
    const texts = new Set(before.map(({ text }) => text));
    const kept = after.filter(
      (part) => after.length <= before.length || texts.has(part.text) || !this.isAddition(part),
    );
    return kept.length === before.length && before.every((part, at) => same(part, kept[at] ?? part));
  }

  /** Whether the two differ only inside functions, or by additions. It takes the innermost functions that will do. */
  same(old: Tree, now: Tree): boolean {
    if (old.text === now.text && old.kind === now.kind) return true;
    if (old.kind !== now.kind || /string|template|regex|jsx|array|ERROR/.test(now.kind)) return false;
    const body = this.isFunction(now) ? fieldOf(now, "body") : null;
    if (!body) return this.sameParts(old, now, (one, other) => this.same(one, other));
    // A function that becomes a generator no longer starts when it is called.
    if (/\byield\b/.test(old.text) !== /\byield\b/.test(now.text)) return false;
    return this.sameParts(old, now, (one, other) => {
      if (other !== body) return one.text === other.text;
      const known = this.functions.length;
      if (!this.same(one, other)) this.functions.splice(known, Number.POSITIVE_INFINITY, now);
      return true;
    });
  }
}

/** Null for a file that is gone, or cannot be read as code. */
export function changedCode({ path, before, after }: TextChange): ChangedCode | null {
  const source = after === null ? null : TestCodeSource.read(path, after);
  if (!source || after === null) return null;
  const old = before === null ? null : TestCodeSource.read(path, before);
  const diff = old && new FunctionDiff(old, source);
  if (diff?.same(old?.root ?? source.root, source.root))
    return { functions: diff.functions, names: diff.names, isInFunctions: true, actsOnLoad: false };
  const lines = [...changedLines(before ?? "", after)];
  const atOnce = runAtOnce(source, source.root);
  const isNew = ({ startLine, endLine }: Tree): boolean => lines.some((line) => line >= startLine && line <= endLine);
  const isChanged = (node: Tree): boolean =>
    source.forms.functions.includes(node.kind) && !old?.text.includes(node.text);
  return {
    functions: atOnce.filter(isChanged),
    names: [],
    isInFunctions: false,
    actsOnLoad: atOnce.some((node) => acts(node) && isNew(node)),
  };
}
