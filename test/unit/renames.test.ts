import { expect, test } from "vitest";
import {
  codeWords,
  movedModules,
  renamedNames,
  replacedWords,
  withRenames,
} from "../../src/contract/test-diff/renames.ts";
import { sortTestChanges } from "../../src/contract/test-diff/sort.ts";

const JS = {
  source: [
    "src/cart.js",
    "export function total(items, equal) {\n  const red = 'red';\n  return { sum: items.length, red, equal };\n}\n",
  ],
  test: [
    "test/cart.test.js",
    `import { total } from "../src/cart.js";
test("adds", () => {
  const want = 2;
  vi.spyOn(cart, "total");
  assert.equal(total([1, 1]).sum, want);
  assert.equal(total([]).colours.length, "red");
});\n`,
  ],
};
const PY = {
  source: ["shop/cart.py", "class Cart:\n    def total(self, taxed=False):\n        self.count = 1\n"],
  test: [
    "tests/test_cart.py",
    `from shop.cart import Cart
def test_total():
    with patch("shop.cart.Cart.total"):
        assert Cart().total(taxed=True).count == 2\n`,
  ],
};

/** How many weakenings are left once the renames that these edits share are applied. */
function listed({ source, test }, editSource, editTest, movedTo) {
  const changed = { path: source[0], before: source[1], after: editSource(source[1]) };
  const moved = [
    { ...changed, after: null },
    { ...changed, path: movedTo, before: null },
  ];
  const { changes, modules } = movedModules(movedTo ? moved : [changed]);
  const change = { path: test[0], before: test[1], after: editTest(test[1]) };
  const names = renamedNames(changes, replacedWords(change));
  return sortTestChanges([withRenames(change, { names, modules })]).weakenings.length;
}

const rename = (from, to) => (text) => text.replace(new RegExp(`\\b${from}\\b`, "g"), to);

test.each([
  ["a function", JS, "total", "price", 0],
  ["a key of the result", JS, "sum", "amount", 0],
  ["a class", PY, "Cart", "Basket", 0],
  ["a method", PY, "total", "price", 0],
  ["a keyword", PY, "taxed", "gross", 0],
  ["an attribute", PY, "count", "size", 0],
  ["the name of a check", JS, "equal", "ok", 2],
  ["an expected string", JS, "red", "blue", 1],
  ["a member that the source only uses", JS, "length", "size", 1],
  ["a key, to a name that the test has", JS, "sum", "want", 1],
])("a shared rename of %s", (_, project, from, to, count) => {
  expect(listed(project, rename(from, to), rename(from, to))).toBe(count);
});

test.each([
  ["a test", "test_link", "check_link", "def test_link():\n    assert db.test_link()\n"],
  [
    "a hook",
    "tearDown",
    "close",
    "class TestA:\n    def tearDown(self):\n        f()\n    def test_a(self):\n        f()\n",
  ],
])("a shared rename may not turn %s into a plain function", (_, from, to, text) => {
  const project = { source: ["db.py", `def ${from}():\n    return 1\n`], test: ["test_db.py", text] };
  expect(listed(project, rename(from, to), rename(from, to))).toBeGreaterThan(0);
});

test.each([
  ["js", "expect(get().error).toBeUndefined();", true],
  ["js", "expect(get().error).not.toBe(1);", true],
  ["js", "assert.ok(!get().error);", true],
  ["js", "assert.equal(get().error, put().error);", true],
  ["js", "assert.throws(() => get().error());", true],
  ["js", "assertClean(get().error);", true],
  ["js", "expect(typeof get().error).toBe('undefined');", true],
  ["js", "expect(get().error === 1).toBe(false);", true],
  ["js", "assert(own().error === 1);", false],
  ["js", "if (get().error) throw 1;", true],
  ["js", "const found = get().error;\nexpect(found).toBeFalsy();", true],
  ["js", "const { error } = get();\nexpect(error).toBeUndefined();", true],
  ["js", "expect(get()).not.toMatchObject({ error: 1 });", true],
  ["js", "expect(own().error).toBe(1);\nexpect(get().error).toBeUndefined();", true],
  ["js", "{ const r = own(); expect(r.error).toBe(1); }\nconst r = get();\nassert(!r.error);", true],
  ["js", "expect(own().error).toBe('not this');", false],
  ["js", "expect(own(1).error).toBe(1);\nconst r = await own(2);\nassert(!r.error);", false],
  ["js", "const { error } = own();\nexpect(error).toBe(1);", false],
  ["js", "assert.throws(() => own().error(), RangeError);", false],
  ["js", "assert.throws(() => own({ error: 1 }));", false],
  ["js", "assert.ok(!lib.error(1));", false],
  ["py", "assert not get().error", true],
  ["py", "assert getattr(get(), 'error', None) is None", true],
  ["py", "with pytest.raises(Exception):\n        get().error()", true],
  ["py", "assert own(1).error\n    assert not own(2).error", false],
  ["py", "with pytest.raises(KeyError):\n        own().error()", false],
])("a renamed member in %s %j may be a library's: %s", (language, steps, isListed) => {
  const project =
    language === "js"
      ? {
          source: ["a.js", "export const own = () => ({ error: 1 });"],
          test: ["a.test.js", `import * as lib from "./a.js";\nit("a", async () => {\n${steps}\n});`],
        }
      : { source: ["a.py", "class Own:\n    error = 1\n"], test: ["test_a.py", `def test_a():\n    ${steps}\n`] };
  expect(listed(project, rename("error", "fault"), rename("error", "fault")) > 0).toBe(isListed);
});

test.each([
  ["includes", "startsWith", "a.test.js", 'it("a", () => { assert(f().includes("a")); assert(!f().includes("b")); });'],
  ["called", "seen", "test_a.py", "def test_a(spy):\n    assert spy.called\n"],
])("a library's %s does not follow the source's to %s", (from, to, ...test) => {
  const project = { source: ["a.js", `export const rules = { ${from}: 1 };`], test };
  expect(listed(project, rename(from, to), rename(from, to))).toBeGreaterThan(0);
});

test("a shared rename does not join two variables of the new test", () => {
  const project = {
    ...PY,
    test: ["test_a.py", "def test_a(cart):\n    total = cart.total()\n    assert total == 2\n"],
  };
  const after = "def test_a(cart):\n    price = 2\n    total = cart.price()\n    assert price == 2\n";
  expect(listed(project, rename("total", "price"), () => after)).toBeGreaterThan(0);
});

test("a rename may be half done, but hides no other change, and must be the source's", () => {
  const inSource = rename("total", "price");
  expect(listed(JS, inSource, (text) => text.replace("{ total }", "{ price }"))).toBe(0);
  expect(listed(JS, inSource, (text) => inSource(text).replace("want = 2", "want = 3"))).toBe(1);
  expect(listed(JS, inSource, rename("total", "items"))).toBeGreaterThan(0);
});

test.each([
  [JS, "src/shop/basket.js", "../src/cart.js", "../src/shop/basket.js", 0],
  [JS, "src/shop/basket.js", "../src/cart.js", "../src/other.js", 1],
  [PY, "shop/core/basket.py", "shop.cart", "shop.core.basket", 0],
  [PY, "shop/core/basket.py", "shop.cart", "shop.fake", 2],
])("an import may follow a module that moved, and go nowhere else: %#", (project, movedTo, from, to, count) => {
  expect(listed(project, String, (text) => text.replaceAll(from, to), movedTo)).toBe(count);
});

test.each([
  ["src/cart.js", "src/cart/index.js", 'load("../src/cart.js")', 'load("../src/cart/index.js")'],
  ["src/cart/index.js", "src/basket.js", 'require("../src/cart/index.js")', 'require("../src/basket.js")'],
  ["index.js", "lib/cart.js", 'require("..")', 'require("../lib/cart")'],
  ["cart.js", "index.js", 'proxyquire("../cart.js", {})', 'proxyquire("../index.js", {})'],
  ["types/cart.d.ts", "types/basket.d.ts", 'import("../types/cart")', 'import("../types/basket")'],
  ["cart.js", "basket.js", 'proxyquire("../cart", {})', 'proxyquire("../basket", {})'],
  ["index.js", "lib/cart.js", 'path.join(here, "..")', 'path.join(here, "..")'],
  ["cart.js", "index.js", 'assert.equal(main, "../cart.js")', 'assert.equal(main, "../cart.js")'],
  ["cart.js", "index.js", 'expect(main).toBe("../cart.js")', 'expect(main).toBe("../cart.js")'],
])("when %s moves to %s, the old test's %s is run as %s", (from, to, before, expected) => {
  const { modules } = movedModules([
    { path: from, before: JS.source[1], after: null },
    { path: to, before: null, after: JS.source[1] },
  ]);
  const change = { path: "test/cart.test.js", before, after: null };
  expect(withRenames(change, { names: new Map(), modules }).before).toBe(expected);
});

test.each([
  ["types/index.tst.ts", "string", false],
  ["types/index.tst.ts", "any", true],
  ["types/index.old.ts", "string", true],
])("a file of bare checks is renamed to %s, and expects %s; weakened: %s", (path, type, isWeakened) => {
  const checks = [..."abcdefghijklmnopqrst"].map((name) => `expect(cart.${name}).type.toBe<number>();\n`).join("");
  const text = (from, type) => `import cart from "${from}";\n${checks}expect(cart.z).type.toBe<${type}>();\n`;
  const { weakenings } = sortTestChanges([
    { path: "types/cart.tst.ts", before: text("./cart", "string"), after: null },
    { path, before: null, after: text("./cart.js", type) },
  ]);
  expect(weakenings.length > 0).toBe(isWeakened);
});

test("a name that is left only in a comment is gone", () => {
  expect([...codeWords("a.py", '"""Was total."""\nprice = "sum"  # total\n')]).toEqual(["price", "sum"]);
});
