import { describe, expect, test } from "vitest";
import { MeteredModel } from "../../src/agent/metered-model.ts";
import { remoteSampler } from "../../src/agent/sampler.ts";
import { tryModel } from "../../src/agent/try-model.ts";
import { modelSchema } from "../../src/config/model-schema.ts";
import { sharedBooks } from "../support/books.ts";
import { withEnv } from "../support/model-env.ts";
import { anthropic } from "../support/providers/anthropic.ts";
import { bedrock } from "../support/providers/bedrock.ts";
import { geminiCompatible, openrouter } from "../support/providers/chat.ts";
import { google } from "../support/providers/google.ts";
import { azure, openai } from "../support/providers/responses.ts";
import { ask, converse, DONE, KEY, modelOn, read, TASK } from "./harness.ts";

const openBooks = sharedBooks();
const MENDED = { end: "It is mended." };
const { signal } = new AbortController();

async function start(service, script, { usd = 50, ...options } = {}) {
  const ledger = (await (await openBooks()).session(usd))();
  return { ledger, ...(await modelOn(service, script, ledger, options)) };
}

/** Counts a request's tokens as a provider might. */
const counted = (step) => (request) => ({ ...step, usage: { input: Math.round(request.text.length / 3) } });
const reads = (count) => Array.from({ length: count }, (_, index) => counted(read(`file${index}`)));

describe("keys and addresses", () => {
  const token = { ANTHROPIC_AUTH_TOKEN: KEY, ANTHROPIC_CUSTOM_HEADERS: "X-One: 1\nX-Two: a:b" };
  const bearer = { authorization: `Bearer ${KEY}`, "x-one": "1", "x-two": "a:b" };

  test.for([
    ["a gateway's token", anthropic, (at) => ({ ...token, ANTHROPIC_API_KEY: "", ANTHROPIC_BASE_URL: at }), bearer],
    [
      "a key and a token",
      anthropic,
      (at) => ({ ...token, ANTHROPIC_BASE_URL: `${at}/v1/` }),
      { ...bearer, "x-api-key": KEY },
    ],
    ["OpenAI's", openai, (at) => ({ OPENAI_BASE_URL: `${at}/v1` }), {}],
    ["Google's", google, (at) => ({ GEMINI_API_KEY: "", GOOGLE_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: at }), {}],
    ["Azure's", azure, (at) => ({ AZURE_OPENAI_ENDPOINT: `${at}/` }), {}],
    [
      "AWS's",
      bedrock,
      (at) => ({
        AWS_BEARER_TOKEN_BEDROCK: "",
        AWS_ACCESS_KEY_ID: KEY,
        AWS_SECRET_ACCESS_KEY: "made-up",
        AWS_SESSION_TOKEN: "session",
        AWS_ENDPOINT_URL_BEDROCK_RUNTIME: at,
      }),
      { "x-amz-security-token": "session" },
    ],
  ])("%s are read as the vendor's client reads them", async ([, service, variables, headers]) => {
    const { model, seen } = await start(service, [DONE], { config: { baseUrl: undefined }, env: variables });
    expect(await ask(model)).toMatchObject({ kind: "reply" });
    expect(seen.requests[0].headers).toMatchObject(headers);
  });

  test("a key that the config names goes alone", async () => {
    const { model, seen } = await start(anthropic, [DONE], {
      config: { apiKeyEnv: "OURS" },
      env: { ...token, OURS: KEY },
    });
    await ask(model);
    expect(Object.keys(seen.requests[0].headers).filter((name) => name in bearer)).toEqual([]);
  });

  test.for([
    ["google/gemini-3.8-flash", {}, "KEY_MISSING", "GEMINI_API_KEY"],
    [{ ...openai.config, headers: { "X-Gate": "$GATE_PASS" } }, { OPENAI_API_KEY: KEY }, "KEY_MISSING", "GATE_PASS"],
    [openai.config, { OPENAI_API_KEY: "two\nlines" }, "KEY_INVALID", "OPENAI_API_KEY"],
    [azure.config, { AZURE_OPENAI_API_KEY: KEY }, "MODEL_INCOMPLETE", "AZURE_OPENAI_ENDPOINT"],
    [bedrock.config, { AWS_BEARER_TOKEN_BEDROCK: KEY }, "MODEL_INCOMPLETE", "AWS_REGION"],
  ])("%j with %j is refused before any call", async ([config, env, code, words]) => {
    withEnv(env);
    const opening = MeteredModel.open(modelSchema.parse(config), null);
    await expect(opening).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
  });
});

describe("room for a reply", () => {
  test("the cap holds where thinking shows only in the total", async () => {
    const thinks = (index) => ({ ...read(`file${index}`), usage: { thinking: 6000 } });
    const { model, seen, ledger } = await start(geminiCompatible, Array.from(Array(20).keys(), thinks), { usd: 0.5 });
    expect(await converse(model)).toMatchObject({ limit: "budget" });
    expect([seen.microUsd <= 500_000, ledger.spentMicroUsd()]).toEqual([true, seen.microUsd]);
  });

  test("maxOutputTokens is never passed: the model is told once, and then the attempt ends", async () => {
    const { model, seen } = await start(anthropic, [{ end: "cut-off" }], { config: { maxOutputTokens: 2000 } });
    expect(await converse(model)).toMatchObject({ reason: "The reply did not fit into 2000 tokens." });
    expect(seen.requests.map(({ room, text }) => [room, text.includes("ran out of room")])).toEqual([
      [2000, false],
      [2000, true],
    ]);
  });

  test("it grows only as far as the budget, and the model, allow", async () => {
    const tight = await start(anthropic, [{ end: "cut-off" }, DONE], { usd: 0.6 });
    await converse(tight.model);
    const tooMuch = anthropic.invalid("max_tokens: 32768 > 16384, which is the maximum allowed");
    const small = await start(anthropic, [{ end: "cut-off" }, { error: tooMuch }, DONE]);
    await converse(small.model);
    expect([tight, small].map(({ seen }) => seen.requests.map(({ room }) => room))).toEqual([
      [8192, 16_384],
      [8192, 32_768, 16_384],
    ]);
  });

  test.for([
    ["gets room to think", [{ text: "<think>So", end: "cut-off" }, { text: "<think>a draft</think>code" }], 2, "code"],
    ["that rambles is not asked again", [{ text: "la".repeat(200), end: "cut-off" }], 1, "la".repeat(200)],
    [
      "on a small server gets less room",
      [{ error: google.invalid("maximum context length is 4096") }, { text: "code" }],
      2,
      "code",
    ],
  ])("a model without tools %s", async ([, script, calls, text]) => {
    const { model, seen } = await start(geminiCompatible, script);
    const sampling = { temperature: 0, seed: 1, maxOutputTokens: 100 };
    expect(await remoteSampler(model)({ issue: TASK, system: "s", prompt: "p", sampling, signal })).toMatchObject({
      text,
    });
    expect([seen.requests.length, seen.requests[0].room]).toEqual([calls, 8192]);
  });
});

describe("long work", () => {
  test("a conversation is shortened before it outgrows a known context", async () => {
    const { model, seen } = await start(anthropic, [...reads(14), DONE], { config: { contextTokens: 24_000 } });
    expect(await converse(model)).toMatchObject(MENDED);
    expect(Math.max(...seen.requests.map(({ text, room }) => text.length / 3 + room))).toBeLessThan(24_000);
    expect(seen.requests.at(-1).text).toMatch(/start of file0\..*start of file13\./);
  });

  test.for([anthropic, bedrock])(
    "so is one that fills the context of $config.provider in mid-reply",
    async (service) => {
      const { model } = await start(service, [...reads(2), { end: "full" }, DONE]);
      expect(await converse(model)).toMatchObject({ ...MENDED, notes: [expect.stringContaining("shortened")] });
    },
  );

  test("a first message that is too long is cut, and one that never fits ends the attempt", async () => {
    const { model, seen } = await start(openai, [{ error: openai.errors.overflow }]);
    expect(await converse(model, { opening: "word ".repeat(20_000) })).toMatchObject({ limit: "rejected" });
    expect(seen.requests.at(-1).text).toMatch(/^.{0,20000}Never sort in place/);
  });

  test("a heal of ten long turns fits the default limit, and a small limit still ends one", async () => {
    const heal = async (tokens, maxBudgetUsd) => {
      const ledger = (await (await openBooks()).campaign(tokens, { maxBudgetUsd }))();
      return converse((await modelOn(anthropic, [...reads(10), DONE], ledger)).model);
    };
    expect(await heal(200_000, 50)).toMatchObject(MENDED);
    expect(await heal(40_000, 50)).toMatchObject({
      limit: "budget",
      reason: expect.stringContaining("maxTokensPerTask"),
    });
    expect(await heal(200_000, 0.01)).toMatchObject({ files: [], reason: expect.stringContaining("maxBudgetUsd") });
  });
});

describe("waiting", () => {
  const busy = (headers, details) => ({
    error: { status: 429, headers, body: { error: { message: "Busy", details } } },
  });

  test("the provider's own wait is kept, in each of its forms", async () => {
    const script = [
      busy({ "retry-after": "7" }),
      busy({ "retry-after-ms": "80" }),
      busy({}, [{ retryDelay: "41s" }]),
      DONE,
    ];
    const { model, waits } = await start(openrouter, script);
    await ask(model);
    expect(waits).toEqual([7000, 80, 41_000]);
  });

  test.for([
    ["an overload that lasts", busy({}), /tried for 10 minutes/],
    ["a wait that is too long", busy({ "retry-after": "7200" }), /wait of 120 minutes/],
    ["a failure that may be billed each time", { error: { status: 504, body: {} } }, /tried 4 times/],
  ])("%s ends the session", async ([, step, message]) => {
    const { model } = await start(openrouter, [step]);
    await expect(ask(model)).rejects.toMatchObject({
      code: "MODEL_UNAVAILABLE",
      message: expect.stringMatching(message),
    });
  });
});

test("a setting that the model turns away is dropped for good, and noted", async () => {
  const { model, seen } = await start(bedrock, [read("a"), DONE]);
  const { notes } = await converse(model, { sampling: { temperature: 0 } });
  expect([seen.objections.length, notes[0]]).toEqual([1, expect.stringContaining("takes no temperature")]);
});

test.for([
  ["a server that drops what does not fit", { ...DONE, usage: { input: 4096 } }, /only 4096 .*OLLAMA_CONTEXT_LENGTH/],
  ["a model that calls no tool", { text: "Blue?", usage: { input: 6100 } }, /tools to false/],
])("doctor notices %s", async ([, step, problem]) => {
  expect(await tryModel((await start(geminiCompatible, [step])).model, true, signal)).toMatch(problem);
});
