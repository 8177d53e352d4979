// The scoring was tuned on these. The pages, the changes and the right answers are model-written.
import { button, changesOf, css, label, link, role, testId, text } from "./change.ts";

const product = changesOf(`
<header><nav aria-label="Main"><a href="/">Home</a> <a href="/sale">Sale</a> <a href="/help">Help</a>
<a href="/cart" class="cart-link">Cart (2)</a> <a href="/login">Sign in</a></nav>
<input type="search" id="q" name="q" placeholder="Search products"></header>
<main><h1 class="product-title">Blue enamel mug</h1><img src="mug.png" alt="Mug from the side" width="40" height="40">
<p class="price" id="price">$12.00</p><p class="stock">Only 3 left</p>
<form><label for="qty">Quantity</label><input id="qty" name="quantity" type="number">
<label>Colour <select name="colour"><option>Blue</option></select></label>
<button id="add-to-cart" class="btn btn-primary">Add to cart</button>
<button class="btn btn-ghost" data-testid="wishlist">Add to wishlist</button></form>
<section><h2>Reviews</h2><p>Rated 4.5 by 31 people</p><button class="btn">Write a review</button></section></main>
<footer><span id="clock">12:30:05</span> <a href="/terms">Terms</a></footer>`);
const ADD = '<button id="add-to-cart" class="btn btn-primary">Add to cart</button>';
const REVIEW = '<button class="btn">Write a review</button>';

const login = changesOf(`
<header><a href="/">Acme</a> <a href="/register">Create account</a></header>
<main><h1>Welcome back</h1><form id="login-form">
<div class="field"><label for="email">Email</label><input id="email" name="email" type="email" placeholder="you@example.com"></div>
<div class="field"><label for="password">Password</label><input id="password" name="password" type="password"></div>
<label><input type="checkbox" name="remember"> Remember me</label>
<button type="submit" class="submit">Log in</button> <a href="/reset">Forgot password?</a></form>
<button class="sso google">Continue with Google</button><button class="sso github">Continue with GitHub</button></main>
<footer><form><input type="email" name="newsletter" aria-label="Newsletter address"><button>Subscribe</button></form></footer>`);
const LOG_IN = '<button type="submit" class="submit">Log in</button>';
const EMAIL =
  '<label for="email">Email</label><input id="email" name="email" type="email" placeholder="you@example.com">';
const GITHUB = '<button class="sso github">Continue with GitHub</button>';

const userRow = (name: string, id: number): string =>
  `<tr class="user-row"><td>${name}</td><td>Editor</td><td><a href="/users/${id}/edit">Edit</a> <button class="danger" data-testid="delete-${id}">Delete</button></td></tr>`;
const admin = changesOf(`
<aside><a href="/users">Users</a> <a href="/billing">Billing</a> <a href="/settings">Settings</a></aside>
<main><h1>Users</h1><div class="toolbar"><button id="new-user">New user</button><button id="export">Export CSV</button>
<button id="import">Import CSV</button><input class="filter" placeholder="Filter by name"></div>
<table><tr><th>Name</th><th>Role</th><th>Actions</th></tr>${userRow("Ada", 1)}${userRow("Bo", 2)}${userRow("Cy", 3)}</table>
<div class="pager"><button aria-label="Previous page">&lt;</button><span class="page-count">Page 1 of 4</span><button aria-label="Next page">&gt;</button></div>
<p role="status" class="toast">User saved</p></main>`);
const inRow = (name: string, rest: string): string => `${role("row", name)}.${rest}`;

const checkout = changesOf(`
<main><h1>Checkout</h1><fieldset id="shipping"><legend>Shipping address</legend>
<label>First name <input name="ship_first"></label><label>Last name <input name="ship_last"></label>
<label>Zip code <input name="ship_zip" id="zip"></label></fieldset>
<fieldset id="billing"><legend>Billing address</legend><label>Street <input name="bill_street"></label>
<label>Town <input name="bill_town"></label></fieldset>
<fieldset><legend>Speed</legend><label><input type="radio" name="speed" value="standard"> Standard</label>
<label><input type="radio" name="speed" value="express"> Express</label></fieldset>
<div class="coupon"><input id="coupon" placeholder="Coupon code"><button id="apply">Apply</button></div>
<p>Subtotal <span data-testid="subtotal">$24.00</span></p><p>Total <strong data-testid="total">$29.00</strong></p>
<p class="note">Free returns within 30 days</p>
<div class="actions"><a href="/cart">Back to cart</a><button class="pay" data-testid="place-order">Place order</button></div></main>`);
const PLACE = '<button class="pay" data-testid="place-order">Place order</button>';

const editor = changesOf(`
<div role="tablist"><button role="tab" id="tab-write">Write</button><button role="tab" id="tab-preview">Preview</button></div>
<main><input id=":r1:" aria-label="Title" class="css-1x2y3z"><textarea id=":r2:" name="body" aria-label="Story" class="css-9k8j7h"></textarea>
<div class="tools"><button class="icon" title="Bold">B</button><button class="icon" title="Italic">I</button>
<button class="icon icon-trash" aria-label="Discard"><svg width="9" height="9"></svg></button></div>
<button class="css-a1b2c3">Save</button><button class="css-d4e5f6">Publish</button><time class="saved-at">Saved 10:42</time></main>
<div role="dialog" aria-label="Leave page" class="modal"><p>You have unsaved changes</p><button class="stay">Stay</button><button class="leave">Leave</button></div>`);
const SAVE = '<button class="css-a1b2c3">Save</button>';

// biome-ignore format: one change a line
export const FIRST_SET = [
  product("reworded", "click", button("Add to cart"), ADD, '<button! id="add-to-cart" class="btn btn-primary">Add to basket</button>'),
  product("reworded", "click", button("Add to cart"), ADD, '<button! id="add-to-cart" class="btn btn-primary">Buy now</button>'),
  product("translated", "click", button("Add to cart"), ADD, '<button! id="add-to-cart" class="btn btn-primary">In den Warenkorb</button>', "Add to wishlist", "Merken", "Quantity", "Menge"),
  product("mark renamed", "click", css("#add-to-cart"), '<button id="add-to-cart"', '<button! id="addToCartBtn"'),
  product("mark dropped", "click", css("#add-to-cart"), '<button id="add-to-cart"', "<button!"),
  product("restyled", "click", css(".btn-primary"), ADD, '<button! id="add-to-cart" class="px-4 py-2 bg-blue">Add to cart</button>', "btn btn-ghost", "px-4 py-2"),
  product("retagged", "click", button("Add to cart"), ADD, '<a! href="#" id="add-to-cart" class="btn btn-primary">Add to cart</a>'),
  product("moved", "click", css("form > button.btn-primary"), ADD, "", "</main>", '<div class="sticky"><button! id="add-to-cart" class="btn btn-primary">Add to cart</button></div></main>'),
  product("mark renamed", "click", testId("wishlist"), '<button class="btn btn-ghost" data-testid="wishlist"', '<button! class="btn btn-ghost" data-testid="wishlist-toggle"'),
  product("reworded", "click", link("Sign in"), '<a href="/login">Sign in', '<a! href="/login">My account'),
  product("reworded", "click", link("Help"), '<a href="/help">Help', '<a! href="/help">Support'),
  product("restyled", "click", css(".cart-link"), '<a href="/cart" class="cart-link">', '<a! href="/cart" class="nav__basket">'),
  product("reworded", "fill", 'getByPlaceholder("Search products")', '<input type="search" id="q" name="q" placeholder="Search products"', '<input! type="search" id="q" name="q" placeholder="What are you looking for?"'),
  product("reworded", "fill", label("Quantity"), 'Quantity</label><input', "How many?</label><input!"),
  product("mark renamed", "read", css("#price"), '<p class="price" id="price"', '<p! class="price" id="unit-price"'),
  product("restyled", "see", css("h1.product-title"), '<h1 class="product-title"', '<h1! class="pdp-heading"'),
  product("reworded", "see", 'getByAltText("Mug from the side")', '<img src="mug.png" alt="Mug from the side"', '<img! src="mug.png" alt="Side view of the mug"'),
  product("reworded", "click", button("Write a review"), REVIEW, '<button! class="btn">Write your review</button>'),
  product("reworded", "click", button("Write a review"), REVIEW, '<button! class="btn">Rate this mug</button>'),
  product("mark renamed", "mask", css("#clock"), '<span id="clock">12:30:05', '<span! id="local-time">12:31:48'),
  product("removed", "click", button("Add to cart"), ADD, ""),
  product("removed", "click", css("#add-to-cart"), ADD, ""),
  product("replaced", "click", button("Add to cart"), ADD, '<button id="notify" class="btn btn-primary">Notify me</button>'),
  product("replaced", "click", button("Add to cart"), ADD, '<button id="add-to-cart" class="btn btn-primary" disabled>Out of stock</button>'),
  product("removed", "read", css("#price"), '<p class="price" id="price">$12.00</p>', ""),
  product("replaced", "see", text("Only 3 left"), "Only 3 left", "Only 0 left"),
  product("replaced", "click", link("Sign in"), '<a href="/login">Sign in', '<a href="/logout">Sign out'),

  login("reworded", "click", button("Log in"), LOG_IN, '<button! type="submit" class="submit">Sign in</button>'),
  login("retagged", "click", css("button[type=submit]"), LOG_IN, '<input! type="submit" class="submit" value="Log in">'),
  login("restyled", "click", css(".submit"), LOG_IN, '<div class="row"><button! type="submit" class="Button_root__x7Yq2"><span>Log in</span></button></div>'),
  login("reworded", "fill", label("Email"), 'Email</label><input id="email"', 'E-mail</label><input! id="email"'),
  login("reworded", "fill", label("Email"), 'Email</label><input id="email"', 'Username</label><input! id="email"'),
  login("mark renamed", "fill", css("#email"), 'for="email"', 'for="login-email"', '<input id="email"', '<input! id="login-email"'),
  login("mark renamed", "fill", css("input[name=password]"), '<input id="password" name="password"', '<input! id="password" name="user[password]"'),
  login("mark dropped", "fill", label("Email"), EMAIL, '<input! id="email" name="email" type="email" placeholder="Your address">'),
  login("mark dropped", "fill", 'getByPlaceholder("you@example.com")', EMAIL, '<label for="email">Email</label><input! id="email" name="email" type="email">'),
  login("reworded", "click", label("Remember me"), '<input type="checkbox" name="remember"> Remember me', '<input! type="checkbox" name="remember"> Keep me signed in'),
  login("retagged", "click", role("checkbox", "Remember me"), '<input type="checkbox"', '<input! role="switch" type="checkbox"'),
  login("reworded", "click", link("Forgot password?"), '<a href="/reset">Forgot password?', '<a! href="/reset">Reset your password'),
  login("reworded", "click", button("Continue with GitHub"), GITHUB, '<button! class="sso github">Sign in with GitHub</button>', "Continue with Google", "Sign in with Google"),
  login("restructured", "fill", css("//form/div[2]/input"), '<input id="password" name="password" type="password">', '<span class="reveal"><input! id="password" name="password" type="password"></span>'),
  login("scope renamed", "click", `${css("#login-form")}.${button("Log in")}`, 'id="login-form"', 'id="signin-form"', '<button type="submit"', '<button! type="submit"'),
  login("reworded", "see", role("heading", "Welcome back"), "<h1>Welcome back", "<h1!>Welcome, back again"),
  login("removed", "click", button("Continue with GitHub"), GITHUB, ""),
  login("replaced", "click", button("Continue with GitHub"), GITHUB, '<button class="sso gitlab">Continue with GitLab</button>'),
  login("removed", "fill", css("#email"), EMAIL, ""),
  login("removed", "click", button("Log in"), LOG_IN, ""),
  login("replaced", "click", label("Remember me"), 'name="remember"> Remember me', 'name="offers"> Send me offers'),

  admin("reworded", "click", button("New user"), '<button id="new-user">New user', '<button! id="new-user">Invite member'),
  admin("mark renamed", "click", css("#export"), '<button id="export"', '<button! id="download-users"'),
  admin("reworded", "click", button("Export CSV"), '<button id="export">Export CSV', '<button! id="export">Export'),
  admin("in a list", "click", inRow("Bo", button("Delete")), '<button class="danger" data-testid="delete-2"', '<button! class="danger" data-testid="delete-2"', ">Delete<", ">Remove<"),
  admin("in a list", "click", inRow("Cy", link("Edit")), '<a href="/users/3/edit"', '<a! href="/users/3/edit"', ">Edit<", ">Manage<"),
  admin("in a list", "click", testId("delete-2"), '<button class="danger" data-testid="delete-2"', '<button! class="danger" data-testid="delete-2"', 'testid="delete-', 'testid="remove-user-'),
  admin("in a list", "see", `${css(".user-row")}.nth(1)`, '<tr class="user-row"><td>Bo', '<tr! class="user-row"><td>Bo', "user-row", "member-row"),
  admin("in a list", "click", `${css(".danger")}.first()`, '<button class="danger" data-testid="delete-1"', '<button! class="danger" data-testid="delete-1"', '"danger"', '"btn-red"'),
  admin("reworded", "click", button("Next page"), '<button aria-label="Next page"', '<button! aria-label="Go to the following page"'),
  admin("restyled", "fill", css("input.filter"), '<input class="filter"', '<input! class="search-box"'),
  admin("restyled", "read", css(".page-count"), '<span class="page-count"', '<span! class="pager__label"'),
  admin("restyled", "read", css(".toast"), '<p role="status" class="toast"', '<p! role="status" class="snackbar"'),
  admin("reworded", "see", text("User saved"), '<p role="status" class="toast">User saved', '<p! role="status" class="toast">The user was saved'),
  admin("reworded", "click", link("Settings"), '<a href="/settings">Settings', '<a! href="/preferences">Preferences'),
  admin("retagged", "click", link("Billing"), '<a href="/billing">Billing</a>', "<button!>Billing</button>"),
  admin("removed", "click", button("Export CSV"), '<button id="export">Export CSV</button>', ""),
  admin("removed", "click", testId("delete-2"), userRow("Bo", 2), ""),
  admin("removed", "click", testId("delete-2"), userRow("Bo", 2), "", ">Delete<", ">Remove<"),
  admin("removed", "click", inRow("Bo", button("Delete")), '<button class="danger" data-testid="delete-2">Delete</button>', ""),
  admin("removed", "click", button("Next page"), '<button aria-label="Next page">&gt;</button>', ""),
  admin("replaced", "see", text("User saved"), "User saved", "User not saved"),
  admin("replaced", "click", inRow("Ada", button("Delete")), 'data-testid="delete-1">Delete', 'data-testid="suspend-1">Suspend'),

  checkout("reworded", "fill", label("Zip code"), "Zip code <input", "Postal code <input!"),
  checkout("reworded", "fill", label("Last name"), "Last name <input", "Surname <input!", "First name", "Given name"),
  checkout("mark renamed", "fill", css("[name=ship_first]"), '<input name="ship_first"', '<input! name="shipping[firstName]"', "ship_last", "shipping[lastName]"),
  checkout("reworded", "fill", label("Town"), "Town <input", "City <input!"),
  checkout("reworded", "click", label("Express"), '<input type="radio" name="speed" value="express"> Express', '<input! type="radio" name="speed" value="express"> Next day'),
  checkout("reworded", "fill", 'getByPlaceholder("Coupon code")', '<input id="coupon" placeholder="Coupon code"', '<input! id="promo" placeholder="Promo code"'),
  checkout("reworded", "click", button("Apply"), '<button id="apply">Apply', '<button! id="apply">Redeem'),
  checkout("mark renamed", "read", testId("total"), '<strong data-testid="total"', '<strong! data-testid="order-total"', '"subtotal"', '"order-subtotal"'),
  checkout("reworded", "click", button("Place order"), PLACE, '<button! class="pay" data-testid="place-order">Pay $29.00</button>'),
  checkout("mark dropped", "click", testId("place-order"), PLACE, '<button! class="pay">Place order</button>'),
  checkout("redesigned", "click", testId("place-order"), PLACE, '<footer><button! class="cta-lg" data-testid="checkout-submit">Place your order</button></footer>'),
  checkout("redesigned", "click", button("Place order"), PLACE, '<footer><button! class="cta-lg">Complete purchase</button></footer>'),
  checkout("scope renamed", "fill", `${css("#billing")}.${label("Street")}`, 'id="billing"', 'id="invoice"', "Street <input", "Street <input!"),
  checkout("now ambiguous", "click", button("Apply"), '<button id="apply">Apply</button>', '<button! id="apply">Apply</button><button id="gift">Apply gift card</button>'),
  checkout("restructured", "click", css(".actions > a"), '<a href="/cart">Back to cart</a>', '<span><a! href="/cart">Back to cart</a></span>'),
  checkout("removed", "fill", label("Last name"), '<label>Last name <input name="ship_last"></label>', ""),
  checkout("removed", "read", testId("total"), '<p>Total <strong data-testid="total">$29.00</strong></p>', ""),
  checkout("replaced", "click", label("Express"), 'value="express"> Express', 'value="pickup"> Collect in store'),
  checkout("replaced", "see", text("Free returns within 30 days"), "30 days", "14 days"),
  checkout("removed", "click", button("Place order"), PLACE, '<button class="pay" data-testid="place-order" hidden>Place order</button>'),

  editor("reworded", "click", role("tab", "Write"), '<button role="tab" id="tab-write">Write', '<button! role="tab" id="tab-write">Compose'),
  editor("retagged", "click", role("tab", "Preview"), '<button role="tab" id="tab-preview"', '<button! id="tab-preview"'),
  editor("generated marks", "fill", css('[id=":r1:"]'), '<input id=":r1:"', '<input! id=":r7:"', ":r2:", ":r8:"),
  editor("generated marks", "click", css(".css-a1b2c3"), SAVE, '<button! class="css-z9y8x7">Save</button>', "css-d4e5f6", "css-q1w2e3"),
  editor("reworded", "fill", label("Story"), '<textarea id=":r2:" name="body" aria-label="Story"', '<textarea! id=":r2:" name="body" aria-label="Your post"'),
  editor("reworded", "fill", label("Title"), '<input id=":r1:" aria-label="Title"', '<input! id=":r1:" aria-label="Headline"'),
  editor("reworded", "click", 'getByTitle("Bold")', '<button class="icon" title="Bold"', '<button! class="icon" title="Strong"'),
  editor("restyled", "click", css(".icon-trash"), '<button class="icon icon-trash"', '<button! class="icon lucide-bin"'),
  editor("reworded", "click", button("Discard"), '<button class="icon icon-trash" aria-label="Discard"', '<button! class="icon icon-trash" aria-label="Throw away"'),
  editor("now ambiguous", "click", button("Save"), SAVE, '<button class="css-k3l4">Save as copy</button><button! class="css-a1b2c3">Save</button>'),
  editor("scope renamed", "click", `${css(".modal")}.${button("Stay")}`, 'class="modal"', 'class="sheet"', '<button class="stay"', '<button! class="stay"'),
  editor("reworded", "click", `getByRole("dialog").${button("Stay")}`, '<button class="stay">Stay', '<button! class="stay">Keep editing'),
  editor("restyled", "mask", css(".saved-at"), '<time class="saved-at">Saved 10:42', '<time! class="autosave">Saved 11:07'),
  editor("removed", "click", css(".css-a1b2c3"), SAVE, ""),
  editor("replaced", "click", css(".css-d4e5f6"), '<button class="css-d4e5f6">Publish', '<button class="css-u7i8o9">Unpublish'),
  editor("removed", "click", 'getByTitle("Bold")', '<button class="icon" title="Bold">B</button>', ""),
  editor("removed", "fill", label("Title"), '<input id=":r1:" aria-label="Title" class="css-1x2y3z">', "", ":r2:", ":r1:"),
];
