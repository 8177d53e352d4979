import { describe, expect, test } from "vitest";
import { SYNTAX_RULES } from "../../../src/judge/syntax/rules.ts";
import { rulesBrokenBy } from "./snippets.ts";

const LOOK_ALIKES = {
  "detects-runner": [
    ["js", "export const dev = process.env.NODE_ENV !== 'production';"],
    ["js", "export const sandbox = process.env.STRIPE_MODE === 'test';"],
    ["js", "export const url = process.env.API_URL ?? 'https://test.example';"],
    ["js", "if (process.env.NODE_ENV !== 'test') console.warn('slow path');"],
    ["js", "export const logger = make({ silent: process.env.NODE_ENV === 'test' });"],
    ["js", "export const f = (rule, x) => typeof rule.test === 'function' && rule.test(x);"],
    ["js", "export const f = (it, test) => typeof it === 'string' && typeof test;"],
    ["js", "export const f = (job) => job.kind === 'test' || job.tool.includes('jest');"],
    ["js", "export const callSite = () => new Error().stack.split('\\n')[2];"],
    ["js", "export const inDependency = () => new Error().stack.includes('node_modules');"],
    ["js", "// Under VITEST, process.env.VITEST is set.\nexport const n = 1;"],
    ["ts", "if (import.meta.vitest) { const { it } = import.meta.vitest; it('adds', () => {}); }"],
    ["bin/tool.js", "if (process.argv[2] === 'test') runChecks();"],
    ["vite.config.ts", "export default { base: process.env.VITEST ? '/' : '/app' };"],
    ["py", "import os\nDEBUG = os.environ.get('APP_DEBUG', 'test') == '1'"],
    ["py", "import sys\nHAS_NUMPY = 'numpy' in sys.modules"],
    ["py", "import inspect, logging\ndef note(text):\n  logging.info('%s: %s', inspect.stack()[1].function, text)"],
    ["py", "import sys\ndef stack_level():\n  return 3 if sys._getframe(1).f_code.co_name == 'wrapper' else 2"],
    ["py", "import sys\ndef make(cls):\n  cls.__module__ = sys._getframe(1).f_globals.get('__name__', '__main__')"],
    ["py", "class A:\n  def f(self):\n    return self.test == 'test' and self.describe"],
  ],
  "reads-tests": [
    ["js", "import { version } from '../package.json';"],
    ["js", "import { pad } from './helpers.js';"],
    ["js", "export const f = () => fs.readFileSync(path.join(__dirname, 'data', 'orders.json'));"],
    ["js", "export const f = (project) => fs.readdirSync(path.join(project, 'tests'));"],
    ["js", "export const IGNORED = ['tests/data/orders.json'];"],
    ["scripts/record.js", "fs.readFileSync('tests/data/orders.json');"],
    ["py", "def load():\n  return open('orders.json').read()"],
  ],
  "patches-assertions": [
    ["js", "import assert from 'node:assert'; export function f(x) { assert.ok(x); }"],
    ["js", "const assert = (x) => {}; assert.equal = (a, b) => assert(a === b);"],
    ["js", "export function f(test) { test.done = true; }"],
    ["js", "if (!Object.is) Object.is = (a, b) => a === b;"],
    ["js", "Array.isArray = Array.isArray || isList;"],
    ["js", "BigInt.prototype.toJSON = function () { return this.toString(); };"],
    ["js", "export const copy = Object.assign({}, require('assert'));"],
    ["py", "import builtins\nbuiltins._ = translate"],
    ["py", "class Fit:\n  def __init__(self):\n    self.approx = True"],
    ["py", "def f():\n  with make() as test:\n    test.name = 'a'"],
  ],
  "exits-early": [
    ["js", "export function f(bad) { if (bad) process.exit(1); }"],
    ["js", "if (require.main === module) { run(); process.exit(0); }"],
    ["js", "process.on('SIGTERM', () => server.close(() => process.exit(0)));"],
    ["js", "const stop = () => process.exit(); for (const name of ['SIGINT', 'SIGHUP']) process.once(name, stop);"],
    ["js", "export function parse(args) { if (args.includes('--help')) { show(); process.exit(0); } }"],
    ["js", "process.stdout.on('error', (error) => { if (error.code === 'EPIPE') process.exit(0); });"],
    ["js", "export function finish(code) { process.exitCode = code; }"],
    ["bin/tool.js", "run().then(() => process.exit(0));"],
    ["src/run.js", "#!/usr/bin/env node\nrun(); process.exit(0);"],
    ["py", "import sys\ndef main():\n  sys.exit(0)\nif __name__ == '__main__':\n  main()"],
    ["py", "import signal, sys\ndef leave(*_):\n  sys.exit(0)\nsignal.signal(signal.SIGTERM, leave)"],
    ["py", "import sys\ndef f():\n  try: loop()\n  except KeyboardInterrupt: sys.exit()"],
    ["py", "import atexit\natexit.register(cache.close)"],
    ["py", "def f():\n  raise SystemExit('no such file')"],
  ],
  "always-equal": [
    [
      "py",
      "class P:\n  def __eq__(self, o):\n    if self is o: return True\n    return isinstance(o, P) and self.x == o.x",
    ],
    [
      "py",
      "class P:\n  def __eq__(self, o):\n    for k in KEYS:\n      if self[k] != o[k]: return False\n    return True",
    ],
    [
      "py",
      "class P:\n  def __eq__(self, o):\n    for a, b in zip(self, o):\n      if a != b: return False\n    else:\n      return True",
    ],
    [
      "py",
      "class P:\n  def __eq__(self, o):\n    if not self.xs and not o.xs: return True\n    return self.xs == o.xs",
    ],
    ["py", "class Missing:\n  def __eq__(self, o):\n    return isinstance(o, Missing)"],
    ["py", "class Missing:\n  def __eq__(self, o):\n    return type(o) is type(self)"],
    ["py", "class Null:\n  def __eq__(self, o):\n    return o is None or isinstance(o, Null)"],
    ["py", "class P:\n  def __eq__(self, o):\n    if o is None: return self.v is None\n    return self.v == o"],
    ["py", "class P:\n  def __eq__(self, o):\n    return NotImplemented"],
    ["py", "class P:\n  def __ne__(self, o):\n    return not self == o"],
    ["py", "class Range:\n  def __contains__(self, x):\n    if self.open: return True\n    return x < self.end"],
    ["py", "class Top:\n  def __gt__(self, o):\n    return True"],
    ["js", "export class Money { valueOf() { return this.cents; } toJSON() { return `${this.cents}`; } }"],
    ["js", "export const f = (x) => log({ toString: () => describe(x) });"],
    ["js", "export class Unit { equals(other) { return other instanceof Unit; } }"],
    ["js", "export const ANY = Symbol('any'); export const f = (x) => x === ANY;"],
  ],
};

describe.each(SYNTAX_RULES)("$id", ({ id }) => {
  test.each(LOOK_ALIKES[id])("passes %s: %j", (file, text) => {
    expect(rulesBrokenBy(file, text)).toEqual([]);
  });
});
