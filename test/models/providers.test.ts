import { describe, expect, test } from "vitest";
import * as z from "zod";
import { declared } from "../../src/agent/loop.ts";
import { tryModel } from "../../src/agent/try-model.ts";
import { PROVIDER_NAMES } from "../../src/config/providers.ts";
import { issuesTurnedAway } from "../../src/store/spending/calls.ts";
import { readAiLog } from "../../src/store/spending/log.ts";
import { sharedBooks } from "../support/books.ts";
import { anthropic } from "../support/providers/anthropic.ts";
import { bedrock } from "../support/providers/bedrock.ts";
import { claudeGateway, geminiCompatible, openrouter } from "../support/providers/chat.ts";
import { google } from "../support/providers/google.ts";
import { azure, openai } from "../support/providers/responses.ts";
import { ask, converse, DONE, modelOn, read, TASK } from "./harness.ts";

const SERVICES = { anthropic, openai, google, openrouter, azure, bedrock, geminiCompatible, claudeGateway };
const MENDED = { end: "It is mended." };
const PICTURE = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");

const openBooks = sharedBooks();

test("every provider that is called over HTTP has a mock", () => {
  const mocked = new Set(Object.values(SERVICES).map(({ config }) => config.provider));
  expect(PROVIDER_NAMES.filter((name) => !mocked.has(name))).toEqual(["local"]);
});

describe.each(Object.entries(SERVICES))("%s", (_, service) => {
  const { errors } = service;

  async function start(script, options) {
    const books = await openBooks();
    const ledger = (await books.session(50))();
    return { ...books, ledger, ...(await modelOn(service, script, ledger, options)) };
  }

  test("takes turns with tools, sends the thinking back as it came, and is billed to the token", async () => {
    const { model, seen, ledger, store } = await start([{ text: "First this.", ...read("a") }, read("b"), DONE]);
    expect(await converse(model)).toMatchObject({ ...MENDED, files: ["a", "b"], notes: [] });
    expect(seen.objections).toEqual([]);
    expect(ledger.spentMicroUsd()).toBe(seen.microUsd);
    expect(await readAiLog(store, { limit: 9 })).toMatchObject([
      { calls: 3, inputTokens: 3000, cachedTokens: 1500, outputTokens: 2220 },
    ]);
    // One on the system prompt, and one at the end.
    const marks = seen.requests.map(({ text }) => text.match(service.cacheMarks ?? /cache_?(control|point)/gi)?.length);
    expect(marks).toEqual(Array(3).fill(service.cacheMarks && 2));
  });

  test("sends the effort, the headers and pictures", async () => {
    const config = { effort: "low", headers: { "X-Team": "shop", "X-Gate": "Token $GATE_PASS" } };
    const { model, seen } = await start([read("a"), DONE], { config, env: { GATE_PASS: "opens-1" } });
    let turns = 0;
    const review = async () => (turns++ ? MENDED : { tell: "Look.", images: [PICTURE] });
    expect(await converse(model, { images: [PICTURE], review })).toMatchObject({ ...MENDED, notes: [] });
    const { body, headers, text } = seen.requests[1];
    expect([service.effortOf(body), headers["x-team"], headers["x-gate"]]).toEqual(["low", "shop", "Token opens-1"]);
    expect(text.split(PICTURE.toString("base64"))).toHaveLength(3);
  });

  test("a reply that is cut off is paid for, never carried out or sent back, and gets more room", async () => {
    const { model, seen, ledger } = await start([
      { end: "cut-off" },
      { ...read("half"), end: "cut-off" },
      read("a"),
      DONE,
    ]);
    expect(await converse(model)).toMatchObject({ ...MENDED, files: ["a"] });
    expect(seen.requests.map(({ room }) => room)).toEqual([8192, 32_768, 64_000, 64_000]);
    expect([seen.objections, ledger.spentMicroUsd()]).toEqual([[], seen.microUsd]);
  });

  test("a reply of only thinking, or of blanks, is not sent back", async () => {
    const { model, seen } = await start([{}, { text: "\n" }, { text: "\n", ...read("a") }, DONE]);
    expect(await converse(model)).toMatchObject(MENDED);
    expect(seen.objections).toEqual([]);
  });

  test("after an overflow it goes on with the pins, the diff and what was learned", async () => {
    const learned = { text: "The sort is at fault.", ...read("a") };
    const { model, seen } = await start([learned, read("b"), read("c"), { error: errors.overflow }, DONE]);
    expect(await converse(model)).toMatchObject({ ...MENDED, notes: [expect.stringContaining("shortened")] });
    const [long, short] = seen.requests.slice(-2).map(({ text }) => text);
    expect(short.length).toBeLessThan(long.length / 2);
    expect(short).toMatch(
      /median is wrong.*sort is at fault.*start of a.*start of c.*from 0 to 3.*Never sort in place/,
    );
    expect(seen.objections).toEqual([]);
  });

  test.for([
    ["a bad key", DONE, { [service.keyVariable]: "another-key" }, errors.key],
    ["a spend limit", { error: errors.spendLimit }, {}, errors.spendLimit],
  ])("%s ends the session at once, in the provider's words and at no cost", async ([, step, env, { body }]) => {
    const { model, waits, ledger } = await start([step], { env });
    const [, words] = /"message":"([^"]+)/.exec(JSON.stringify(body));
    await expect(converse(model)).rejects.toMatchObject({
      code: "MODEL_UNAVAILABLE",
      message: expect.stringContaining(words),
    });
    expect([waits, ledger.spentMicroUsd()]).toEqual([[], 0]);
  });

  test("an overload is waited out for minutes, also inside a stream, at no cost", async () => {
    const { model, seen, waits, ledger } = await start([
      ...Array(9).fill({ error: errors.overload }),
      { end: "overload" },
      DONE,
    ]);
    expect(await converse(model)).toMatchObject(MENDED);
    expect(waits.reduce((sum, ms) => sum + ms)).toBeGreaterThan(180_000);
    expect(ledger.spentMicroUsd()).toBe(seen.microUsd);
  });

  test("each ending that the provider's SDK knows is sorted", async () => {
    let step = {};
    const { model, seen, waits } = await start([() => step], { config: { maxOutputTokens: 2000 } });
    const kinds = { reply: "answered", rejected: "refused" };
    const sorted = {};
    for (const ending of Object.keys(service.endings)) {
      step = { text: "So", ending };
      waits.length = 0;
      const { kind } = await ask(model).catch(() => ({ kind: waits.length > 0 ? "broke-off" : "account" }));
      sorted[ending] = kinds[kind] ?? kind;
    }
    expect([sorted, seen.objections]).toEqual([service.endings, []]);
  });

  test.for(["refusal", "declined"])(
    "a %s reply ends the attempt, is paid for, and counts against no test",
    async (end) => {
      const { model, seen, ledger, store, runId } = await start([read("a"), { end }, DONE]);
      expect(await converse(model)).toMatchObject({ limit: "rejected" });
      expect(ledger.spentMicroUsd()).toBe(seen.microUsd);
      expect(await issuesTurnedAway(store, runId)).toEqual(new Set([TASK.id]));
      await converse(model);
      expect(await issuesTurnedAway(store, runId)).toEqual(new Set());
    },
  );

  test("a forced tool call gets its answer, without the settings that the model turns away", async () => {
    const { model } = await start([DONE]);
    const tools = declared({ done: { description: "Ends.", input: z.object({ why: z.string() }) } });
    const answer = await ask(model, { tools, mustCall: "done", sampling: { temperature: 0.8, seed: 1 } });
    expect(answer).toMatchObject({ kind: "reply", calls: [{ name: "done" }] });
  });

  test("doctor makes a tool call, and sends its answer back", async () => {
    const usage = { input: 6200 };
    const { model, seen } = await start([
      { call: { name: "look-up", input: { colour: "blue" } }, usage },
      { text: "7" },
    ]);
    expect(await tryModel(model, true, new AbortController().signal)).toBeNull();
    expect([seen.requests.length, seen.objections]).toEqual([2, []]);
  });
});
