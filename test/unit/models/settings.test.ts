import { expect, test } from "vitest";
import { secretVariablesOf } from "../../../src/config/model-schema.ts";
import { parseConfig } from "../../../src/config/parse.ts";
import { modelWithKey } from "../../../src/config/providers.ts";
import { readStably, requireLimitsRead } from "../../../src/config/stably.ts";
import { configTemplate } from "../../../src/config/template.ts";
import { limitedBy } from "../../../src/jobs/withheld.ts";
import { withEnv } from "../../support/model-env.ts";

const withModel = (model) => parseConfig(JSON.stringify({ agent: { model } }));

test.for([
  [{ OPENAI_API_KEY: "k", ANTHROPIC_AUTH_TOKEN: "k" }, "anthropic"],
  [{ ANTHROPIC_API_KEY: " ", GEMINI_API_KEY: "k" }, "google"],
  [{ OPENROUTER_API_KEY: "k" }, "openrouter"],
  [{ AWS_BEARER_TOKEN_BEDROCK: "k" }, "bedrock"],
  [{ AWS_SECRET_ACCESS_KEY: "k", GOOGLE_API_KEY: "k" }, undefined],
])("with %j, init sets a model of %s", ([env, provider]) => {
  withEnv(env);
  const fixer = { model: modelWithKey()?.model, agent: "codex" };
  expect(parseConfig(configTemplate({ suites: {}, fix: { maxBudgetUsd: 1 }, fixer })).agent.model?.provider).toBe(
    provider,
  );
});

test.for([
  'agent: { fix: { maxBudgetUsd: "5" } }',
  "agent: { fix: { maxBudgetUsd: $5 } }",
  "agent: { fix: { maxBudgetUsd: -1 } }",
  "agent: { fix: { maxBudgetUsd: } }",
  "agent: { fix: { maxBudgetUsd: [5] } }",
  "agent: { fix: { maxBudgetUSD: 5 } }",
  "agent: { fix: [{ maxBudgetUsd: 5 }] }",
  "agent: { maxBudgetUsd: 5 }",
  'agent: { fix: { maxTurnsPerIssue: "10" } }',
])("Stably's %s stops init", (text) => {
  expect(() => requireLimitsRead(readStably(text))).toThrow(/max\w+: .* cannot be read as a limit/);
});

test.for([
  "agent: { fix: { maxBudgetUsd: 5 } }\nschedules: { budget-page: { cron: '0 2 * * *' } }",
  "usual: &usual { maxBudgetUsd: 5 }\nagent: { fix: { <<: *usual } }",
])("Stably's %j is carried over", (text) => {
  expect(readStably(text)).toMatchObject({ fix: { maxBudgetUsd: 5 }, unreadLimits: [] });
});

test("a model's secrets are all that its calls can carry", () => {
  const secretsOf = (more) => secretVariablesOf(withModel({ provider: "bedrock", name: "m", ...more }).agent.model);
  expect(secretsOf({}).join()).toMatch(/BEARER_TOKEN_BEDROCK.*SECRET_ACCESS_KEY.*SESSION_TOKEN/);
  expect(secretsOf({ apiKeyEnv: "OURS", headers: { a: "Bearer $ONE", b: "$" + "{TWO}x" } })).toEqual([
    "OURS",
    "ONE",
    "TWO",
  ]);
});

const ELSEWHERE = { provider: "openai-compatible", name: "m", baseUrl: "http://elsewhere.invalid/" };
const GATEWAY = { ...ELSEWHERE, baseUrl: "http://gateway.invalid/", headers: { a: "$GATE_PASS" } };

test.for([
  [GATEWAY, null],
  ["openai/other", null],
  [ELSEWHERE, null],
  [{ ...ELSEWHERE, headers: { a: "$GATE_PASS" } }, "GATE_PASS"],
  [{ ...GATEWAY, headers: { a: "$PGPASSWORD" } }, "PGPASSWORD"],
  [{ ...ELSEWHERE, provider: "google" }, "GEMINI_API_KEY"],
  ["bedrock/other", "AWS_SECRET_ACCESS_KEY"],
])("a job that asks for %j would take from its worker: %s", ([model, taken]) => {
  withEnv({ AWS_SECRET_ACCESS_KEY: "made-up" });
  const limit = () => limitedBy(withModel(GATEWAY), withModel(model));
  if (taken) expect(limit).toThrow(`would send ${taken}`);
  else expect(limit().agent.model).toEqual(withModel(model).agent.model);
});
