import { expect, test } from "vitest";
import { statedContextTokens, troubleOf } from "../../../src/agent/trouble.ts";

test.for([
  [400, "Your credit balance is too low to access the Anthropic API.", "account"],
  [400, "You have reached your specified workspace API usage limits.", "account"],
  [429, '{"details":{"error_code":"enforced_spend_limit_reached"}}', "account"],
  [400, "This organization has been disabled.", "account"],
  [400, "Billing hard limit has been reached", "account"],
  [400, "Budget has been exceeded! Current cost: 10.2, Max budget: 10", "account"],
  [400, "Incorrect API key provided: xa***.", "account"],
  [400, "API key expired. Please renew the API key.", "account"],
  [400, "User location is not supported for the API use.", "account"],
  [400, "The provided model identifier is invalid.", "account"],
  [429, "Quota exceeded for metric: free_tier_requests, limit: 0", "account"],
  [402, "Insufficient Balance", "account"],
  [404, "model: claude-3-opus", "account"],
  [400, "input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000", "overflow"],
  [400, "Please reduce the length of the messages or completion.", "overflow"],
  [500, "the request exceeds the available context size, try increasing it", "overflow"],
  [429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 41000.", "overflow"],
  [413, "", "overflow"],
  [429, "You exceeded your current quota, please check your plan and billing details. Retry in 9s.", "overloaded"],
  [429, "This request would exceed the rate limit of 30,000 input tokens per minute.", "overloaded"],
  [500, "Internal server error", "overloaded"],
  [undefined, "The connection was reset.", "overloaded"],
  [400, "The response was filtered due to the content management policy.", "refused"],
  [403, "This model requires moderation, and your input was flagged.", "refused"],
  [400, "messages.1: unexpected role", "refused"],
])("HTTP %s, %j, is: %s", ([status, text, trouble]) => {
  expect(troubleOf(status, text)).toBe(trouble);
});

test.for([
  ["prompt is too long: 213462 tokens > 200000 maximum", 200_000],
  ["This model's maximum context length is 16,384 tokens. However, you requested 17900.", 16_384],
  ["The input token count (1196265) exceeds the maximum number of tokens allowed (1048576).", 1_048_576],
  ["request (9001 tokens) exceeds the available context size (8192 tokens)", 8192],
  ["Input is too long for requested model.", null],
])("%j names a context of %s", ([text, tokens]) => {
  expect(statedContextTokens(text)).toBe(tokens);
});
