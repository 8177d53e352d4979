import { expect, test } from "@playwright/test";
import { Shop } from "./pages/shop.js";

test("a coupon takes 10% off", async ({ page }) => {
  const shop = await Shop.open(page);
  await shop.coupon.fill("MUG10");
  await shop.applyCoupon.click();
  await expect(shop.status).toHaveText("10% off");
});
