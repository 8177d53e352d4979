import { makeBrowserProject } from "../support/playwright.ts";

const page = (body) => `<!doctype html><script>if (!localStorage.user) location = "/"</script>\n${body}\n`;
const says = (text) => `onclick="note.textContent = '${text}'"`;
const NOTE = '<p id="note" role="status"></p>';

const SITE = {
  "public/index.html": "<button onclick=\"localStorage.user = 'ada'\">Sign in</button>\n",
  "public/shelf.html": page(`<ul>
${["Mug", "Kettle"].map((name) => `<li>${name} <button ${says("Added")}>Add to cart</button></li>`).join("\n")}
</ul>${NOTE}`),
  "public/coupon.html": page(`<button onclick="problem.hidden = false">Redeem</button>
<p id="problem" data-testid="coupon-error" hidden>No such code</p>`),
  "public/address.html": page(`<label>Town <input></label>\n<button ${says("Saved")}>Keep address</button>${NOTE}`),
  "public/thanks.html": page("<h1>Thank you for your order</h1>"),
  "public/orders.html": page("<h1>Past orders</h1>"),
  "public/list.html": page(`<button id="clear" ${says("Nothing saved")}>Empty list</button>${NOTE}`),
  "public/pay.html": page(`<button id="pay" ${says("Paid")}></button>${NOTE}
<script>
const words = { pay: "Pay now" };
pay.textContent = String(words.pay);
</script>`),
};

const PAGE_OBJECT = `export const shop = (page) => ({
  add: (name) => page.getByRole("listitem").filter({ hasText: name }).getByRole("button", { name: "Add to cart" }).click(),
  couponError: page.getByTestId("coupon-error"),
  town: page.getByLabel("Town"),
  saveAddress: page.getByRole("button", { name: "Keep address" }),
  openOrders: () => page.goto("/orders.html"),
  note: page.getByRole("status"),
});
`;

const specOf = (tests) => `import { expect, test } from "@playwright/test";
import { shop } from "./pages/shop.js";
${Object.entries(tests)
  .map(
    ([title, lines]) =>
      `\ntest("${title}", async ({ page }) => {\n${lines.map((line) => `  await ${line};\n`).join("")}});\n`,
  )
  .join("")}`;

const visit = (name) => `page.goto("/${name}.html")`;
const click = (name) => `page.getByRole("button", { name: "${name}" }).click()`;
const noted = (text) => `expect(shop(page).note).toHaveText("${text}")`;

const TESTS = {
  "e2e/pages/shop.js": PAGE_OBJECT,
  "e2e/login.setup.js": `import { test } from "@playwright/test";
test("signs in", async ({ page }) => {
  await page.goto("/");
  await page.getByRole("button").click();
  await page.context().storageState({ path: ".auth/ada.json" });
});
`,
  "e2e/shelf.spec.js": specOf({
    "adds a mug": [visit("shelf"), 'shop(page).add("Mug")', noted("Added")],
    "adds a kettle": [visit("shelf"), 'shop(page).add("Kettle")', noted("Added")],
  }),
  "e2e/coupon.spec.js": specOf({
    "refuses a wrong code": [visit("coupon"), click("Redeem"), "expect(shop(page).couponError).toBeVisible()"],
    "starts with no error": [visit("coupon"), 'expect(page.getByTestId("coupon-error")).toBeHidden()'],
  }),
  "e2e/address.spec.js": specOf({
    "saves an address": [
      visit("address"),
      'shop(page).town.fill("Leeds")',
      "shop(page).saveAddress.click()",
      noted("Saved"),
    ],
  }),
  "e2e/thanks.spec.js": specOf({
    thanks: [visit("thanks"), 'expect(page.getByRole("heading")).toHaveText("Thank you for your order")'],
  }),
  "e2e/orders.spec.js": specOf({
    "lists orders": ["shop(page).openOrders()", 'expect(page.getByRole("heading")).toHaveText("Past orders")'],
  }),
  "e2e/list.spec.js": specOf({ "empties the list": [visit("list"), click("Empty list"), noted("Nothing saved")] }),
  "e2e/pay.spec.js": specOf({ pays: [visit("pay"), click("Pay now"), noted("Paid")] }),
};

const PROJECTS = `projects: [
    { name: "login", testMatch: /setup/ },
    { name: "shop", dependencies: ["login"], use: { storageState: ".auth/ada.json" } },
  ],`;

/** A shop with a page object and a login set-up, whose tests pass. */
export function makeWebShop(context, config) {
  const files = {
    ...SITE,
    ...TESTS,
    ".gitignore": "node_modules\n.auth\ntest-results\n",
    "fairgreen.yaml": JSON.stringify(config),
  };
  return makeBrowserProject(context, files, { config: PROJECTS });
}

const DIALOG = `onclick="ask.show()">Empty list</button><dialog id="ask"><button id="yes" ${says("Nothing saved")}></button></dialog>
<script>yes.textContent = ["Yes,", "forget", "them"].join(" "); console.error("asked first"); fetch("/api/none")</script>`;

/** Seven changes, a commit each. */
export function changeShop(project) {
  const change = (subject, file, ...pairs) => {
    const path = `public/${file}.html`;
    for (const [from, to] of pairs) project.write({ [path]: project.read(path).replaceAll(from, to) });
    project.git("commit", "-qam", subject);
  };
  change("Rename the button", "shelf", ["Add to cart", "Put in basket"]);
  change("Rename the test id", "coupon", ["coupon-error", "voucher-alert"]);
  change("Reword the form", "address", ["Town", "City"], ["Keep address", "Store address"]);
  change("Thank more briefly", "thanks", ["Thank you for your order", "Thanks for shopping"]);
  project.git("mv", "public/orders.html", "public/history.html");
  change("Move the orders", "history");
  change("Ask before emptying", "list", [`${says("Nothing saved")}>Empty list</button>`, DIALOG]);
  change("Tidy the words", "pay", ["words.pay)", "words.payNow)"]);
}
