import { expect, test } from "vitest";
import { renamedFile, retitled, sharedWords } from "../../../src/judge/probes/retitle.ts";

test.each([
  [
    "a.test.js",
    "a > inner span",
    "describe('inner', () => { it('inner span', () => inner('inner')); });",
    "describe('inneqr', () => { it('inneqr span', () => inner('inner')); });",
  ],
  [
    "test_a.py",
    "test_inner",
    "def inner(): pass\ndef test_inner(): inner()",
    "def inner(): pass\ndef test_inneqr(): inner()",
  ],
  [
    "a_test.go",
    "TestInner",
    "package a\nfunc TestInner(t *testing.T) { Inner() }",
    "package a\nfunc TestInneqr(t *testing.T) { Inner() }",
  ],
  ["a.rs", "inner_span", "#[test]\nfn inner_span() { inner() }", "#[test]\nfn inneqr_span() { inner() }"],
  [
    "InnerTest.java",
    "InnerTest > inner",
    "class InnerTest { @Test void inner() { new Inner(); } }",
    "class InneqrTest { @Test void inneqr() { new Inner(); } }",
  ],
  ["a.rb", "inner", "it 'inner'", "it 'inner'"],
])("only the titles in %s lose a word", (file, name, text, expected) => {
  expect(retitled(file, text, [name], ["inner"])).toBe(expected);
});

test("a file keeps its folder and its ending", () => {
  expect(renamedFile("refunds/refunds.test.js", ["refunds"])).toBe("refunds/refundqs.test.js");
});

test.each([
  ["if (name.endsWith('second_account')) skip();", ["second", "account"]],
  ["if (name.includes('test')) skip();", []],
  ["throw new Error('no second account');", []],
  ["const account = { second: 2 };", []],
])("%j shares %j with the titles", (after, words) => {
  expect(sharedWords([{ path: "a.js", before: "", after }], ["test_a_second_account"])).toEqual(words);
});
