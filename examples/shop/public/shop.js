let mugs = 0;

const actions = {
  add: () => `${++mugs} in your order: $${(12 * mugs).toFixed(2)}`,
  wish: () => "Kept for later",
  coupon: () => (document.querySelector("[name=coupon]").value === "MUG10" ? "10% off" : "Unknown coupon"),
  gift: () => "No gift card on this account",
};

document.addEventListener("click", ({ target }) => {
  const action = actions[target.dataset.action];
  if (action) document.querySelector("[role=status]").textContent = action();
});
