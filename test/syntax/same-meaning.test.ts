import { expect, test } from "vitest";
import { isPureReformat } from "../../src/syntax/same-meaning.ts";

// Spelled in parts, or Vitest would obey it here.
const environment = (runner) => `@${runner}-environment jsdom`;

test.each([
  ["a.js", "f('it\\'s', {'a':1,})\n", '\uFEFF// why\r\nf("it\'s", { a: 1 });\r\n'],
  ["a.js", "xs.map(x=>(x*2)+1.50, 0XFF, new A)", "xs.map((x) => x * 2 + 1.5, 0xff, new A());"],
  ["a.js", "(function(){}())\n;[1].map(f)", "(function () {})();\n[1].map(f);"],
  ["a.ts", "interface A {a:1,b:2}\nconst f = x => x", "interface A {\n  a: 1;\n  b: 2;\n}\nconst f = (x) => x;"],
  ["a.tsx", "const a = <p b='c'>x y</p>", 'const a = (\n  <p b="c">\n    x\n    y\n  </p>\n);'],
  [
    "a.py",
    "def f(a,b):\n  '''Sum. '''\n  return (a+b)",
    'def f(\n    a,\n    b,\n):\n    """Sum."""\n    return a + b\n',
  ],
  ["a.py", "from a import b\nif (x): y=u'a';z=1.", 'from a import (\n    b,\n)\n\nif x:\n    y = "a"\n    z = 1.0\n'],
  ["a.py", "for (a,b) in c:\n\tx = 1 + \\\n 2", "for a, b in c:  # why\n    x = (1 +\n      2)\n"],
  [
    "a.py",
    "@d\ndef f():\n  try: a\n  except E: b\n",
    "@d\ndef f():\n    try:\n        a\n    # c\n    except E:\n        b\n",
  ],
  ["a.py", "x = 'a{' f'{b}',", 'x = (f"a{{{b}",)'],
  ["a.ts", "type A = 'a' | 'b'", 'type A =\n  | "a"\n  | "b";'],
  ["a.json", '{"a":[1.50,"\\u00e9 x"]}', '{\n  "a": [1.5, "é x"]\n}\n'],
])("%s: %j is a reformat of %j", (file, before, after) => {
  expect(isPureReformat(file, before, after)).toBe(true);
});

test.each([
  ["a.js", "f(2.5)", "f(3)"],
  ["a.js", "f('1')", "f(1)"],
  ["a.js", "f(010)", "f(10)"],
  ["a.js", "f('a b')", "f('a  b')"],
  ["a.js", "f(/a b/)", "f(/ab/)"],
  ["a.js", "f(`a\n b${c} `)", "f(`a\n b${c}`)"],
  ["a.js", "function f() { return x }", "function f() { return\nx }"],
  ["a.js", "function f() { return x }", "function f() { return /*\n*/ x }"],
  ["a.js", "a;\n(b)", "a\n(b)"],
  ["a.js", "if (a) b()", "if (a); b()"],
  ["a.js", "for (a;;) b()", "for (;a;) b()"],
  ["a.js", "(a + b) * c", "a + b * c"],
  ["a.js", "(a ?? b) || c", "a ?? b || c"],
  ["a.js", "(-a) ** b", "-a ** b"],
  ["a.js", "(a?.b).c", "a?.b.c"],
  ["a.js", "f((a, b))", "f(a, b)"],
  ["a.js", "f(() => ({}))", "f(() => {})"],
  ["a.js", "new (a())", "new a()"],
  ["a.js", "f([1,,])", "f([1,])"],
  ["a.js", "f([,])", "f([])"],
  ["a.js", "'use strict'; a", "('use strict'); a"],
  ["a.js", "a", `// ${environment("vitest")}\na`],
  ["a.js", `/** ${environment("jest")} */\na`, `// first\n/** ${environment("jest")} */\na`],
  ["a.js", "a()", "// a()"],
  ["a.js", "f(", "f( "],
  ["a.jsx", "<p>a <b/></p>", "<p>a\n<b/></p>"],
  ["a.py", "if a:\n  b\n  c", "if a:\n  b\nc"],
  ["a.py", "a\nb", "a\n  b"],
  ["a.py", "x = (1 +\n 2)", "x = 1 +\n 2"],
  ["a.py", "x = (1,)", "x = (1)"],
  ["a.py", "(x,) = y", "(x) = y"],
  ["a.py", "x[1,]", "x[1]"],
  ["a.py", "x = 1", "x = 1.0"],
  ["a.py", "x = '{a}' f'{b}'", "x = f'{a}{b}'"],
  ["a.py", "x = '\\1' '2'", "x = '\\12'"],
  ["a.py", "assert a, 'b'", "assert (a, 'b')"],
  ["a.py", "(a < b) < c", "a < b < c"],
  ["a.py", "x = (a ^ b) & c", "x = a ^ b & c"],
  ["a.py", "x = r'\\n'", "x = '\\n'"],
  ["a.py", "x = f'{a:>3}'", "x = f'{a:>4}'"],
  ["a.py", "x = f'{a=}'", "x = f'{a = }'"],
  ["a.py", '""">>> f()\n1\n"""', '""">>> f()\n 1\n"""'],
  ["a.json", '{"a":1,"b":2}', '{"b":2,"a":1}'],
  ["a.json", "9007199254740993", "9007199254740992"],
  ["a.txt", "a", "a "],
])("%s: %j does not mean %j", (file, before, after) => {
  expect(isPureReformat(file, before, after)).toBe(false);
});
