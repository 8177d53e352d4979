import fs from "node:fs";
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { CAPPED } from "../robust/shop.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { rawRequest } from "./raw-request.ts";

const MEGABYTE = Buffer.alloc(2 ** 20, "a");
const FORM = { "content-type": "multipart/form-data; boundary=cut" };
const END = "\r\n--cut--\r\n";

const part = (field, name) =>
  `\r\n--cut\r\nContent-Disposition: form-data; name="${field}"; filename="${name}"\r\n\r\n`;
const REPORT = `${part("report", "junit.xml")}<testsuite><testcase name="adds"/></testsuite>`;

function* endless(start, piece) {
  yield start;
  for (;;) yield piece;
}

test("under a cap on memory and time, the API refuses a body past its limit, and takes one below it", async () => {
  const project = makeProject({}, CAPPED);
  const { port, admin, stop } = await startServer(project);
  const authorization = `Bearer ${admin.token}`;
  /** Each piece is a chunk, and no length is announced. */
  const send = async (address, pieces, extra = {}) => {
    const headers = { authorization, connection: "keep-alive", ...extra };
    const { status, body } = await rawRequest(port, { method: "POST", path: `/api${address}`, headers }, (request) => {
      request.flushHeaders();
      if (pieces) Readable.from(pieces).pipe(request);
    });
    const { error, verdict = "" } = JSON.parse(body);
    return `${status} ${error?.message ?? verdict}`;
  };

  expect(await send("/members", null, { "content-length": 2 ** 20 + 1 })).toMatch(/^413 .* over 1 MB/);
  expect(await send("/members", endless('{"name":"', MEGABYTE))).toMatch(/^413 .* over 1 MB/);
  const malformed = [
    `${"[".repeat(500_000)}${"]".repeat(500_000)}`,
    `${'{"name":'.repeat(110_000)}1${"}".repeat(110_000)}`,
    "[".repeat(2 ** 20),
    JSON.stringify({ name: "\\".repeat(400_000), role: "viewer" }),
    `{"name":"a","role":"viewer",${Array.from({ length: 100_000 }, (_, key) => `"${key}":0`)}}`,
  ];
  for (const body of malformed) expect(await send("/members", [body])).toMatch(/^400 .{1,600}$/s);
  expect(await send("/members", ['\uFEFF{"name":"a",', '"role":"viewer"}'])).toBe("201 ");

  expect(await send("/imports", null, { "content-length": 100 * 2 ** 20 + 1 })).toMatch(/^413 .* over 100 MB/);
  expect(await send("/imports", endless("<testsuite>", MEGABYTE))).toMatch(/^413 .* over 100 MB/);
  expect(await send("/imports", endless(REPORT, MEGABYTE), FORM)).toMatch(/^413 .* over 100 MB/);
  const tinyFiles = part("attachment", "a.txt").repeat(1000);
  expect(await send("/imports", [REPORT, ...Array(6).fill(tinyFiles), END], FORM)).toMatch(/^413 .* over 5000 files/);
  // A form that is read only in part could lose its red report.
  for (const form of [
    [REPORT],
    [REPORT, "\r\n--cut\r\nX: y\r\n\r\n", END],
    ["--cut\r\nX: ", ...Array(5).fill(MEGABYTE)],
  ]) {
    expect(await send("/imports", form, FORM)).toMatch(/^400 The form/);
  }

  const hangUp = (request) => request.write(MEGABYTE, () => request.destroy());
  await expect(
    rawRequest(port, { method: "POST", path: "/api/imports", headers: { authorization } }, hangUp),
  ).rejects.toThrow();

  const video = [part("attachment", "video.webm"), ...Array(33).fill(MEGABYTE)];
  const shards = [1, 2, 3].map((shard) =>
    send(`/imports?branch=b${shard}`, [REPORT, ...video, ...video, ...video, END], FORM),
  );
  expect(await Promise.all(shards)).toEqual(["201 green", "201 green", "201 green"]);
  expect((await admin.get("/runs")).runs).toHaveLength(3);
  expect(fs.readdirSync(project.env.TMPDIR).filter((name) => name.includes("upload"))).toEqual([]);
  expect((await stop()).stderr).not.toContain('"level":"error"');
});

test("uploads past the 32nd are told to come back, and slow senders hold up no import", async () => {
  const project = makeProject({}, CAPPED);
  const { port, admin } = await startServer(project);
  const headers = { authorization: `Bearer ${admin.token}`, ...FORM };
  const senders = [];
  const replies = Array.from({ length: 33 }, (_, number) =>
    rawRequest(port, { method: "POST", path: "/api/imports", headers }, (request) => {
      senders[number] = request;
      request.write(REPORT);
    }).then((reply) => ({ ...reply, number })),
  );
  const refused = await Promise.race(replies);
  expect(refused).toMatchObject({ status: 429, headers: { "retry-after": "10" } });

  // Twelve videos of 60 MB would not fit under the cap together.
  const taken = [...senders.keys()].filter((number) => number !== refused.number);
  const video = [part("attachment", "video.webm"), ...Array(60).fill(MEGABYTE), END];
  for (const number of taken.slice(0, 12)) Readable.from(video).pipe(senders[number]);
  for (const number of taken.slice(0, 12)) expect((await replies[number]).status).toBe(201);
  const ended = Promise.allSettled(replies);
  for (const sender of senders) sender.destroy();
  await ended;
  expect((await admin.send("/imports", { method: "POST", headers: FORM, body: REPORT + END })).status).toBe(201);
});
