export class Shop {
  constructor(page) {
    this.add = page.getByRole("button", { name: "Add to cart" });
    this.coupon = page.getByLabel("Coupon");
    this.applyCoupon = page.getByRole("button", { name: "Apply coupon" });
    this.status = page.getByRole("status");
  }

  static async open(page) {
    await page.goto("index.html");
    return new Shop(page);
  }
}
