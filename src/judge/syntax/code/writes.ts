import { asAssignment, asCall, asMember, type CallNode, TABLES, unwrap } from "../../../syntax/forms.ts";
import { partsOf, type Tree } from "../../../syntax/tree.ts";
import { join } from "./references.ts";
import type { Source } from "./source.ts";

/** A change to a member of some object. */
export interface Write {
  object: Tree;
  member: string;
  /** The member's dotted name; empty when the object is the file's own. */
  name: string;
}

const SETTERS =
  /^(setattr|delattr|(Object|Reflect)\.(defineProperty|set|deleteProperty))$|\.(patch\.object|spyOn|mock\.method|setattr)$/;
const MERGERS = /^Object\.(assign|defineProperties)$/;

/** By assignment, deletion, reflection or a mocking library. */
export function writesBy(source: Source, node: Tree): Write[] {
  const call = asCall(node);
  if (call) return writesByCall(source, call);
  const deletes =
    node.kind === "delete_statement" || (node.kind === "unary_expression" && node.text.startsWith("delete"));
  const target = deletes ? partsOf(node)[0] : asAssignment(node)?.target;
  const member = target && asMember(unwrap(target));
  if (!member) return [];
  const key = member.computed ? (source.constants.text(member.key) ?? "*") : member.key.text;
  return [{ object: member.object, member: key, name: source.references.of(target) }];
}

function writesByCall(source: Source, { callee, args, method, receiver }: CallNode): Write[] {
  const name = source.references.of(callee);
  const [first, second] = args;
  if (!first) return [];
  const write = (object: Tree, member: string): Write => ({
    object,
    member,
    name: join(source.references.of(object), member),
  });
  if (SETTERS.test(name)) return [write(first, source.constants.text(second) ?? "*")];
  if (MERGERS.test(name)) return keysOf(source, second).map((key) => write(first, key));
  if (method === "update" && receiver) return keysOf(source, first).map((key) => write(receiver, key));
  const patched = name === "unittest.mock.patch" ? source.constants.text(first) : undefined;
  return patched ? [{ object: first, member: patched.split(".").at(-1) ?? "", name: patched }] : [];
}

function keysOf(source: Source, table: Tree | undefined): string[] {
  if (!table || !TABLES.has(table.kind)) return ["*"];
  return partsOf(table).map((entry) => String(source.constants.key(partsOf(entry)[0] ?? entry) ?? entry.text));
}
