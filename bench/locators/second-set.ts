// Written after the scoring was tuned, to measure it. The pages, the changes and the right answers are model-written.
import { button, changesOf, css, label, link, role, testId, text } from "./change.ts";

const bank = changesOf(`
<nav><ul><li><a href="/accounts">Accounts</a></li><li><a href="/payees">Payees</a></li><li><a href="/statements">Statements</a></li></ul></nav>
<main><h2>Make a transfer</h2><dl><dt>Available</dt><dd class="balance" data-testid="available">£1,204.10</dd><dt>Pending</dt><dd class="balance" data-testid="pending">£80.00</dd></dl>
<form name="transfer"><p><label for="src">From account</label><input id="src" name="source"></p>
<p><label for="dst">To account</label><input id="dst" name="target"></p>
<p><label for="amt">Amount</label><input id="amt" name="amount" class="money"></p>
<p><input name="memo" placeholder="Reference (optional)"></p>
<p><input type="checkbox" id="repeat"><label for="repeat">Repeat monthly</label></p>
<input type="submit" id="review" value="Review transfer"> <input type="reset" value="Clear form"></form>
<div role="alert" id="limit-warning">Daily limit is £5,000</div><small class="session">Session ends in 4:59</small></main>`);
const REVIEW = '<input type="submit" id="review" value="Review transfer">';
const AMOUNT = '<label for="amt">Amount</label><input id="amt" name="amount" class="money">';

const offer = (airline: string, code: string, fare: number): string =>
  `<div class="result-card"><h3>${airline}</h3><span class="fare">€${fare}</span><button class="pick" data-action="choose-${code}">Select</button><a href="/flights/${code}">Details</a></div>`;
const travel = changesOf(`
<header><button id="currency">EUR</button><button class="burger" aria-label="Open menu"></button></header>
<section aria-label="Trip"><input aria-label="Leaving from" id="origin"><button class="swap" title="Swap airports">⇄</button><input aria-label="Going to" id="destination">
<label><input type="radio" name="trip" value="return">Round trip</label><label><input type="radio" name="trip" value="single">One way</label>
<button data-testid="search-flights" class="MuiButton-root MuiButton-contained">Search flights</button></section>
<section id="results"><h2>3 flights found</h2>${offer("Nordic Air", "na", 120)}${offer("Sunwing", "sw", 95)}${offer("Alpine Jet", "aj", 180)}
<button class="more">Show more results</button></section>`);
const SEARCH =
  '<button data-testid="search-flights" class="MuiButton-root MuiButton-contained">Search flights</button>';
const card = (airline: string): string => `locator(".result-card", { hasText: "${airline}" })`;

const issue = changesOf(`
<div id="app"><div class="crumbs"><a href="/p/web">Website</a> / <a href="/p/web/issues">Issues</a></div>
<h1 data-testid="issue-title">Footer overlaps on mobile</h1><span class="badge state">Open</span>
<div class="bar"><div role="button" tabindex="0" class="watch">Watch</div><button class="assign" name="assign">Assign to me</button><button class="lock">Lock conversation</button></div>
<article><p>Happens below 400 pixels.</p><span class="ago">3 minutes ago</span><button class="reply">Reply</button></article>
<form class="composer"><textarea name="comment" placeholder="Leave a comment"></textarea>
<button name="close" formaction="/close">Close issue</button><button name="post" formaction="/comment" class="green">Comment</button></form>
<ul role="menu"><li role="menuitem" id="pin">Pin issue</li><li role="menuitem" id="move">Transfer issue</li><li role="menuitem" id="erase">Delete issue</li></ul></div>`);
const CLOSE = '<button name="close" formaction="/close">Close issue</button>';
const ASSIGN = '<button class="assign" name="assign">Assign to me</button>';

const account = changesOf(`
<main><section id="profile"><h2>Profile</h2><img class="avatar" src="/me.jpg" alt="Your photo" width="30" height="30"><button class="upload">Upload photo</button>
<label>Display name<input name="display"></label><label>Website<input name="url" type="url"></label><button class="save" id="save-profile">Save</button></section>
<section id="alerts"><h2>Notifications</h2><div><span id="l1">Weekly digest</span><button role="switch" aria-labelledby="l1" data-testid="digest"></button></div>
<div><span id="l2">Product news</span><button role="switch" aria-labelledby="l2" data-testid="news"></button></div><button class="save" id="save-alerts">Save</button></section>
<section id="security"><h2>Security</h2><a href="/2fa">Set up two-factor authentication</a><a href="/keys">API keys</a>
<button class="warn">Deactivate account</button></section><output id="result">Profile updated</output></main>`);

const clinic = changesOf(`
<main lang="de"><h1>Termin buchen</h1><ol class="steps"><li class="step done">Praxis</li><li class="step current">Zeit</li><li class="step">Bestätigung</li></ol>
<div class="slots"><button class="slot">09:00</button><button class="slot">09:30</button><button class="slot">10:00</button></div>
<div class="form-group"><label for="f1">Nachname</label><input id="f1" autocomplete="family-name"></div>
<div class="form-group"><label for="f2">Geburtsdatum</label><input id="f2" name="dob"></div>
<div class="form-group"><label for="f3">Versichertennummer</label><input id="f3" name="insurance"></div>
<label class="consent"><input type="checkbox" name="privacy">Ich stimme zu</label>
<footer><button class="ghost" id="zurueck">Zurück</button><button class="solid" id="weiter">Weiter</button></footer>
<p class="hint">Bitte bringen Sie Ihre Karte mit</p><a href="/kontakt">Kontakt</a></main>`);
const ONWARD = '<button class="solid" id="weiter">Weiter</button>';

// biome-ignore format: one change a line
export const SECOND_SET = [
  bank("reworded", "click", button("Review transfer"), REVIEW, '<input! type="submit" id="review" value="Check and confirm">'),
  bank("retagged", "click", css("input[type=submit]"), REVIEW, '<button! id="review">Review transfer</button>'),
  bank("redesigned", "click", css("#review"), REVIEW, '<div class="cta"><button! class="big">Review payment</button></div>'),
  bank("reworded", "click", button("Clear form"), '<input type="reset" value="Clear form"', '<input! type="reset" value="Start again"'),
  bank("reworded", "fill", label("To account"), "To account</label><input", "Recipient</label><input!", "From account", "Sender"),
  bank("generated marks", "fill", css("#amt"), AMOUNT, '<label for="mui-31">Amount</label><input! id="mui-31" name="amount" class="money">'),
  bank("restyled", "fill", css("input.money"), AMOUNT, '<label for="amt">Amount</label><span>£<input! id="amt" name="amount" class="currency-input"></span>'),
  bank("mark dropped", "fill", 'getByPlaceholder("Reference (optional)")', '<input name="memo" placeholder="Reference (optional)">', '<label>Reference <input! name="memo"></label>'),
  bank("reworded", "click", label("Repeat monthly"), '<input type="checkbox" id="repeat"><label for="repeat">Repeat monthly', '<input! type="checkbox" id="repeat"><label for="repeat">Make this a standing order'),
  bank("mark renamed", "read", testId("available"), '<dd class="balance" data-testid="available"', '<dd! class="balance" data-testid="balance-available"', '"pending"', '"balance-pending"'),
  bank("mark renamed", "see", css("#limit-warning"), '<div role="alert" id="limit-warning"', '<div! role="alert" id="notice"'),
  bank("reworded", "click", link("Payees"), '<a href="/payees">Payees', '<a! href="/payees">People you pay'),
  bank("restructured", "click", css("nav > ul > li > a[href='/statements']"), '<a href="/statements"', '<a! href="/statements"', "<ul>", "<div><ul>", "</ul>", "</ul></div>"),
  bank("reworded", "see", role("heading", "Make a transfer"), "<h2>Make a transfer", "<h2!>Transfer"),
  bank("restyled", "mask", css(".session"), '<small class="session">Session ends in 4:59', '<small! class="countdown">Session ends in 4:41'),
  bank("removed", "fill", label("To account"), '<p><label for="dst">To account</label><input id="dst" name="target"></p>', ""),
  bank("removed", "read", testId("available"), '<dt>Available</dt><dd class="balance" data-testid="available">£1,204.10</dd>', ""),
  bank("removed", "click", css("#review"), REVIEW, ""),
  bank("replaced", "see", text("Daily limit is £5,000"), "£5,000", "£500"),
  bank("replaced", "click", link("Statements"), '<a href="/statements">Statements', '<a href="/loans">Loans'),
  bank("replaced", "fill", label("Amount"), AMOUNT, '<label for="fee">Fee</label><input id="fee" name="fee" class="money">'),

  travel("reworded", "click", button("Search flights"), SEARCH, '<button! data-testid="search-flights" class="MuiButton-root MuiButton-contained">Explore</button>'),
  travel("mark dropped", "click", testId("search-flights"), SEARCH, '<button! class="MuiButton-root MuiButton-contained">Find flights</button>'),
  travel("restyled", "click", css(".MuiButton-contained"), SEARCH, '<button! data-testid="search-flights" class="chakra-button">Search flights</button>'),
  travel("reworded", "fill", label("Leaving from"), '<input aria-label="Leaving from"', '<input! aria-label="Departure airport"', "Going to", "Arrival airport"),
  travel("mark renamed", "fill", css("#destination"), '<input aria-label="Going to" id="destination"', '<input! aria-label="Going to" id="to"', '"origin"', '"from"'),
  travel("retagged", "fill", role("textbox", "Going to"), '<input aria-label="Going to"', '<input! role="combobox" aria-label="Going to"'),
  travel("reworded", "click", 'getByTitle("Swap airports")', '<button class="swap" title="Swap airports"', '<button! class="swap" aria-label="Swap origin and destination"'),
  travel("reworded", "click", label("Round trip"), '<input type="radio" name="trip" value="return">Round trip', '<input! type="radio" name="trip" value="return">Return'),
  travel("reworded", "click", button("Open menu"), '<button class="burger" aria-label="Open menu"', '<button! class="burger" aria-label="Menu"'),
  travel("in a list", "click", `${card("Sunwing")}.${button("Select")}`, '<button class="pick" data-action="choose-sw"', '<button! class="pick" data-action="choose-sw"', ">Select<", ">Book<"),
  travel("in a list", "click", `${link("Details")}.last()`, '<a href="/flights/aj"', '<a! href="/flights/aj"', ">Details<", ">More info<"),
  travel("in a list", "read", `${css(".fare")}.nth(1)`, '<span class="fare">€95', '<span! class="fare">€95', '"fare"', '"price"'),
  travel("scope renamed", "click", `${card("Alpine")}.${link("Details")}`, '<a href="/flights/aj"', '<a! href="/flights/aj"', "result-card", "flight-card"),
  travel("scope renamed", "click", `${css("#results")}.${button("Show more")}`, 'id="results"', 'id="flight-list"', '<button class="more"', '<button! class="more"'),
  travel("reworded", "click", button("Show more results"), '<button class="more">Show more results', '<button! class="more">Load more'),
  travel("moved", "click", css("header #currency"), '<button id="currency">EUR</button>', "", '<section id="results">', '<aside><button! id="currency">EUR</button></aside><section id="results">'),
  travel("removed", "click", css("[data-action=choose-sw]"), offer("Sunwing", "sw", 95), ""),
  travel("replaced", "click", css("[data-action=choose-sw]"), offer("Sunwing", "sw", 95), offer("Baltic Wings", "bw", 99)),
  travel("removed", "click", label("One way"), '<label><input type="radio" name="trip" value="single">One way</label>', ""),
  travel("replaced", "see", role("heading", "3 flights found"), "3 flights found", "No flights found"),
  travel("replaced", "click", button("Search flights"), SEARCH, '<button data-testid="search-hotels" class="MuiButton-root MuiButton-contained">Search hotels</button>'),
  travel("removed", "click", button("Show more results"), '<button class="more">Show more results</button>', ""),

  issue("retagged", "click", css("div.watch"), '<div role="button" tabindex="0" class="watch">Watch</div>', '<button! class="watch">Watch</button>'),
  issue("reworded", "click", button("Watch"), '<div role="button" tabindex="0" class="watch">Watch', '<div! role="button" tabindex="0" class="watch">Follow'),
  issue("reworded", "click", text("Assign to me"), ASSIGN, '<button! class="assign" name="assign">Assign yourself</button>'),
  issue("moved", "click", `${css(".bar")}.${button("Assign to me")}`, ASSIGN, "", "<article>", '<aside><button! class="assign" name="assign">Assign to me</button></aside><article>'),
  issue("reworded", "click", button("Lock conversation"), '<button class="lock">Lock conversation', '<button! class="lock">Lock'),
  issue("reworded", "click", button("Close issue"), CLOSE, '<button! name="close" formaction="/close">Mark as done</button>'),
  issue("restyled", "click", css("button.green"), '<button name="post" formaction="/comment" class="green"', '<button! name="post" formaction="/comment" class="accent"'),
  issue("now ambiguous", "click", button("Comment"), CLOSE, '<button name="close" formaction="/close">Close with comment</button>', '<button name="post"', '<button! name="post"'),
  issue("reworded", "fill", 'getByPlaceholder("Leave a comment")', '<textarea name="comment" placeholder="Leave a comment"', '<textarea! name="comment" placeholder="Add your thoughts"'),
  issue("mark renamed", "fill", css("textarea[name=comment]"), '<textarea name="comment"', '<textarea! name="body"'),
  issue("mark dropped", "read", testId("issue-title"), '<h1 data-testid="issue-title"', '<h1! class="title"'),
  issue("restyled", "read", css(".badge.state"), '<span class="badge state"', '<span! class="pill status"'),
  issue("restyled", "mask", css(".ago"), '<span class="ago">3 minutes ago</span>', '<time! class="when">an hour ago</time>'),
  issue("reworded", "click", role("menuitem", "Transfer issue"), '<li role="menuitem" id="move">Transfer issue', '<li! role="menuitem" id="move">Move to another project'),
  issue("retagged", "click", role("menuitem", "Pin issue"), '<li role="menuitem" id="pin">Pin issue</li>', '<li><button! id="pin">Pin issue</button></li>'),
  issue("reworded", "click", link("Issues"), '<a href="/p/web/issues">Issues', '<a! href="/p/web/tickets">Tickets'),
  issue("replaced", "click", button("Close issue"), CLOSE, '<button name="reopen" formaction="/reopen">Reopen issue</button>'),
  issue("removed", "click", role("menuitem", "Transfer issue"), '<li role="menuitem" id="move">Transfer issue</li>', ""),
  issue("replaced", "click", css("#erase"), 'id="erase">Delete issue', 'id="archive">Archive issue'),
  issue("replaced", "see", 'getByText("Open", { exact: true })', ">Open<", ">Closed<"),
  issue("removed", "click", css("button.reply"), '<button class="reply">Reply</button>', ""),

  account("reworded", "click", button("Upload photo"), '<button class="upload">Upload photo', '<button! class="upload">Upload a new photo'),
  account("redesigned", "click", button("Upload photo"), '<button class="upload">Upload photo</button>', '<a! href="#" class="edit-avatar">Change picture</a>'),
  account("reworded", "fill", label("Display name"), "Display name<input", "Nickname<input!"),
  account("mark renamed", "fill", css("[name=url]"), '<input name="url"', '<input! name="homepage"'),
  account("mark renamed", "click", css("#save-profile"), '<button class="save" id="save-profile"', '<button! class="save" id="profile-submit"', "save-alerts", "alerts-submit"),
  account("reworded", "click", `${css("#alerts")}.${button("Save")}`, '<button class="save" id="save-alerts">Save', '<button! class="save" id="save-alerts">Update'),
  account("scope renamed", "click", `${css("#profile")}.${button("Save")}`, 'id="profile"', 'id="public-profile"', '<button class="save" id="save-profile"', '<button! class="save" id="save-profile"'),
  account("reworded", "click", role("switch", "Weekly digest"), "Weekly digest</span><button", "Summary each week</span><button!"),
  account("retagged", "click", role("switch", "Product news"), '<button role="switch" aria-labelledby="l2" data-testid="news"></button>', '<input! type="checkbox" aria-labelledby="l2" data-testid="news">'),
  account("mark renamed", "click", testId("digest"), '<button role="switch" aria-labelledby="l1" data-testid="digest"', '<button! role="switch" aria-labelledby="l1" data-testid="toggle-0"', '"news"', '"toggle-1"'),
  account("reworded", "click", link("Set up two-factor"), '<a href="/2fa">Set up two-factor authentication', '<a! href="/2fa">Enable 2FA'),
  account("reworded", "click", link("API keys"), '<a href="/keys">API keys', '<a! href="/tokens">Access tokens'),
  account("reworded", "see", text("Profile updated"), '<output id="result">Profile updated', '<output! id="result">Your profile has been updated'),
  account("mark renamed", "read", css("#result"), '<output id="result"', '<output! id="flash"'),
  account("restyled", "mask", css("img.avatar"), '<img class="avatar"', '<img! class="rounded-full"'),
  account("removed", "click", css("#save-profile"), '<button class="save" id="save-profile">Save</button>', ""),
  account("removed", "click", testId("digest"), '<div><span id="l1">Weekly digest</span><button role="switch" aria-labelledby="l1" data-testid="digest"></button></div>', ""),
  account("replaced", "click", button("Deactivate account"), "Deactivate account", "Delete account"),
  account("replaced", "see", text("Profile updated"), "Profile updated", "Profile could not be updated"),
  account("replaced", "click", button("Upload photo"), '<button class="upload">Upload photo', '<button class="clear">Remove photo'),

  clinic("reworded", "click", button("Weiter"), ONWARD, '<button! class="solid" id="weiter">Fortfahren</button>'),
  clinic("translated", "click", button("Weiter"), ONWARD, '<button! class="solid" id="weiter">Next</button>', "Zurück<", "Back<", "Ich stimme zu", "I agree", "Bitte bringen Sie Ihre Karte mit", "Please bring your card"),
  clinic("translated", "fill", label("Geburtsdatum"), "Geburtsdatum</label><input", "Date of birth</label><input!", "Nachname", "Surname", "Versichertennummer", "Insurance number", "Termin buchen", "Book a visit"),
  clinic("mark renamed", "click", css("#zurueck"), '<button class="ghost" id="zurueck"', '<button! class="ghost" id="back"', '"weiter"', '"next"'),
  clinic("restyled", "click", css("button.solid"), ONWARD, '<button! class="filled" id="weiter">Weiter</button>'),
  clinic("reworded", "fill", label("Nachname"), "Nachname</label><input", "Familienname</label><input!"),
  clinic("generated marks", "fill", css("#f3"), '<input id="f3"', '<input! id="f3"', '"f1"', '"field-101"', '"f2"', '"field-102"', '"f3"', '"field-103"'),
  clinic("restructured", "fill", css(".form-group > input[name=dob]"), '<input id="f2" name="dob">', '<div class="picker"><input! id="f2" name="dob"></div>'),
  clinic("reworded", "click", label("Ich stimme zu"), '<input type="checkbox" name="privacy">Ich stimme zu', '<input! type="checkbox" name="privacy">Einverstanden'),
  clinic("reworded", "click", button("09:30"), '<button class="slot">09:30', '<button! class="slot">9.30 Uhr', "09:00", "9.00 Uhr", "10:00", "10.00 Uhr"),
  clinic("in a list", "click", `${css(".slot")}.first()`, '<button class="slot">09:00', '<button! class="slot">09:00', '"slot"', '"time"'),
  clinic("restyled", "read", css(".step.current"), '<li class="step current"', '<li! class="step is-active"'),
  clinic("retagged", "see", css("p.hint"), '<p class="hint">Bitte bringen Sie Ihre Karte mit</p>', '<div! class="hint">Bitte bringen Sie Ihre Karte mit</div>'),
  clinic("reworded", "click", link("Kontakt"), '<a href="/kontakt">Kontakt', '<a! href="/kontakt">Schreiben Sie uns'),
  clinic("removed", "click", button("09:30"), '<button class="slot">09:30</button>', ""),
  clinic("replaced", "click", button("10:00"), "10:00", "10:30"),
  clinic("removed", "click", css("#weiter"), ONWARD, ""),
  clinic("replaced", "click", button("Weiter"), ONWARD, '<button class="solid" id="abbrechen">Abbrechen</button>'),
  clinic("replaced", "see", text("Bitte bringen Sie Ihre Karte mit"), "Ihre Karte mit", "Ihre Karte nicht mit"),
];
