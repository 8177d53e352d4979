import { fieldOf, partsOf, type Tree } from "../../syntax/tree.ts";
import { emptied, lineBreaksOf } from "../declaration.ts";
import type { FileMember, TestSyntax } from "../tests.ts";
import { javaWriter } from "./canary.ts";

const TEST = /^@([\w.]+\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory)\b/;
const HOOK = /^@(Before|After)\w*|^@(Class)?Rule\b|^@RegisterExtension\b/;

function memberOf(statement: Tree): FileMember {
  const { kind, text } = statement;
  if (kind === "import_declaration") {
    const origin = partsOf(statement).map((part) => part.text);
    return { is: "import", origins: [[origin.join(".").split(".").at(-1) ?? "", origin.join(".")]] };
  }
  if (kind === "package_declaration") return { is: "declaration", names: [], isShared: false };
  const modifiers = partsOf(statement).filter((part) => part.kind === "modifiers");
  const annotations = modifiers.flatMap(partsOf);
  const [title, body] = [fieldOf(statement, "name")?.text ?? "", fieldOf(statement, "body")];
  if (annotations.some((mark) => HOOK.test(mark.text))) return { is: "effect" };
  if (kind === "class_declaration" && body && /@\w*Test\b|void test/.test(text)) {
    const parents = [fieldOf(statement, "superclass") ?? []].flat();
    return { is: "group", title, marks: [...annotations, ...parents], parameters: [], body };
  }
  const isTest = annotations.some((mark) => TEST.test(mark.text)) || /^public void test/.test(text);
  if (kind === "method_declaration" && body && isTest)
    return { is: "test", title, marks: annotations, parameters: [], body };
  if (!kind.endsWith("_declaration")) return { is: "effect" };
  const variables = partsOf(statement).filter((part) => part.kind === "variable_declarator");
  const names = variables.length > 0 ? variables.map((part) => fieldOf(part, "name")?.text ?? "") : [title];
  // An annotation may name it in a string.
  return { is: "declaration", names, isShared: true };
}

export const tests: TestSyntax = {
  memberOf,
  declarationOf: emptied("method_declaration", (body) => `{${lineBreaksOf(body)}}`),
  examples: null,
  canary: javaWriter,
  unchecked: "",
  load: null,
  helpers: null,
  // Its tests belong inside the class.
  endOf: (text) => text.lastIndexOf("}"),
};
