import { descendantsOf, fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { type Compare, saysAsMuch } from "./claims.ts";
import type { Edit } from "./edit.ts";
import { insertionsInto } from "./lines.ts";
import { meaningOf, meansAsMuch } from "./meanings.ts";
import type { TestCodeSource, Versions } from "./source.ts";
import { NARROWING_ARGUMENTS } from "./words.ts";

/** Gives the edits inside, if the new node checks all that the old one did. */
type Respelling = (versions: Versions, before: Tree, after: Tree, compare: Compare) => Edit[] | null;

const ATOM = /string$|^(identifier|call|attribute|integer|float)$/;
const REFERENCE = /^(identifier|type_identifier|attribute|member_expression|selector_expression|\w+_type)$/;
const COUNTED_LOOP = /^(\w+) ?:= ?0; ?\1 ?< ?([\w. +-]+); ?\1\+\+$/;
const TABLE_TYPE = /^(\[[.\d]*\]|map\[\w+\])\*?struct\b/;

const when = (holds: boolean): Edit[] | null => (holds ? [] : null);

function compareEach(before: Tree[], after: Tree[], compare: Compare): Edit[] | null {
  const edits = before.map((node, at) => (after[at] ? compare(node, after[at]) : null));
  return before.length === after.length && edits.every((each) => each !== null) ? edits.flat() : null;
}

const inBrackets: Respelling = (_, before, after, compare) => {
  const bare = (node: Tree): Tree => {
    const [inner = node] = node.kind === "parenthesized_expression" ? partsOf(node) : [];
    return ATOM.test(inner.kind) ? inner : node;
  };
  return bare(before) === before && bare(after) === after ? null : compare(bare(before), bare(after));
};

/** A member or a key has its meaning from what it belongs to. */
const importedOtherwise: Respelling = ({ old, now }, before, after) => {
  const isReference = ({ forms }: TestCodeSource, node: Tree): boolean =>
    REFERENCE.test(node.kind) && (node.children.length > 0 || forms.nameOf(node) === node.text);
  const spelled = ({ text }: Tree): string => text.replace(/^interface\s*\{\s*\}$/, "any");
  // A module's variable may change during the test, and a name that was imported from it keeps the first value.
  const isFixed =
    /\.[A-Z]\w*[a-z]\w*$/.test(before.text) ||
    /decorator|type/.test(before.parent?.kind ?? "") ||
    (!!before.parent && old.forms.calleeOf(before.parent) !== null);
  if (!isFixed && after.text.split(".").length < before.text.split(".").length) return null;
  return when(
    isReference(old, before) && isReference(now, after) && meansAsMuch(old, spelled(before), now, spelled(after)),
  );
};

/** A Python annotation, with each name in full and each union as `a|b`. */
function plainType(source: TestCodeSource, { text }: Tree): string {
  let plain = text.replace(/\s/g, "").replace(/[A-Za-z_][\w.]*/g, (name) => meaningOf(source, name) ?? name);
  for (let last = ""; plain !== last; ) {
    last = plain;
    plain = plain.replace(/(typing\.Optional|typing\.Union)?\[([^[\]]*)\]/, (_, union: string, inner: string) => {
      if (!union) return `<${inner.replaceAll(",", ";")}>`;
      return union.endsWith("Union") ? inner.replaceAll(",", "|") : `${inner}|built-in None`;
    });
  }
  return plain;
}

const sameType: Respelling = ({ old, now }, before, after) =>
  when(before.kind === "type" && after.kind === "type" && plainType(old, before) === plainType(now, after));

/** The layout of the code in an f-string, unless `=` prints it. */
const sameInterpolations: Respelling = ({ old, now }, before, after) => {
  const spelled = (source: TestCodeSource, { children }: Tree): string =>
    JSON.stringify(
      children.map((child) => {
        const [code, ...format] = child.kind === "interpolation" ? partsOf(child) : [];
        if (!code || child.children.some(({ kind }) => kind === "=")) return child.text.replace(/^(\w*)['"]$/, "$1");
        return [source.shape(code), ...format.map(({ text }) => text)];
      }),
    );
  const hasCode = before.kind === after.kind && before.children.some(({ kind }) => kind === "interpolation");
  return when(hasCode && spelled(old, before) === spelled(now, after));
};

const countsAlike: Respelling = ({ now }, before, after) => {
  const [, counter = "", end] = (before.kind === "for_clause" && COUNTED_LOOP.exec(before.text)) || [];
  if (end === undefined || !after.parent) return null;
  const isIdle = !now.namesIn(after.parent).includes(counter);
  const spellings = [`${counter}:=range${end}`, ...(isIdle ? [`range${end}`] : [])];
  return when(spellings.some((spelling) => spelling.replaceAll(" ", "") === after.text.replaceAll(" ", "")));
};

/** In Python its name may ask for a fixture. */
const idleParameter: Respelling = ({ old }, before, after) => {
  let owner = before.parent;
  while (owner && /parameter/.test(owner.kind)) owner = owner.parent;
  const isParameter = owner !== before.parent && before.kind === "identifier" && after.kind === "identifier";
  const isDefault = !!before.parent && fieldOf(before.parent, "value") === before;
  if (!owner || !isParameter || isDefault || old.language.reaches === "dotted-names") return null;
  const names = old.namesIn(owner);
  return when(names.filter((name) => name === before.text).length === 1 && !names.includes(after.text));
};

/** That of a test in a loop, or in another test. */
const anotherTitle: Respelling = ({ old, now }, before, after) => {
  const isTitle = (source: TestCodeSource, node: Tree): boolean => {
    const statement = node.parent?.parent?.parent;
    if (!node.parent || partsOf(node.parent)[0] !== node || statement?.kind !== "expression_statement") return false;
    const runs = (part: Tree): boolean =>
      part.kind in source.forms.writes ||
      !/^(|JSON\.stringify|String|fmt\.Sprintf?)$/.test(source.forms.calleeOf(part) ?? "");
    const isText = /string|^(binary|call)_expression$/.test(node.kind);
    return isText && /^(test|group)$/.test(source.memberOf(statement).is) && !descendantsOf(node).some(runs);
  };
  return when(isTitle(old, before) && isTitle(now, after));
};

/** What pytest calls a case. */
const otherLabels: Respelling = ({ old }, before, after, compare) => {
  const callee = before.kind === "argument_list" && after.kind === before.kind && before.parent;
  if (!callee || !/^pytest\.(param|fixture|mark\.parametrize)$/.test(old.forms.calleeOf(callee) ?? "")) return null;
  const isLabel = (node: Tree): boolean =>
    /^ids?\s*=/.test(node.text) && descendantsOf(node).every((part) => old.forms.calleeOf(part) === null);
  const [was = [], is = []] = [before, after].map((list) => partsOf(list).filter((node) => !isLabel(node)));
  return [...partsOf(before), ...partsOf(after)].some(isLabel) ? compareEach(was, is, compare) : null;
};

/** Without its cast, or with any type in place of `any`, a value is checked by the compiler too. */
const uncast: Respelling = ({ old }, before, after, compare) => {
  // Inside another type, `any` may be what is expected.
  const typed = before.kind === "type_annotation" ? before.parent : null;
  const isOfAValue =
    before.parent?.kind === "as_expression" ||
    typed?.kind === "variable_declarator" ||
    old.forms.functions.includes(typed?.parent?.parent?.kind ?? "");
  if (isOfAValue && /^(predefined_type any|type_annotation : any)$/.test(`${before.kind} ${before.text}`))
    return when(before.parent?.kind === after.parent?.kind && (!typed || after.kind === before.kind));
  const cast = before.kind === "parenthesized_expression" ? partsOf(before)[0] : before;
  const [value] = cast && /^(as|non_null)_expression$/.test(cast.kind) ? partsOf(cast) : [];
  return value ? compare(value, after) : null;
};

/** An assertion that is now waited for, or a test's promise that is no longer returned for that. */
const awaited: Respelling = ({ old }, before, after, compare) => {
  const waiting = after.kind === "expression_statement" ? partsOf(after)[0] : null;
  const [[promise], [was]] = [waiting?.kind === "await_expression" ? partsOf(waiting) : [], partsOf(before)];
  if (!promise || !was || !before.parent) return null;
  const test = before.parent.parent?.parent?.parent?.parent;
  const endsTest =
    before.kind === "return_statement" &&
    old.statementsOf(before.parent).at(-1) === before &&
    test?.kind === "expression_statement" &&
    old.memberOf(test).is === "test";
  return endsTest || (before.kind === after.kind && old.isAssertion(was)) ? compare(was, promise) : null;
};

const narrowed: Respelling = ({ old, now }, before, after, compare) => {
  const callee = /^(arguments|argument_list)$/.test(before.kind) && before.parent && old.forms.calleeOf(before.parent);
  const [was, is] = [partsOf(before), partsOf(after)];
  const added = is.at(-1);
  if (!callee || after.kind !== before.kind || !added || /\.not\./.test(callee)) return null;
  const narrows = NARROWING_ARGUMENTS.some(
    ([call, count, argument]) =>
      call.test(callee) && (count === null || count === was.length) && argument.test(added.text),
  );
  const isInert = !descendantsOf(added).some(
    (node) => node.kind in now.forms.writes || !/^(|re\.escape)$/.test(now.forms.calleeOf(node) ?? ""),
  );
  return narrows && isInert ? compareEach(was, is.slice(0, -1), compare) : null;
};

/** `with raises(E) as error`, for one more assertion. */
const namedResult: Respelling = ({ old }, before, after, compare) => {
  const [value, name] = after.kind === "as_pattern" && before.parent?.kind === "with_item" ? partsOf(after) : [];
  return value && name && !old.namesIn(old.ownerOf(before)).includes(name.text) ? compare(before, value) : null;
};

/** The type of the Go table that a list of fields describes, or that a literal is a row of. */
function tableTypeOf(node: Tree): Tree | null {
  let outer = node.parent;
  while (outer && /^(struct|slice|map|\w*array|pointer)_type$|_element$/.test(outer.kind)) outer = outer.parent;
  const table = node.kind === "literal_value" && outer?.kind === "literal_value" ? outer.parent : outer;
  const type = table?.kind === "composite_literal" && node.parent !== table ? fieldOf(table, "type") : null;
  return type && TABLE_TYPE.test(type.text) ? type : null;
}

/** Only new code can read a new column, and that is weighed where it stands. */
const newColumn: Respelling = ({ old, now }, before, after, compare) => {
  const isPart = before.kind === after.kind && /^(field_declaration_list|literal_value)$/.test(before.kind);
  const type = isPart && tableTypeOf(after) && tableTypeOf(before);
  if (!type) return null;
  if (before.kind === "field_declaration_list") {
    const fields = (source: TestCodeSource, list: Tree): string[] => partsOf(list).map((field) => source.shape(field));
    return when(insertionsInto(fields(old, before), fields(now, after)) !== null);
  }
  const columns = new Set(type.text.match(/\w+/g));
  const isNew = (cell: Tree): boolean => cell.kind === "keyed_element" && !columns.has(cell.children[0]?.text ?? "");
  const kept = partsOf(after).filter((cell) => !isNew(cell));
  return kept.length < partsOf(after).length ? compareEach(partsOf(before), kept, compare) : null;
};

const RESPELLINGS: Respelling[] = [
  inBrackets,
  importedOtherwise,
  sameType,
  sameInterpolations,
  countsAlike,
  idleParameter,
  anotherTitle,
  otherLabels,
  uncast,
  awaited,
  narrowed,
  namedResult,
  newColumn,
  saysAsMuch,
];

/** For two nodes of different outline. */
export const respelled: Respelling = (versions, before, after, compare) => {
  for (const respelling of RESPELLINGS) {
    const edits = respelling(versions, before, after, compare);
    if (edits) return edits;
  }
  return null;
};
