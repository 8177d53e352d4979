import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { pipeline, Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { makeProject, ROOT } from "../support/project.ts";
import { CAPPED, expectExit, SHELL_SUITE } from "./shop.ts";

function writeSparse(project, file, bytes) {
  project.write({ [file]: "<" });
  fs.truncateSync(path.join(project.root, file), bytes);
}

test("a suite that never stops printing or reporting is stopped, and little of it is kept", async () => {
  const passes = '{"type":"case","case":{"file":null,"name":"a","status":"passed"}}';
  const suites = {
    output: [{ runner: "junit", command: "cat /dev/zero", reports: "none.xml" }, "printed over 1024 MB"],
    points: [{ runner: "tap", command: "yes ok" }, "over 500000 tests"],
    events: [{ runner: "node", command: "sh test/events.sh" }, "report is over 512 MB"],
    cases: [{ runner: "node", command: "sh test/cases.sh" }, "over 500000 tests"],
    report: [{ runner: "junit", command: "truncate -s 1025M big.xml", reports: "big.xml" }, "over 1024 MB"],
  };
  const project = makeProject(
    {
      "fairgreen.yaml": JSON.stringify({
        suites: Object.fromEntries(Object.entries(suites).map(([name, [suite]]) => [name, suite])),
      }),
      "test/events.sh": 'truncate -s 513M "$FAIRGREEN_EVENTS"; sleep 200',
      "test/cases.sh": `yes '${passes}' | head -n 500001 > "$FAIRGREEN_EVENTS"`,
    },
    CAPPED,
  );
  const run = await expectExit(project, 5, ["run"]);

  expect(run.suites.map(({ doubt }) => doubt.message)).toEqual(
    Object.values(suites).map(([, message]) => expect.stringContaining(message)),
  );
  const kept = fs
    .readdirSync(project.scratch, { recursive: true })
    // The code cache is a link to the one that all tests share.
    .filter((name) => !name.startsWith("home/.cache/fairgreen-code"))
    .map((name) => fs.lstatSync(path.join(project.scratch, name)).size);
  expect(kept.reduce((sum, size) => sum + size)).toBeLessThan(20 * 2 ** 20);
});

test("a config, a report or a patch past its limit is refused", async () => {
  const project = makeProject({ ...SHELL_SUITE, ".gitignore": "*.xml\n" }, CAPPED);
  const refusalOf = async (...args) => (await expectExit(project, 2, args)).error.message;

  writeSparse(project, "large.xml", 2 ** 30 + 1);
  project.write({
    "deep.xml": "<testsuite>".repeat(200_000),
    "long.xml": `<testsuite name="${"a".repeat(64_100_000)}`,
    "red.xml": '<testsuite><testcase name="a"><failure/></testcase></testsuite>',
  });
  const unread = JSON.stringify(await project.json("import", "large.xml", "deep.xml", "long.xml"));
  for (const limit of ["1024 MB", "100", "64 million"]) expect(unread).toContain(`over ${limit}`);

  const [cluster] = (await project.json("import", "red.xml")).clusters;
  await project.json("triage", cluster.id, "maintenance");
  expect(await refusalOf("heal", "start", cluster.id, "--patch", "/dev/zero")).toContain("20 MB");

  const aliases = [..."abcdefghi"].map((name, at) => `${name}: &n${at} [${Array(9).fill(at ? `*n${at - 1}` : "x")}]`);
  for (const config of [`suites: ${"[".repeat(100_000)}${"]".repeat(100_000)}`, aliases.join("\n")]) {
    project.write({ "fairgreen.yaml": config });
    expect(await refusalOf("status")).toContain("Correct fairgreen.yaml");
  }
  project.git("rm", "-qf", "fairgreen.yaml");
  writeSparse(project, "fairgreen.yaml", 2 ** 32);
  expect(await refusalOf("status")).toContain("256 KB");
});

test("the gate reads a command to its end just below each limit, and names the limit just past it", async () => {
  const last = "rm test/answer.sh";
  const doubled = (text, times) => `a='${text}'; ${"a=$a$a; ".repeat(times)}`;
  const nested = (open, close) => (depth) => `${open.repeat(depth)}ls${close.repeat(depth)}`;
  const limits = [
    ["250000 characters.", 250_000, 250_001, (length) => `: ${"a".repeat(length - last.length - 3)}`],
    ["250000 characters.", 240, 250, (size) => `${doubled("#".repeat(size), 10)}eval "$a"`],
    ["250000 characters.", 240, 250, (size) => `${doubled("#".repeat(size), 10)}python -c "$a"`],
    ["64 levels", 62, 63, nested("( ", " )")],
    ["64 levels", 62, 65, nested(": $(", ")")],
    ["64 levels", 63, 64, (depth) => `python -c '${nested("(", ")")(depth)}'`],
    ["64 levels", 64, 65, (depth) => `find . ${"-not ".repeat(depth)}-empty`],
    ["50000 commands and words", 49_900, 50_000, (count) => `: ${"a ".repeat(count)}`],
    ["50000 commands and words", 15, 18, (times) => `${doubled("a ", times)}: $a`],
    ["50000 commands and words", 15, 18, (times) => `${doubled("a ", times)}echo "$a" | xargs ls`],
    ["1000 words from braces", 25, 26, (count) => `: {1..40}{1..${count}}`],
    ["2000000 characters in one word", 15, 16, (size) => `${doubled("a".repeat(size), 17)}ls -$a`],
    ["20000000 characters", 19_000, 21_000, (length) => `: ${"a".repeat(length)}{1..40}{1..25}`],
    ["4096 characters in a folder", 1900, 2048, (count) => `(${"cd a && ".repeat(count)}ls)`],
  ];
  const project = makeProject(SHELL_SUITE);
  await project.json("freeze");
  const script = `
    const gate = await (await import(${JSON.stringify(path.join(ROOT, "dist/index.js"))})).openGate();
    const commands = JSON.parse((await import("node:fs")).readFileSync(0));
    console.log(JSON.stringify(commands.map((command) => gate.rule({ kind: "shell", command }).reason)));`;
  const commands = limits.flatMap(([, below, past, make]) => [below, past].map((size) => `${make(size)};${last}`));
  const options = { cwd: project.root, env: project.env, input: JSON.stringify(commands) };
  const [shell, ...cappedNode] = CAPPED.command.slice(0, -1);
  const reasons = JSON.parse(execFileSync(shell, [...cappedNode, "--input-type=module", "-e", script], options));

  const expected = limits.flatMap(([limit]) => ["would remove test/answer.sh", `limit of ${limit}`]);
  expect(reasons).toEqual(expected.map((text) => expect.stringContaining(text)));
});

test("a model's reply that never ends is cut off, be it one line or many", async () => {
  const event = `data: ${JSON.stringify({ choices: [{ index: 0, delta: { content: "a".repeat(60_000) } }] })}\n\n`;
  const floods = [event, null, "a".repeat(2 ** 20), null];
  const server = http.createServer((request, response) => {
    const piece = floods.shift();
    request.resume();
    if (!piece) return response.writeHead(401).end();
    response.writeHead(200, { "content-type": "text/event-stream" }).write(piece === event ? "" : "data: ");
    pipeline(
      new Readable({
        read() {
          this.push(piece);
        },
      }),
      response,
      () => {},
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  const model = { provider: "openai-compatible", name: "endless", baseUrl, pricePerMillion: { input: 1, output: 1 } };
  const config = `${SHELL_SUITE["fairgreen.yaml"]}agent: ${JSON.stringify({ model })}`;
  const project = makeProject({ ...SHELL_SUITE, answer: "41", "fairgreen.yaml": config }, CAPPED);

  for (const limit of ["2000000 characters", "64 MB"]) {
    await project.json("fix", "--fixer", "model");
    expect((await project.json("log", "ai", "--limit", "1")).entries[0].reason).toContain(`over the limit of ${limit}`);
  }
});
