// What the mocks in test/support/providers are compiled against. Nothing here is loaded when a test runs.
export type { default as Anthropic } from "@anthropic-ai/sdk";
export type * as Bedrock from "@aws-sdk/client-bedrock-runtime";
export type * as Google from "@google/genai";
export type * as OpenRouter from "@openrouter/sdk/models";
export type { default as OpenAI } from "openai";
