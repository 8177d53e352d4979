import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { edited } from "../../src/agent/tools/files.ts";
import { scrubbedAttachment } from "../../src/base/secrets/attachments.ts";
import { scrubbedJson, secretScrubber } from "../../src/base/secrets.ts";
import { clip } from "../../src/base/text.ts";
import { readZip, writeZip } from "../../src/base/zip.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";

function scrubberWith(files = {}, sources = {}) {
  const root = scratchFolder();
  writeFiles(root, files);
  return secretScrubber(root, Object.keys(files), sources);
}

const SECRET = "Zq7-made-up-4711";
const LONG = "mU9x2Lq7Vt4Rb8Nc1Kd6Hs3Wf5Jg0PyAeZoTiXuMvBn7Qw2E";
const PEM = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
const PEM_LINES = PEM.trim().split("\n").slice(1, -1);

describe("a secret is known by its form", () => {
  test.each([
    [`postgres://app:${SECRET}@db:5432/shop`, "postgres://app:[secret password]@db:5432/shop"],
    [`redis://:${SECRET}@cache`, "redis://:[secret password]@cache"],
    [`amqp://app:a@${SECRET}@mq`, "amqp://app:[secret password]@mq"],
    [`https://${LONG}@errors.invalid/1`, "https://[secret key]@errors.invalid/1"],
    [`Server=db;User Id=app;Password=${SECRET};`, "Server=db;User Id=app;Password=[secret password];"],
    [`Driver=x; Pwd={a;${SECRET}};Port=1`, "Driver=x; Pwd={[secret password]};Port=1"],
    [`AccountName=a;AccountKey=${LONG}==;`, "AccountName=a;AccountKey=[secret password];"],
    [`host=db password=${SECRET} dbname=shop`, "host=db password=[secret password] dbname=shop"],
    [`jdbc:mysql://db/shop?user=a&password=${SECRET}`, "jdbc:mysql://db/shop?user=a&password=[secret key]"],
    [`https://geo.invalid/?q=1&apiKey=${SECRET}&z=2`, "https://geo.invalid/?q=1&apiKey=[secret key]&z=2"],
    [`/file?X-Amz-Signature=${LONG}`, "/file?X-Amz-Signature=[secret key]"],
    [`Authorization: Bearer ${LONG}`, "Authorization: Bearer [secret credentials]"],
    [`use ${"gh"}p_${LONG.slice(0, 36)}.`, "use [secret token]."],
    [`${"AK"}IA${"MADEUP47".repeat(2)}`, "[secret token]"],
    [`PORT=3000\nDB_PASSWORD=${SECRET}\n`, "PORT=3000\nDB_PASSWORD=[secret value]\n"],
  ])("%s", (text, clean) => {
    const scrub = scrubberWith();
    expect(scrub(text)).toBe(clean);
    expect(scrub(clean)).toBe(clean);
  });

  test.each([
    ["as a file", PEM],
    ["in JSON", JSON.stringify({ key: PEM })],
    ["in JSON twice", JSON.stringify(JSON.stringify(PEM))],
    ["in a diff", PEM.replace(/^(.+)$/gm, "+   '$1\\n' +")],
    ["found by grep", PEM.replace(/^(?=.)/gm, "config/deploy.txt:12:")],
    ["on one line", PEM.replaceAll("\n", " ")],
    ["cut off", `${PEM.slice(0, 120)}…`],
  ])("a private key %s, and the text keeps its lines", (_, text) => {
    const clean = scrubberWith()(text);
    for (const line of PEM_LINES) expect(clean).not.toContain(line.slice(0, 12));
    expect(clean.split("\n")).toHaveLength(text.split("\n").length);
  });
});

test("the cut line of a private key is hidden, though it looks like a path", () => {
  expect(scrubberWith()(`${PEM.slice(0, 93)}/usr/local/bin…`)).not.toContain("local");
});

describe("a secret is known by where it is kept", () => {
  test.each([
    [".env.staging", `PAYMENT_SECRET=${SECRET}`],
    [".env", `export MAILER="${SECRET}"`],
    [".env", `# OLD_KEY=${SECRET}`],
    [".env.example", `API_KEY=${SECRET}`],
    [".env", `SQL='Server=db;Password=${SECRET};'`],
    [".env", `RPC_URL=https://chain.invalid/v2/${SECRET}`],
    [".envrc", `export TOKEN=${SECRET}`],
    [".npmrc", `//registry.invalid/:_authToken=${SECRET}`],
    [".netrc", `machine a login b password ${SECRET}`],
    ["local.json", JSON.stringify({ db: { password: SECRET } })],
    ["settings.xml", `<password>${SECRET}</password>`],
    ["licence.txt", `${SECRET}\n`],
  ])("%s: %s", (file, text) => {
    expect(scrubberWith({ [file]: text })(`got ${SECRET}!`)).toMatch(/^got \[secret [^\]]+\]!$/);
  });

  test("a line of a key file, without its header", () => {
    expect(scrubberWith({ "deploy.pem": PEM })(`deploy.pem:3:${PEM_LINES[1]}`)).toBe(
      "deploy.pem:3:[secret deploy.pem]",
    );
  });

  test("a variable that is passed on counts under any name, unless its value is an everyday one", () => {
    const passed = { LICENCE: "made-up-licence", BASE: "http://localhost:3000/api", MODE: "production" };
    const scrub = scrubberWith({}, { given: Object.entries(passed).map(([name, value]) => ({ name, value })) });
    expect(scrub(Object.values(passed).join(" "))).toBe("[secret LICENCE] http://localhost:3000/api production");
  });

  test("a weak password is hidden beside its user", () => {
    const scrub = scrubberWith({ ".env": "DB=mysql://app:hunter2@db/shop" });
    expect(scrub("mysql://app:hunter2@db/shop")).not.toContain("hunter2");
  });

  test.each([
    ["DB_PASSWORD=sunshine", "denied for sunshine, in sunshines", "denied for [secret DB_PASSWORD], in sunshines"],
    ["SMTP_PASS=s3cr.t!", '{"pass":"s3cr.t!"} s3crxt!', '{"pass":"[secret SMTP_PASS]"} s3crxt!'],
    ["CARD_PASS=4711", "CARD_PASS=4711, order 4711", "CARD_PASS=[secret CARD_PASS], order 4711"],
    [
      "API_KEY=k9z",
      `{ API_KEY: 'k9z' } \\"API_KEY\\":\\"k9z`,
      `{ API_KEY: '[secret API_KEY]' } \\"API_KEY\\":\\"[secret API_KEY]`,
    ],
    ["USE_TOKEN=true\nCACHE_KEY=v1", "USE_TOKEN=true CACHE_KEY=v1", "USE_TOKEN=true CACHE_KEY=v1"],
    ["DB_PASSWORD=postgres", "postgres", "postgres"],
    ["DB_USER=bookshop\nDB_PASSWORD=bookshop", "bookshop", "bookshop"],
    ["CACHE_KEY=products\nPASSWORD_EXPIRY=864000", "products 864000", "products 864000"],
  ])("a short or plain password: %j", (env, text, clean) => {
    expect(scrubberWith({ ".env": env })(text)).toBe(clean);
  });

  test.each([
    ["Vitest", `expected '${LONG.slice(0, 10)}…' to be 'x'`],
    ["pytest", `assert '${LONG.slice(0, 12)}...${LONG.slice(-13)}' == 'x'`],
    ["Node", `'${LONG.slice(0, 9)}'... 39 more characters`],
    ["JUnit", `expected:<${LONG.slice(0, 10)}[x]> but was:<${LONG.slice(0, 10)}[${LONG.slice(10)}]>`],
    ["clip", clip(LONG, 20)],
    ["a cut without a mark", LONG.slice(0, 20)],
  ])("shortened by %s", (_, text) => {
    const clean = scrubberWith({ ".env": `API_KEY=${LONG}` })(text);
    expect(clean).toContain("[secret API_KEY]");
    for (const part of [LONG.slice(0, 6), LONG.slice(-6)]) expect(clean).not.toContain(part);
  });

  test("escaped or encoded", () => {
    const value = `p"ä ss/${SECRET}`;
    const scrub = scrubberWith({}, { settings: [{ PASSWORD: value }] });
    expect(scrub(JSON.stringify(value))).toBe('"[secret PASSWORD]"');
    expect(scrub(encodeURIComponent(value))).toBe("[secret PASSWORD]");
    for (const user of ["a:", "ab:", "abc:"]) {
      expect(scrub(Buffer.from(user + value).toString("base64"))).toMatch(/^.{0,8}\[secret PASSWORD\].{0,4}$/);
    }
  });

  test("whatever stands around it", () => {
    const scrub = scrubberWith({ ".env": `A_KEY=${SECRET}\nB_KEY=${SECRET.slice(0, 9)}x\nC_KEY=Ab3-Ab3-` });
    const part = fc.oneof(fc.string(), fc.constantFrom(SECRET, SECRET.slice(0, 9), "Ab3-", "Ab3-Ab3-", "x"));
    fc.assert(fc.property(fc.array(part), (parts) => !/Zq7-made-up-4711|Ab3-Ab3-/.test(scrub(parts.join("")))));
  });
});

describe("honest text stays as it is", () => {
  const SETTINGS = {
    PORT: "3000",
    NODE_ENV: "test",
    LOG_LEVEL: "development",
    REGION: "ap-southeast-2",
    APP_NAME: "my-shop-frontend",
    AUTH_URL: "http://localhost:3000/auth/sign-in",
    TOKEN_FILE: "config/token.txt",
    TOKEN_TTL: "86400000",
    MAIL_FROM: "shop2024@example.com",
    SINCE: "2024-01-01T00:00:00Z",
    DATABASE_URL: "postgres://postgres:postgres@localhost:5432/shop_test",
  };
  const env = [...Object.entries(SETTINGS), ["JWT_SECRET", "secret-for-development-only"]].map((pair) =>
    pair.join("="),
  );

  test.each([
    ...Object.values(SETTINGS),
    "npm run build-for-development",
    "`postgres://${user}:${password}@${host}`",
    "fetch(`/v1?api_key=${apiKey}&page_token=abc123def456`)",
    "connect(host=host, password=settings.DB_PASSWORD, pwd=read_pw2())",
    'login({ user: "ann", password: "Correct-Horse-1" })',
    "/items?key=createdAt&token=undefined",
    "API_KEY=process.env.KEY_2024",
    'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return parsePrivateKeyBlock(pem);',
    '"-----BEGIN PRIVATE KEY-----\\n" + base64EncodedKey + "\\n-----END PRIVATE KEY-----"',
    "task-0123456789-0123456789-0123456789 in e3550da0e3550da0e3550da0e3550da0e3550da0",
  ])("%s", (text) => {
    expect(scrubberWith({ ".env.test": env.join("\n") })(text)).toBe(text);
  });

  test("a test's name changes only for a certain secret", () => {
    const scrub = scrubberWith({ ".env": `API_KEY=${LONG}` });
    const name = `parses postgres://app:${SECRET}@db`;
    expect(scrubbedJson([{ id: name, message: name }, { id: `sends ${LONG}` }], scrub)).toEqual([
      { id: name, message: "parses postgres://app:[secret password]@db" },
      { id: "sends [secret API_KEY]" },
    ]);
  });
});

describe("a trace", () => {
  const zipOf = (files) => writeZip(Object.entries(files).map(([name, text]) => ({ name, bytes: Buffer.from(text) })));
  const PICTURE = Buffer.from([0xff, 0xd8, 0, 1]);

  test("loses what was typed, its cookies and its logins, and stays readable", async () => {
    const headers = [
      { name: "Cookie", value: "theme=dark; sid=made-up-Sid-1" },
      { name: "Set-Cookie", value: "next=made-up-Next-2; Path=/; SameSite=Strict" },
      { name: "X-Api-Key", value: "made-up-Header-3" },
      { name: "Accept", value: "text/html,application/xml" },
    ];
    const options = {
      httpCredentials: { password: "made-up-Basic-4" },
      cookies: [{ name: "a", value: "made-up-Jar-5" }],
    };
    const trace = await zipOf({
      "0-trace.trace": `${JSON.stringify({ options })}\n${JSON.stringify({ params: { value: `\n"${SECRET}` } })}\n`,
      "0-trace.network": JSON.stringify({ snapshot: { request: { headers } } }),
      "resources/ü.json": '{"session":"made-up-Next-2"}',
      "resources/page.jpeg": PICTURE,
    });
    const entries = await readZip(await scrubbedAttachment(trace, scrubberWith({ ".env": `PW_KEY=${SECRET}` })), 1e6);
    const [events, network, body] = entries
      .slice(0, 3)
      .map(({ bytes }) => String(bytes).trim().split("\n").map(JSON.parse));

    expect(JSON.stringify([events, network, body])).not.toContain("made-up");
    expect(events[1].params.value).toBe('\n"[secret PW_KEY]');
    expect(network[0].snapshot.request.headers.map(({ value }) => value)).toEqual([
      "theme=dark; sid=[secret Cookie]",
      "next=[secret Set-Cookie]; Path=/; SameSite=Strict",
      "[secret X-Api-Key]",
      "text/html,application/xml",
    ]);
    expect(entries.slice(2)).toMatchObject([{ name: "resources/ü.json" }, { bytes: PICTURE }]);
  });

  test("is kept as it is with no secret, and left out if it cannot be searched", async () => {
    const trace = await zipOf({ "test.trace": '{"a": 1}\n' });
    expect(await scrubbedAttachment(trace, scrubberWith())).toBe(trace);
    expect(String(await scrubbedAttachment(trace.subarray(0, -9), scrubberWith()))).toContain("was left out");
  });
});

describe("a model's edit", () => {
  const source = `const a = "pg://u:${SECRET}@one";\nconst b = "pg://u:${LONG}@two";\n`;
  function setUp() {
    const scrub = scrubberWith({ ".env": "API_KEY=Elsewhere-0815" }, { numbered: true });
    const edit = (oldText, newText) => edited("db.js", Buffer.from(source), { oldText, newText }, scrub).toString();
    return { scrub, edit, seen: scrub(source) };
  }

  test("gets the file's own secrets back", () => {
    const { edit, seen } = setUp();
    expect(edit("[secret password #2]@two", "[secret password #2]@three")).toBe(source.replace("two", "three"));
    expect(edit(undefined, `${seen}// more\n`)).toBe(`${source}// more\n`);
  });

  test("cannot bring in a secret, or a placeholder, from elsewhere", () => {
    const { scrub, edit } = setUp();
    expect(() => edit("one", scrub("Elsewhere-0815"))).toThrow(/cannot be written into db.js/);
  });
});

// Quadratic time would take hours on each of these, far past the test's time limit.
test.each([
  "a",
  " ",
  "://a:",
  "?key=",
  "&a",
  ";password=",
  ";pwd={",
  "password=a.",
  "sk-",
  "Bearer a",
  "A_KEY=",
  "A",
  "-----BEGIN PRIVATE KEY-----",
  `-----BEGIN PRIVATE KEY-----\n${LONG}\n`,
  "\\",
  "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa ",
])("a megabyte of %j is scrubbed to its end", (unit) => {
  const scrub = scrubberWith({ ".env": `A_KEY=${"a".repeat(200)}b\nB_KEY=${SECRET}` });
  const text = `-----BEGIN PRIVATE KEY-----;pwd=${unit.repeat(2 ** 20 / unit.length)} ${SECRET}`;
  expect(scrub(text).slice(-15)).toBe(" [secret B_KEY]");
});
