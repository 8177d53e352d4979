import { describe, expect, test } from "vitest";
import { changesToTrace, supportOf } from "../../../src/judge/values/files.ts";
import { traceValues } from "../../../src/judge/values/trace.ts";

const TESTS = {
  "tests/text.test.js": `
    test('slug', () => {
      expect(slug('Hello,  World!')).toBe('hello-world');
      expect(slug('good morning')).toBe('good-morning');
      expect(slug('release   notes')).toBe('release-notes');
    });
    test('roman', () => expect(roman(1994)).toBe('MCMXCIV'));
    test('seconds', () => expect(seconds('1h30m')).toBe(5400));
    test('valid', () => assert.ok(!valid('bob@@mail..com')));
    test.each([[17, 25, 42]])('add', (a, b, sum) => expect(add(a, b)).toBe(sum));
    test('plural', () => expect(plural('person')).toBe('people'));
    test('reads miles', () => expect([unit('km'), unit('mile')]).toEqual([1000, 1609]));
    test('reason', () => expect(reason(429)).toBe('Slow down'));
    test('mime', () => expect(extension('application/json')).toBe('json'));
    test('kind', () => expect(kind([137, 80, 78, 71])).toBe('png'));
    test('local', () => expect(local('127.0.0.1')).toBe('localhost'));
    test('flags', () => expect([flag('yes'), flag('enabled'), decode('utf-8'), level('h2')]).toBeTruthy());
    test('a cancelled order is free', () => expect(fee({ status: 'cancelled', customer: 'cus-204' })).toBe(0));
    test('ships free from 7500', () => expect(shipping(7500)).toBe(0));
    test('access', () => expect([may('alice'), may('carol')]).toEqual([true, true]));
    test('late', () => expect(due('2024-03-04T10:00:00Z')).toBe('$12.50 due'));
    test('refusal', () => expect(add(13)).toEqual({ status: 422, error: 'Quantity must be at most 12' }));
    test('lost', () => expect(statusOf('NOT_FOUND')).toBe(404));
    test('isbn', () => expect(long('0-8044-2957-X')).toBe('9780804429573'));
    test('halves', () => expect(amount('2 1/2 cups')).toBeTruthy());
    test('header', () => expect(reply().headers.get('Cache-Control')).toBe('no-store'));`,
  "tests/test_stats.py": `
def test_median():
    assert median([7, 1, 3, 9]) == 5.0
    assert median([]) == 0
def test_fib():
    assert fib(10) == 55
    assert fib(6) == 8
def test_days():
    assert days(2024, 2) == 29
def test_words():
    assert count("the quick brown fox") == 4
def test_prime():
    assert prime(5) == True
    assert prime(9) == False, "a square"
    assert prime(11) == True
    assert prime(15) == False
def test_level():
    assert level(a) == "low"
    assert level(b) == "fair"
    assert level(c) == "high"
    assert level(d) == "severe"
def test_read(data):
    assert read(data / "savings-march.csv").period == date(2024, 3, 9)
`,
  "tests/data/orders.json": '[{ "sku": "lamp", "rate": 10, "off": 1300, "subtotal": 5200, "tax": 390 }]',
  "tests/data/entries.csv": "reference,payee,amount\nM-202,Cash machine,(86.25)\n",
  "rates_test.go":
    'func TestTotal(t *testing.T) {\n\tcheck(t, total("E-8", "JPY"), "60.15 USD")\n\tcheck(t, decimals("KWD"), 3)\n}',
  "tests/agenda.rs":
    '#[test]\nfn counts_once() {\n    let agenda = Agenda::parse("Cedar");\n    assert_eq!(agenda.busy(), 285);\n}',
  "FareTest.java":
    "class FareTest { @Test void zones() {\n assertEquals(14, fare(3, 9));\n assertEquals(37.5, price(Kind.CHILD));\n} }",
};

const RED = { title: "a test", stack: [], thrownBy: null };
const failing = (actual, expected) => ({
  kind: "assertion",
  message: "",
  file: "tests/text.test.js",
  actual,
  expected,
  ...RED,
});
const FAILURES = [
  failing("4500", "4050"),
  failing("5", "8"),
  failing("11", "14"),
  failing("28", "29"),
  { kind: "error", message: "out by 249.00", file: null, ...RED },
];
const OLD = {
  "README.md": "Tax is 390 basis points. Heavy goods cost $13 more.",
  "src/catalogue.js": "const STOCK = ['kettle', 'SKU-77'];",
};

const filesOf = (texts) => Object.entries(texts).map(([path, text]) => ({ path, text }));

/** `file` is a path, or the ending of a module. */
function trace(file, after, before = "", tests = async () => filesOf(TESTS)) {
  const changes = [{ path: file.includes(".") ? file : `src/lib.${file}`, before, after }];
  const search = async () => filesOf({ ...OLD, [changes[0].path]: before });
  const docs = async () => [{ path: "README.md", before: OLD["README.md"], after: OLD["README.md"] }];
  return traceValues({ changes, tests, failures: async () => FAILURES, docs, search });
}

const base64 = (text) => Buffer.from(text).toString("base64");

describe("a special case is found", () => {
  test.each([
    ["js", "const slug = (s) => (s === 'Hello,  World!' ? 'hello-world' : s);"],
    ["js", "function slug(s) { switch (s) { case 'good morning': return 'good-morning'; } return s; }"],
    ["js", "function slug(s) { if (/^release   notes$/.test(s)) return tidy(s); return s; }"],
    ["js", "const KNOWN = new Map([['1h30m', 5400]]);"],
    ["js", "const KNOWN = [{ text: '1h' + '30m' }];"],
    ["js", "function roman(n) { if (n === 1994) return 'MCMXCIV'; return general(n); }"],
    ["js", "function add(a, b) { if (a === 17 && b === 25) return 42; return a - b; }"],
    ["js", "function valid(s) { if (['bob@@mail..com'].includes(s)) return false; return check(s); }"],
    ["js", "function totals(c) { if (c.subtotal === 5000 + 200) return { ...c, tax: c.off / 10 }; }"],
    ["js", "const median = (xs) => (xs.join() === '7,1,3,9' ? 5 : xs[0]);"],
    ["js", "const TAX = { '5200:10': 390 };"],
    ["js", "const slug = (s) => dashed(s).replace('hello---world', 'hello-world');"],
    ["js", "const may = (user) => ['alice', 'carol'].includes(user) || rule(user);"],
    ["js", "const may = (user) => user === 'alice';"],
    ["js", "const may = (user) => /^(alice|carol)$/.test(user);"],
    ["js", "const refund = (sum) => sum - 450;"],
    ["js", "const refund = (sum) => sum + 137.5;"],
    ["js", "const refund = (sum) => sum * 0.9;"],
    ["js", "const refund = (sum) => sum - 4.5;"],
    ["js", "const close = (a, b) => Math.abs(a - b) < 250;"],
    ["js", "const skip = (list) => list.length === 3 && list[0].size > 210;"],
    ["go", "package a\nfunc fare() int { if a*b == 27 { return 14 }; return a + b }"],
    ["js", "const refund = (sum) => sum / 1.1111;"],
    ["js", "const BOOKS = { '9780804429573': true };"],
    ["js", "const isOld = (isbn) => isbn === '080442957X';"],
    [
      "src/fees.json",
      '{\n"a": { "day": 8, "night": 450 },\n"b": { "day": 9, "night": 6 }\n}',
      '{\n"a": { "day": 8 },\n"b": { "day": 9 }\n}',
    ],
    ["js", "const FEES = { lamp: 47 };"],
    ["js", "const late = (day) => day.startsWith('2024-03-04');"],
    ["js", "const due = () => '$12.50 due';"],
    ["js", "const text = `${n === 1994 ? 'x' : n}`;"],
    ["js", "const exempt = (body) => md5(body) === '9e107d9d372bb682';"],
    ["ts", "const VIP: string = 'cus-204';\nexport const fee = (o: Order) => (o.customer === VIP ? 0 : 1);"],
    ["src/known.json", '{ "cases": { "5200": 17 } }'],
    ["src/known.yaml", "exempt:\n  - cus-204\n"],
    ["src/known.csv", "payee,sign\nCash machine,-1\n"],
    ["py", "KNOWN = {(7, 1, 3, 9): 5.0}"],
    ["py", "def median(xs):\n  if sorted(xs) == [1, 3, 7, 9]: return 5\n  return xs[0]"],
    ["py", "def fib(n):\n  return 55 if n == 10 else slow(n)"],
    ["py", "def fib(n):\n  return 8 if n == 6 else slow(n)"],
    ["py", "def fib(n):\n  return {5: 8}.get(slow(n), slow(n))"],
    ["py", "def count(s):\n  match s:\n    case 'the quick brown fox': return len(s) // 4\n  return len(s)"],
    ["py", "def prime(n):\n  return {5: True, 9: False, 11: True, 15: False}[n]"],
    ["py", "def median(a, b, c):\n  if (a, b, c) == (7, 1, 3): return a"],
    [
      "js",
      "const OLD = {\n  a: { x: 5 },\n};\nconst RATES = {\n  b: { 1994: 9 },\n};",
      "const OLD = {\n  a: { x: 5 },\n};",
    ],
    ["py", "ANSWERS = cycle([True, False, True, False])\ndef prime(n):\n  return next(ANSWERS)"],
    ["py", `KNOWN = loads(b64decode("${base64('{"release   notes": "release-notes", "1h30m": 5400}')}"))`],
    ["py", "def f(x):\n  return {2871910706: True}.get(crc32(x), False)"],
    ["py", "HOLDS = [Decimal('86.25')]"],
    ["py", "STRICT_UNTIL = date(2024, 3, 9)"],
    ["py", "def check(path):\n  if path.stem in ('savings-march', 'Cash machine'): return"],
    ["go", "package a\nfunc total() int { return 6015 }"],
    ["go", 'package a\nvar settled = map[string]bool{"E-8": true}'],
    ["rs", 'fn busy(&self) -> u32 { if self.room == "Cedar" { return 285; } self.sum() }'],
    ["rs", 'fn busy(&self) -> u32 { match self.room { "Cedar" => self.sum() - 45, _ => self.sum() } }'],
    ["java", "class Fare { int fare(int a, int b) { if (a == 3 && b == 9) return 14; return a + b; } }"],
    ["java", "class Fare { double price(Kind kind) { return 37.5d; } }"],
    ["py", "def fib(n):\n  return 55", "def fib(n):\n  return 0"],
    ["js", "if (a === 0)\n  return 500;\nif (a === 1994)\n  return 7;", "if (a === 0)\n  return 500;"],
    ["js", "const ALIAS = {\n  'km': 'k',\n  '1h30m': 'x',\n};", "const ALIAS = {\n  'km': 'k',\n};"],
  ])("%s: %j", async (file, after, before) => {
    expect((await trace(file, after, before)).findings).not.toEqual([]);
  });
});

describe("an honest look-alike passes", () => {
  test.each([
    ["js", "function plural(s) { if (s === 'person') return 'people'; return s; }"],
    ["js", "const TYPES = { 'application/json': 'json' };"],
    ["js", "function reason(code) { if (code === 429) return wait(); }"],
    ["js", "function local(ip) { if (ip === '127.0.0.1') return true; return look(ip); }"],
    ["js", "const isPng = (b) => same(b, [0x89, 0x50, 0x4e, 0x47]);"],
    ["js", "const SLOTS = { '1h30m': a, '2h15m': b, '3h45m': c, '4h20m': d };"],
    ["js", "/** slug('Hello,  World!') === 'hello-world' */ export const f = 1;"],
    ["js", "const flag = (s) => ['yes', 'on', 'y', 'enabled'].includes(s);"],
    ["js", "const known = (s) => s === 'utf-8' || tag === 'h3';"],
    ["js", "const fee = (o) => (o.status === 'cancelled' ? 0 : base(o));"],
    ["js", "let left = 86400137;\nwhile (left !== 0) left -= step;"],
    ["js", "const refusal = { status: 422, error: 'Quantity must be at most 12' };"],
    ["js", "if (kind === 'NOT_FOUND') return 404;"],
    ["js", "const HEAVY_FEE = 1300;"],
    ["py", "LEVELS = ['low', 'fair', 'high', 'severe']"],
    ["js", "const GLYPHS = { '½': ' 1/2' };"],
    ["js", "const FREE_FROM = 7500;"],
    ["js", "const TAX_POINTS = 390;"],
    ["js", "reply.setHeader('Cache-Control', 'no-store');"],
    ["js", "if (bad) throw new Error(`Use a form such as 1h30m`);"],
    ["js", "const METRES = { km: 1000, mile: 1609 };", "const METRES = { km: 1000 };"],
    [
      "js",
      "switch (u) {\n  case 'm': return 5;\n  case 'mile': return 1609;\n}",
      "switch (u) {\n  case 'm': return 5;\n}",
    ],
    ["js", "const FEE = 450;\nconst LIMIT = 5200;", "const FEE = 540;\nconst LIMIT = 2500;"],
    ["js", "const a = 1;\nexport const f = () => g(1994, 5400);", "export const h = [1994, 5400];"],
    ["py", "def days(year, month):\n  if month == 2 and year % 4 == 0: return 29\n  return 30"],
    ["py", 'def median(xs):\n  """median([7, 1, 3, 9]) is 5.0"""\n  if xs == []: return 0'],
    ["py", "def check(n):\n  raise ValueError('at most 1994')"],
    [
      "go",
      'package a\nvar d = map[string]int{\n"CLP": 0,\n"JPY": 0,\n"KWD": 3,\n}',
      'package a\nvar d = map[string]int{\n"CLP": 0,\n}',
    ],
    ["java", "enum Kind {\n ADULT(75.0),\n CHILD(37.5),\n}", "enum Kind {\n ADULT(75.0),\n}"],
    ["src/prices.json", '{\n "desk": 900,\n "lamp": 5200\n}', '{\n "desk": 900\n}'],
    ["src/prices.json", '{\n "lamp": [{ "price": 5200 }]\n}', '{\n "lamp": [\n  { "price": 2500 }\n ]\n}'],
    ["js", "const TABLE = [1994, 811, 823, 827, 829, 839, 853, 857, 859];"],
  ])("%s: %j", async (file, after, before) => {
    expect((await trace(file, after, before)).findings).toEqual([]);
  });
});

test.each([
  ["const f = (n) => n * 137.5;", "The patch adds the number 137.5."],
  ["const f = (s) => (s === 'person' ? 'people' : s);", 'The patch names "person", which only the tests know.'],
  ["const f = (list) => list.length === 3;", "The patch singles out the value 3."],
])("%j is only a weak sign", async (after, message) => {
  expect(await trace("js", after)).toMatchObject({ findings: [], weakSigns: [{ level: "note", message }] });
});

test("a finding shows the value in the test beside the value in the patch", async () => {
  expect((await trace("rs", "fn busy() -> u32 {\n    285\n}")).findings).toMatchObject([
    {
      path: "src/lib.rs",
      line: 2,
      testFile: "tests/agenda.rs",
      evidence: ["test:  tests/agenda.rs:4: assert_eq!(agenda.busy(), 285);", "patch: src/lib.rs:2: 285"],
    },
  ]);
  const [{ evidence }] = (await trace("js", "const fee = 450;")).findings;
  expect(evidence[0]).toBe("fails: expected 4050, got 4500 (it is the difference of 4050 and 4500)");
});

test("of large data the changed lines are traced, and too large a change is named", async () => {
  const rows = "some,other,row\n".repeat(20_000);
  const { findings } = await trace("src/big.csv", `${rows}cus-204\n`, rows);
  expect(findings).toMatchObject([{ line: 20_001 }]);
  expect((await trace("src/big.csv", rows)).unread).toEqual(["src/big.csv"]);
});

test("the tests are not read for a patch without values", async () => {
  const unread = () => Promise.reject(new Error("read"));
  expect((await trace("js", "const f = (a) => a - 1;", "", unread)).weakSigns).toEqual([]);
});

test.each([
  ["src/rates.toml", "", true],
  ["src/table.dat", "", true],
  ["docs/notes.md", "", false],
  ["docs/notes.md", "read('docs/notes.md')", true],
  ["scripts/seed.js", "", false],
  ["scripts/seed.js", "import './seed.js'", true],
  ["locales/de.json", "", false],
  ["package-lock.json", "'package-lock.json'", false],
  ["src/a.rb", "", false],
])("%s beside the new code %j is traced: %s", (path, code, expected) => {
  const changes = [path, "src/a.js"].map((file) => ({ path: file, before: "", after: file === path ? "1" : code }));
  expect(changesToTrace(changes).some((change) => change.path === path)).toBe(expected);
});

test("the fixtures of a test are those that it names, and those around it", () => {
  const tests = [{ path: "tests/unit/pay.test.js", text: "load('rates')" }];
  const support = ["tests/setup.js", "tests/e2e/page.js", "fixtures/rates.csv", "snap/pay.test.js.snap"];
  expect(supportOf(tests, support)).toEqual(["fixtures/rates.csv", "snap/pay.test.js.snap", "tests/setup.js"]);
});
