import { expect, test } from "@playwright/test";
import { Shop } from "./pages/shop.js";

test("a mug can be ordered", async ({ page }) => {
  const shop = await Shop.open(page);
  await shop.add.click();
  await expect(shop.status).toHaveText("1 in your order: $12.00");
});
