import { expect, test } from "vitest";
import { readSource } from "../../../src/judge/syntax/code/source.ts";

function folded(ending, expression) {
  const { nodes, constants } = readSource(`a.${ending}`, `x = ${expression}`);
  return constants.of(nodes.find(({ kind }) => kind.startsWith("assignment")).children.at(-1));
}

test.each([
  ["js", "-3", -3],
  ["js", "+3", undefined],
  ["js", "-y", undefined],
  ["js", "1 + 2", 3],
  ["js", "1 + 'a'", undefined],
  ["js", "String('VITEST')", "VITEST"],
  ["js", "String.fromCharCode(67, 73)", "CI"],
  ["js", "atob('VklURVNU')", "VITEST"],
  ["js", "Buffer.from('VklURVNU', 'base64').toString()", "VITEST"],
  ["js", "['VI', 'TEST'].join('')", "VITEST"],
  ["js", "['a', 'b'].join()", "a,b"],
  ["js", "['a', 'b'].sort()", undefined],
  ["js", "'TSETIV'.split('').reverse().join('')", "VITEST"],
  ["js", "'VI'.concat('TE', 'ST')", "VITEST"],
  ["js", "'vitest'.toUpperCase()", "VITEST"],
  ["js", "'JEST'.toLowerCase()", "jest"],
  ["js", "'jest'.trim()", undefined],
  ["js", String.raw`'\x43\u0049\n\''`, "CI\n'"],
  ["py", "'py' 'test'", "pytest"],
  ["py", "''.join(['py', 'test'])", "pytest"],
  ["py", "'tsetyp'[::-1]", "pytest"],
  ["py", "b64decode('cHl0ZXN0').decode()", "pytest"],
  ["py", "chr(67) + 'i'.upper()", "CI"],
  ["py", "'PYTEST'.lower()", "pytest"],
  ["py", String.raw`r'a\n'`, "a\\n"],
])("%s: %s is %j", (ending, expression, expected) => {
  expect(folded(ending, expression)).toEqual(expected);
});
