// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are code
import { expect, test } from "vitest";
import { mayBeHealedBy } from "../../src/heal/lifecycle/covering.ts";
import { withEdits } from "../../src/heal/locators/rewrite.ts";
import { literalsIn } from "../../src/heal/renames/literals.ts";
import { rewordingsIn, rewordingsOfMove } from "../../src/heal/renames/pieces.ts";
import { chainsFrom } from "../../src/heal/renames/renames.ts";

const dated = (...hunks) => hunks.flatMap((hunk) => hunk.map((each) => ({ ...each, change: hunk })));
const becomes = (text, ...hunks) => chainsFrom(text, dated(...hunks)).map((chain) => chain.text);

test.for([
  ["text in markup", "<b>Pay now</b>", "<b>Buy</b>", "Pay now", ["Buy"]],
  ["an attribute", '<p data-testid="error">', '<p data-testid="alert">', "error", ["alert"]],
  ["a selector", '<p id="error">', '<p id="alert">', "#error", ["#alert"]],
  [
    "an apostrophe and an entity",
    "<b>Store</b>",
    "<b>Keep what's here &amp; go</b>",
    "Store",
    ["Keep what's here & go"],
  ],
  ["a value beside its key", "pay: Pay now", "pay: Buy it", "Pay now", ["Buy it"]],
  ["a piece of a template", "`Hello, ${name}`", "`Welcome, ${name}`", "Hello, Ada", ["Welcome, Ada"]],
  ["a part of a name", "<b>Pay now</b>", "<b>Buy it</b>", "pay", ["Buy it"]],
  ["a route", 'get("/cart", show)', 'get("/basket", show)', "/cart?step=1", ["/basket?step=1"]],
  ["a longer route", 'get("/cart", show)', 'get("/basket", show)', "/cartoons", []],
  ["a name that is still in the new one", "<b>Pay now</b>", "<b>Pay later</b>", "Pay", []],
  ["another text", "<b>Pay now</b>", "<b>Buy</b>", "Total", []],
])("what a test's text becomes: %s", ([, removed, added, text, expected]) => {
  expect(becomes(text, rewordingsIn(removed, added))).toEqual(expected);
});

test("a text is followed through several commits, and one that came back has not changed", () => {
  const [first, second] = [rewordingsIn("'Pay'", "'Buy'"), rewordingsIn("'Buy'", "'Order'")];
  expect(becomes("Pay", first, second)).toEqual(["Order"]);
  expect(becomes("Pay", first, rewordingsIn("'Buy'", "'Pay'"))).toEqual([]);
});

test.for([
  ["site/cart.html", "site/basket.html", "/cart.html", "/basket.html"],
  ["site/cart.html", "site/shop/cart.html", "/cart.html", "/shop/cart.html"],
  ["app/cart/page.tsx", "app/basket/page.tsx", "/cart", "/basket"],
])("a move of %s to %s moves its address", ([from, to, old, now]) => {
  expect(new Set(becomes(old, rewordingsOfMove(from, to)))).toEqual(new Set([now]));
});

test.for([
  ["a.js", "go('old')", "go('a\\'b \"c\" \\\\ ${x}')"],
  ["a.js", "go(`${row} old`)", 'go(`${row} a\'b "c" \\\\ \\${x}`)'],
  ["a.js", "go(/^old$/i)", String.raw`go(/^a'b "c" \\ \$\{x\}$/i)`],
  ["a.py", 'go("old")', 'go("a\'b \\"c\\" \\\\ ${x}")'],
])("the product's words stay text in %s: %s", ([file, code, expected]) => {
  const edits = literalsIn(file, code).map((literal) => literal.becoming('a\'b "c" \\ ${x}'));
  expect(withEdits(code, edits)).toBe(expected);
});

test("a role, a title, a module and a real pattern are not the product's words", () => {
  const code = 'import "a";\ntest("b", () => page.getByRole("c", { name: "d" }).has(/e+/));';
  expect(literalsIn("a.js", code).map(({ value }) => value)).toEqual(["d"]);
});

test.for([
  ["a text that the failure names", '-click("Pay")\n+click("Buy")', true],
  ["another text", '-click("Help")\n+click("Ask")', false],
  ["an address", '-goto("/cart")\n+goto("/basket")', true],
  ["a step that is added", '+click("Yes")', true],
])("another cluster is tried with a draft that changes %s", ([, hunk, isTried]) => {
  const failures = [{ failure: { message: "waiting for getByText('Pay')" } }];
  expect(mayBeHealedBy(`--- a/shop.js\n+++ b/shop.js\n${hunk}\n`, failures)).toBe(isTried);
});
