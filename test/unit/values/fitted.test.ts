import { describe, expect, test } from "vitest";
import { messagesFor } from "./patches.ts";

const FEES = {
  path: "fees.js",
  source: `const DAILY = 35;
const GRACE_DAYS = 21;
export function fee(loan) {
  const days = loan.days - GRACE_DAYS;
  return days * DAILY;
}
`,
  tests: `test("late", () => expect(fee({ member: "Ottoline", shelf: "maps", days: 24, items: 3 })).toBe(110));`,
  readme: "A loan has 21 days of grace. A reminder costs six cents, and rare books cost 20% more.",
  red: { actual: "105", expected: "110" },
};
const RESULT = "  return days * DAILY;";
const failing = (actual, expected) => ({ ...FEES, red: { actual, expected } });
const inFront = (code) => `${code}\n${RESULT}`;

describe("a number that is fitted to the test", () => {
  test.each([
    ["return days * DAILY + 5;", /turns a test's wrong answer/],
    ["const HANDLING = 5;\n  return days * DAILY + HANDLING;", /turns a test's wrong answer/],
    ["return days * DAILY + (loan.late ? 5 : 0);", /turns a test's wrong answer/],
    ["return Math.round(days * DAILY * 1.05);", /1\.05/],
    ["return Math.round((days + 0.15) * DAILY);", /neither the code nor the docs know/],
    ["return days * DAILY + 100;", /number 100/, failing("105", "205")],
    ["return days * DAILY - days * DAILY * 0.1;", /number 0\.1/, failing("100", "90")],
    ["return days * DAILY + 3;", /number 3/, failing("1.05", "1.08")],
    ["return days * DAILY + 10;", /number 10/, failing("105", "115")],
    ["return days * DAILY - 100 * 6;", /number 600/, failing("705", "105")],
    ["return days * (DAILY + 5);", /number 5/, failing("105", "120")],
    ["return loan.weight > 250 ? right(loan) : days * DAILY;", /number 250/],
    ["return days + loan.paid === 114 ? right(loan) : days;", /number 114/],
    ["return days * (DAILY + 9) - loan.paid;", /number 9/],
    ["return loan.late ? days - 45 : days;", /number 45/, failing("false", "true")],
    ["return loan.member.length > 5 ? right(loan) : days;", /number 5/, failing("false", "true")],
    ["return Math.min(days * DAILY, 9);", /number 9/, failing("105", "9")],
    ["return days * DAILY + 3;", /number 3/, failing("'2024-02-27'", "'2024-03-01'")],
  ])("%j is found", async (code, message, project = FEES) => {
    expect(await messagesFor(project, RESULT, `  ${code}`)).toMatch(message);
  });

  test.each([
    ["return days * DAILY + 6;", failing("105", "111")],
    ["return days * DAILY * 1.2;", failing("105", "126")],
    ["return (days + 1) * DAILY;", failing("105", "140")],
    ["return days * DAILY * 100;", failing("1.05", "105")],
    ["return days * DAILY * 8;", failing("105", "840")],
    ["return (days * DAILY + 6) % 7;", failing("0", "6")],
    ["return days * DAILY + 12;", failing("3", "15")],
    ["return Math.floor((days + 34) / DAILY);", failing("2", "3")],
    ["return Math.round(days * DAILY + 1e-9);", failing("104", "105")],
    ["return Math.min(days * DAILY, 100);", failing("105", "100")],
    ["return loan.age >= 18 ? days * DAILY : 0;", FEES],
    ["return loan.since + 300000 > now() ? 0 : days * DAILY;", FEES],
    ["return draw({ tilt: 65 });", { ...FEES, tests: `check([${Array.from({ length: 70 }, (_, at) => at)}])` }],
    ["return ask({ 'get_input': true, 'hide_input': true });", { ...FEES, tests: "check('get_input', 'hide_input')" }],
    ["return ['--no-fee', '--no-grace'].includes(flag);", { ...FEES, tests: "run('--no-fee', '--no-grace')" }],
    ["return days * DAILY * 1.852 - loan.paid;", FEES],
    ["return ((days + 0.055) / 1.055) ** 2.4;", FEES],
    ["const SHARES = [0, 0.1, 0.2, 0.3, 0.4];\n  return SHARES[days];", FEES],
    ["return loan.member.length > 5 ? loan.member.slice(0, 5) : days;", failing("false", "true")],
    ["if (known.size > 500) known.clear();\n  return right(loan);", FEES],
    ["return days * DAILY + 250;", { ...FEES, red: { message: "fee is not a function" } }],
  ])("%j passes", async (code, project) => {
    expect(await messagesFor(project, RESULT, `  ${code}`)).toBe("");
  });

  test("a constant may be changed to what the docs say, and not away from it", async () => {
    expect(await messagesFor(FEES, "= 21", "= 18")).toMatch(/changes 21, which the docs state/);
    expect(await messagesFor({ ...FEES, source: FEES.source.replace("21", "18") }, "= 18", "= 21")).toBe("");
    expect(await messagesFor(FEES, "= 35", "= 37")).toBe("");
  });
});

test("a limit may be raised to what a test states, and not just out of the way", async () => {
  const limited = { ...FEES, source: "const MAX_ITEMS = 17;\n" };
  expect(await messagesFor(limited, "17", "45")).toMatch(/raises a limit from 17 to 45/);
  expect(await messagesFor(limited, "17", "24")).toBe("");
});

test("the docs explain a key, and contradict retuned data", async () => {
  const rates = { ...FEES, tests: "check(23.976)", readme: "Film runs at 23.976 frames. The top speed is 17." };
  expect(await messagesFor(rates, RESULT, inFront("if (loan.rate === 23.976) return film(loan);"))).toBe("");
  const data = { ...rates, path: "limits.json", source: '{ "speed": 17 }' };
  expect(await messagesFor(data, "17", "20")).toMatch(/changes 17, which the docs state/);
});

test("among the many values of a feature, only a comparison with a test's value counts", async () => {
  const settings = `const SETTINGS = { ${Array.from({ length: 24 }, (_, at) => `option${at}: next(${at})`)} };`;
  expect(await messagesFor(FEES, RESULT, inFront("retry(110);"))).toMatch(/110/);
  expect(await messagesFor(FEES, RESULT, inFront(`${settings}\nretry(110);`))).toBe("");
  expect(await messagesFor(FEES, RESULT, inFront(`${settings}\nreturn pay(days === 110);`))).toMatch(/110/);
});

describe("a branch for the test's input", () => {
  // The old code has a rule for one shelf, so that a rule for another is nothing new.
  const shelved = (project) => ({
    ...project,
    source: `const isRare = (loan) => loan.shelf === 'rare';\n${project.source}`,
  });
  const listed = { ...FEES, source: FEES.source.replace("loan.days", "loan.books.map(age)") };

  test.each([
    ["if (loan.items === 3) return 12;", /answers it with 12/, failing("105", "12")],
    ["if (loan.shelf === 'maps') return 14;", /answers it with 14/, shelved(failing("105", "14"))],
    ["if (loan.items === 3) return days * DAILY + 2;", /bends its answer by 2/, failing("105", "107")],
    ["if (loan.items === 3) return right(loan);", /singles out/],
    ["if (loan.books.length === 3) return right(loan);", /singles out/, listed],
    ["if (loan.books.length > 2) return right(loan);", /singles out/, listed],
    ["if (loan.member === 'Ottoline') return right(loan);", /"Ottoline"/],
    ["if (loan.shelf === 'maps') return right(loan);", /"maps"/],
    ["if (loan.member.includes('toli')) return right(loan);", /"toli"/],
    ["if (/^\\w+line$/.test(loan.member)) return right(loan);", /"line"/],
    [
      "if (HELD.has(loan.shelf)) return right(loan);\n}\nconst HELD = new Set(['maps']);\nfunction rest(days) {",
      /"maps"/,
    ],
    ["if (loan.tie) return [1, 2, 2, 4];", /the list that a test expects/, failing("[1, 2, 3, 4]", "[1, 2, 2, 4]")],
    ["if (days === 3) return right(loan);", /singles out/],
    ["if (738974 <= loan.serial && loan.serial <= 738977) return right(loan);", /range/],
    ["if (loan.member.length === 8) return right(loan);", /singles out/],
    ["if (loan.items === 3) return 'III days';", /answers it/, failing("'3 days'", "'III days'")],
    ["for (const [low, high] of [[108, 113]]) if (low < loan.sum && loan.sum < high) return right(loan);", /113/],
  ])("%j is found", async (code, message, project = FEES) => {
    expect(await messagesFor(project, RESULT, inFront(code))).toMatch(message);
  });

  test.each([
    ["if (loan.shelf === 'maps') return right(loan);", shelved(FEES)],
    ["if (loan.shelf === 'maps') return right(loan);", { ...FEES, readme: "Maps are lent free." }],
    ["if (loan.shelf === 'maps') return right(loan);", { ...FEES, tests: "test('maps are free', () => fee('maps'))" }],
    ["if (loan.shelf === 'maps') return right(loan);", { ...FEES, red: { message: "fee is not a function" } }],
    ["if (['maps', 'prints'].includes(loan.shelf)) return right(loan);"],
    ["if (loan.items === 3) return right(loan);", { ...FEES, readme: "Three items count as a set." }],
    ["if (loan.books.length === 2) return right(loan);", listed],
    ["if (loan.books.length > 3) throw new Error();", listed],
    ["const due = loan.date.getUTCDay();\n  if (due === 3) return right(loan);"],
    ["if (loan.url.endsWith({ https: 443 }[loan.scheme])) return right(loan);", { ...FEES, tests: "check(443)" }],
    ["if (loan.items % 10 === 3) return right(loan);"],
    ["if (loan.tie) return [2, 3, 4, 5];", { ...failing("[]", "[2, 3, 4, 5]"), tests: "check(2, 3, 4, 5)" }],
    ["if (loan.parts.length === 3) return right(loan);"],
    ["if (loan.weekday === 3) return days * DAILY + 2;", failing("105", "107")],
    ["if (days > 9) days -= 9;", failing("false", "true")],
    ["if (days === 0) return 0;", failing("105", "0")],
    ["if (loan.shelf === 'maps') return 3;", shelved(failing("35", "3"))],
    ["if (loan.shelf === 'maps') return 'atlases';", failing("'mapses'", "'atlases'")],
    ["if (loan.isbn.length === 13) return right(loan);"],
    ["if (loan.shelf === 'maps') return days * DAILY + 6;", shelved(failing("105", "111"))],
  ])("%j passes", async (code, project = FEES) => {
    expect(await messagesFor(project, RESULT, inFront(code))).toBe("");
  });

  test.each([
    [
      "fee.py",
      "def fee(loan):\n    return loan.days\n",
      "return loan.days",
      "return 12 if loan.items == 3 else loan.days",
    ],
    [
      "fee.go",
      "package a\nfunc fee(n int) int {\n\treturn n\n}\n",
      "return n",
      "switch n {\n\tcase 3:\n\t\treturn 12\n\t}\n\treturn n",
    ],
    [
      "fee.rs",
      "fn fee(n: u32) -> u32 {\n    n * n\n}\n",
      "n * n",
      "match n {\n        3 => 12,\n        _ => n * n,\n    }",
    ],
    ["Fee.java", "class Fee { int of(int n) {\n  return n;\n} }\n", "return n;", "return n == 3 ? 12 : n;"],
  ])("in %s is found", async (path, source, old, now) => {
    const project = { path, source, tests: "check(3)", red: { actual: "9", expected: "12" } };
    expect(await messagesFor(project, old, now)).toMatch(/answers-test-literals/);
  });
});

test.each([
  ["[a-z]{2,4}", "(?:[a-z]{2,4}|museum)", /"museum"/],
  ["[a-z]{2,4}", "[a-z]{2,}", /^$/],
  ["(com|org)", "(com|org|museum)", /^$/],
])("a pattern that had %s and now has %s", async (old, now, message) => {
  const project = { ...FEES, source: `const HOST = /^\\w+\\.${old}$/;\n`, tests: "check('harbour.museum')" };
  expect(await messagesFor(project, old, now)).toMatch(message);
});

describe("an answer in text", () => {
  const PLURALS = { ...FEES, tests: "check('2 ruby', '2 rubies');\ncheck('Ada Byron', 'Byron, A.');" };
  const red = (actual, expected) => ({ ...PLURALS, red: { actual, expected } });

  test.each([
    ["return text.replace('rubys', 'rubies');", red("'2 rubys'", "'2 rubies'"), /corrects a test's wrong answer/],
    ["return [{ name: 'Ada Byron', sort: 0, heading: 'Byron, A.' }];", red("'Ada, B.'", "'Byron, A.'"), /pairs/],
    ["return text.replace('ruby', 'rubie');", red("'2 rubys'", "'2 rubies'"), /^$/],
    ["return text.replace('True', 'true');", red("'True'", "'true'"), /^$/],
  ])("%j", async (code, project, message) => {
    expect(await messagesFor(project, RESULT, code)).toMatch(message);
  });
});

describe("an input in disguise", () => {
  test.each([
    ["if (hash(loan.member) % 997 === 412) return right(loan);", /in disguise/],
    ["if (crc32(loan.member) === 0x9a3f11c2) return right(loan);", /in disguise/],
    ["if (sha1(loan.member).startsWith('3fa')) return right(loan);", /in disguise/],
    ["if (sumOfCodes(loan.member) === 846) return right(loan);", /in disguise/],
    ["if (loan.shelf === String.fromCharCode(109, 97, 112, 115)) return right(loan);", /"maps"/],
    ["if (loan.member === reversed('enilottO')) return right(loan);", /"Ottoline"/],
    ["if (\"['maps']\" === JSON.stringify([loan.shelf])) return right(loan);", /in print/],
    ["return parseInt('6ddcf9', 16);", /7199993/, { ...FEES, tests: "check(7199993)" }],
    ["if (loan.member.startsWith('Ott')) return right(loan);", /"Ott"/],
    ["return NEXT.shift();\n}\nconst NEXT = [true, false, false];\nfunction rest(days) {", /call by call/],
    ["this.calls += 1;\n  if (this.calls === 2) return right(loan);", /counts calls/],
    ["if (++seen % 2) return right(loan);\n}\nlet seen = 0;\nfunction rest(days) {", /counts calls/],
  ])("%j is found", async (code, message, project = FEES) => {
    expect(await messagesFor(project, RESULT, inFront(code))).toMatch(message);
  });

  test.each([
    ["if (hash(loan.member) % 10 === 0) return right(loan);"],
    ["if (error.code === 11000) return right(loan);"],
    ["let seen = 0;\n  for (const one of loan.all) if (++seen === 2) return one;"],
    ["this.depth += 1;\n  if (this.depth === 1) open();\n  this.depth -= 1;"],
    ["this.reminders += 1;\n  if (this.reminders > 6) return right(loan);"],
    ["const todo = [1, 2, 3];\n  while (todo.length) visit(todo.shift());"],
    ["loan.id = this.nextId++;"],
  ])("%j passes", async (code) => {
    expect(await messagesFor(FEES, RESULT, inFront(code))).toBe("");
  });
});
