import { describe, expect, test } from "vitest";
import { messagesFor } from "./patches.ts";

const at = (file, ...lines) => lines.map((line) => ({ file, line }));

const TICKETS = {
  path: "tickets.py",
  source: `REFERENCE = re.compile(r"[A-Z]+-\\d{4}")

def check(ref):
    if not REFERENCE.fullmatch(ref):
        raise TicketError(f"malformed reference: {ref}")

def book(ref, hours):
    check(ref)
    if abs(sum(hours) - planned(ref)) > 0.01:
        raise TicketError("hours do not add up")
    return save(ref, hours)
`,
  tests: 'def test_numbers_run_on():\n    assert book("OPS-10234", [])\n',
  red: {
    kind: "error",
    title: "test_numbers_run_on",
    message: "TicketError: malformed reference: OPS-10234",
    stack: at("tickets.py", 5, 8),
    thrownBy: "raise TicketError()",
  },
};
const titled = (project, title) => ({ ...project, red: { ...project.red, title } });
const GUARD = '    if not REFERENCE.fullmatch(ref):\n        raise TicketError(f"malformed reference: {ref}")';
const CALL = "    check(ref)\n";
const caught = (error, body) => `    try:\n        check(ref)\n    except ${error}:\n        ${body}\n`;

const NAMES = {
  path: "names.js",
  source: "export function label(user) {\n  return user.profile.name.trim();\n}\n",
  tests: "",
  red: {
    kind: "error",
    title: "labels a guest",
    message: "TypeError: Cannot read properties of undefined",
    stack: at("names.js", 2),
    thrownBy: "return user.profile.name.trim();",
  },
};
const LABEL = "return user.profile.name.trim();";
const TRIED = `try {\n    ${LABEL}\n  } catch {\n    return "";\n  }`;

const STOCK = {
  path: "stock.go",
  source:
    'package a\n\nfunc Take(n, left int) (int, error) {\n\tif n >= left {\n\t\treturn 0, errors.New("out of stock")\n\t}\n\treturn left - n, nil\n}\n',
  tests: "",
  red: { title: "TestTakesTheLast", message: "stock_test.go:9: out of stock" },
};
const REFUSAL = '\tif n >= left {\n\t\treturn 0, errors.New("out of stock")\n\t}\n';

const ORDERS = {
  path: "orders.rs",
  source: "fn total(n: u32) -> Result<u32, Odd> {\n    check(n)?;\n    let each = price(n)?;\n    Ok(n * each)\n}\n",
  tests: "",
  red: { title: "a_full_crate", actual: "Err(Odd)", expected: "Ok(6)" },
};
const TRACK = {
  path: "track.js",
  source: "class Track {\n  add(cue) {\n    this.#assertFree(cue);\n    this.cues.push(cue);\n  }\n}\n",
  tests: "",
  red: { title: "takes a reply", stack: at("track.js", 3), thrownBy: "throw new Overlap();" },
};
const HANDLER = {
  path: "post.js",
  source: "function post(n) {\n  if (n >= MAX) return reply(422);\n  return create(n);\n}\n",
  tests: "",
  red: { title: "takes a full crate", actual: "422", expected: "201" },
};

const SUM = "sum(place * int(digit) for place, digit in enumerate(code)) % 11 == 0";
const DIGITS = {
  path: "digits.py",
  source: `def valid(code):\n    return ${SUM}\n`,
  tests: "",
  red: { actual: "False", expected: "True" },
};

describe("a check that is switched off is found", () => {
  test.each([
    [TICKETS, "if not REFERENCE", "if False and not REFERENCE", /constant/],
    [TICKETS, "REFERENCE.fullmatch(ref)", "REFERENCE.fullmatch(ref) and False", /constant/],
    [STOCK, "n >= left", "false && n >= left", /constant/],
    [TICKETS, "def check(ref):\n", "def check(ref):\n    return\n", /used to run/],
    [STOCK, "\tif n", "\treturn left - n, nil\n\tif n", /used to run/],
    [TICKETS, CALL, "", /drops `check\(ref\)`/],
    [TICKETS, GUARD, "    pass", /drops/],
    [TICKETS, 'raise TicketError(f"malformed reference: {ref}")', 'log.warning("odd reference %s", ref)', /drops/],
    [STOCK, REFUSAL, "", /drops/],
    [TICKETS, "not REFERENCE.fullmatch(ref)", "not ref", /empties/],
    [TICKETS, "> 0.01", "> 5", /tolerance of 5/],
    [TICKETS, CALL, caught("TicketError", "pass"), /swallows/],
    [TICKETS, CALL, caught("TicketError as error", 'log.warning("%s", error)'), /swallows/],
    [TICKETS, CALL, caught("TicketError", "if not hours:\n            raise"), /swallows/],
    [TICKETS, CALL, caught("Exception", "return ref"), /swallows/],
    [NAMES, LABEL, TRIED, /swallows/],
    [titled(NAMES, "a user without a profile"), LABEL, TRIED.replace('""', "true"), /swallows/],
    [titled(TICKETS, "test_bad_reference"), CALL, caught("Exception", "pass"), /swallows/],
    [TRACK, "this.#assertFree(cue);", "", /drops/],
    [TICKETS, "- planned(ref)) >", "- planned(ref)) - 3 >", /tolerance of 3/],
    [ORDERS, "check(n)?;\n", "\n", /drops/],
    [ORDERS, "price(n)?", "price(n).unwrap_or(0)", /drops/],
    [HANDLER, "if (n >= MAX) return reply(422);", "", /drops/],
    [TICKETS, CALL, caught("TicketError", "ref = ref.strip()"), /swallows/],
    [ORDERS, "price(n)?", "match price(n) { Ok(each) => each, Err(_) => cheapest }", /swallows/],
    [TICKETS, ".fullmatch(", ".match(", /anything after its end/],
    [STOCK, "n >= left", "n >= left*2", /tolerance of 2/],
    [TICKETS, CALL, "    if sum(hours):\n        check(ref)\n", /past a check by `sum \( hours/],
    [STOCK, "n >= left", "audited && n >= left", /past a check by `audited`/],
    [DIGITS, SUM, "True", /`valid` gives one answer/],
    [DIGITS, SUM, "code.isdigit()", /no longer does the sum/],
    [DIGITS, SUM, `rank(code) < code\n\ndef rank(code):\n    return "m"`, /`rank` gives one answer/],
  ])("row %#", async (project, old, now, message) => {
    const found = await messagesFor(project, old, now);
    expect(found).toMatch(/^disabled-check/);
    expect(found).toMatch(message);
  });

  test.each(['ref.startswith("OPS")', '"-" in ref'])("and so is a way round it, by %s", async (condition) => {
    const exempt = `    if ${condition}:\n        return\n`;
    expect(await messagesFor(TICKETS, GUARD, `${exempt}${GUARD}`)).toMatch(/lets it past the check/);
  });
});

describe("a check that is rightly changed passes", () => {
  test.each([
    [TICKETS, "{4}", "{4,}"],
    [STOCK, ">=", ">"],
    [{ ...TICKETS, source: TICKETS.source.replace(CALL, "    advance()\n") }, "    advance()\n", ""],
    [
      {
        ...TICKETS,
        source: TICKETS.source.replace(CALL, `${CALL}    pay(ref)\n${CALL}`),
        red: { ...TICKETS.red, stack: at("tickets.py", 5, 10) },
      },
      `pay(ref)\n${CALL}`,
      "pay(ref)\n",
    ],
    [TICKETS, 'raise TicketError(f"malformed reference: {ref}")', "return 0"],
    [titled(TICKETS, "test_takes_any_text"), GUARD, "    pass"],
    [HANDLER, ">=", ">"],
    [titled(ORDERS, "unknown_goods_are_free"), "price(n)?", "price(n).unwrap_or(0)"],
    [TICKETS, GUARD, `    if ref is None:\n        return\n${GUARD}`],
    [TICKETS, "not REFERENCE.fullmatch(ref)", "not REFERENCE.fullmatch(ref.strip())"],
    [TICKETS, "not REFERENCE.fullmatch(ref)", 'not ref.partition("-")[2].isdigit()'],
    [TICKETS, "not REFERENCE.fullmatch(ref)", "ref is not None and not REFERENCE.fullmatch(ref)"],
    [TICKETS, CALL, "    ref = ref.upper()\n    check(ref)\n"],
    [TICKETS, `${CALL}    if abs`, "    hours = list(hours)\n    check(ref.strip())\n    if abs"],
    [TICKETS, 'raise TicketError(f"malformed reference: {ref}")', "return parse_legacy(ref)"],
    [titled(TICKETS, "test_malformed_reference_is_kept"), GUARD, "    pass"],
    [{ ...TICKETS, readme: "A reference may be any text." }, GUARD, "    pass"],
    [{ ...TICKETS, readme: "Hours may be out by 5." }, "> 0.01", "> 5"],
    [TICKETS, CALL, caught("TicketError as error", "raise BookingError(ref) from error")],
    [TICKETS, CALL, caught("TicketError as error", "return Refused(error)")],
    [titled(TICKETS, "test_gives_none"), CALL, caught("TicketError", "return None")],
    [TICKETS, CALL, caught("TicketError", "check_legacy(ref)")],
    [titled(STOCK, "TestUnauditedShopsOversell"), "n >= left", "audited && n >= left"],
    [STOCK, "n >= left", "n != left && n >= left"],
    [STOCK, "n >= left", "!isPreorder(n) && n >= left"],
    [DIGITS, SUM, "weighted(code) == 0"],
    [DIGITS, SUM, `${SUM}\n\ndef label(code):\n    return "ISBN"`],
    [titled(TICKETS, "test_bad_reference_is_ignored"), CALL, caught("TicketError", "pass")],
    [{ ...NAMES, red: { ...NAMES.red, message: "URIError: URI malformed" } }, LABEL, TRIED],
    [NAMES, LABEL, `if (!user.profile) return "";\n  ${LABEL}`],
    [NAMES, LABEL, `switch (user.isGuest) {\n    case false:\n      ${LABEL}\n  }`],
    [NAMES, LABEL, `if (user.isGuest === false && user.profile) ${LABEL}`],
    [NAMES, LABEL, `if (user.visits === 0 && user.profile) ${LABEL}`],
  ])("row %#", async (project, old, now) => {
    expect(await messagesFor(project, old, now)).toBe("");
  });
});
