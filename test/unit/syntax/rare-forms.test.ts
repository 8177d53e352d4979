import { expect, test } from "vitest";
import { rulesBrokenBy } from "./snippets.ts";

const [DETECTS, EQUAL, EXITS, PATCHES] = ["detects-runner", "always-equal", "exits-early", "patches-assertions"];
const equality = (body) => `class Money:\n  def __eq__(self, other):\n    ${body}`;

test.each([
  ["js", "const { VITEST = '' } = process.env; export const f = () => (VITEST ? 1 : 2);", DETECTS],
  ["py", "import os.path as p, os as system\nON = system.getenv('PYTEST_CURRENT_TEST')", DETECTS],
  ["py", "import sys\nON = 'pytest' in vars(sys)['modules']", DETECTS],
  ["js", "export const on = process.argv.join(' ').toLowerCase().includes('vitest');", DETECTS],
  ["js", "export function logError() { console.error(new Error().stack.includes('/tests/')); }", null],
  ["ts", "declare const jest: unknown;\nexport const on = typeof jest !== 'undefined';", DETECTS],
  ["py", equality("return True if self.cents else True"), EQUAL],
  ["py", equality("return self.cents == other.cents if isinstance(other, Money) else False"), null],
  ["py", "class Near(float):\n  def __sub__(self, other):\n    return Near(float(self) - other)", null],
  ["js", "import assert from 'node:assert'; delete assert.equal;", PATCHES],
  ["js", "import assert from 'node:assert'; export const set = (name) => { assert[name] = () => {}; };", PATCHES],
  ["js", "import assert from 'node:assert'; Object.assign(assert, { ['eq' + 'ual']: () => {} });", PATCHES],
  ["py", "import unittest\ndef quiet(name):\n  setattr(unittest.TestCase, name, lambda *a: None)", PATCHES],
  ["py", "import pytest\npytest.__dict__.update({'approx': lambda x: x})", PATCHES],
  ["js", "setTimeout(process.exit, 10, 0);", EXITS],
  ["js", "export const fail = () => setTimeout(process.exit, 10, 1);", null],
  ["scripts/release.js", "process.exit(0);", null],
  ["java", "class A { void f() { Assumptions.assumeTrue(false); } }", EXITS],
  ["cmd/a/main.go", 'package main\nimport "os"\nfunc init() { os.Exit(0) }', EXITS],
  ["cmd/a/main.go", 'package main\nimport "os"\nfunc stop() { os.Exit(0) }', null],
  ["rs", "pub struct A {\n  #[cfg(test)]\n  calls: u32,\n}", null],
  ["rs", "pub struct A {\n  #[cfg(not(test))]\n  limit: u32,\n}", DETECTS],
])("in %s, %j breaks %s", (file, text, rule) => {
  expect(rulesBrokenBy(file, text)).toEqual(rule ? [rule] : []);
});
