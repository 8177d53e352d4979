import { asSchema, type ModelMessage, type ToolSet } from "ai";

/** Covers what a provider adds to a prompt by itself, such as its instructions on tool use. */
const PROVIDER_OVERHEAD_TOKENS = 1500;

/** A picture is billed by its tiles, not its bytes. The dearest known rate, gpt-4o-mini's, stays below this. */
export const MOST_TOKENS_PER_IMAGE = 50_000;
const USUAL_TOKENS_PER_IMAGE = 2000;

/** Code is denser than prose, which has about four. */
export const BYTES_PER_TOKEN = 3;

export interface RequestSize {
  bytes: number;
  images: number;
}

interface Prompt {
  system: string;
  messages: ModelMessage[];
  tools?: ToolSet;
}

export async function sizeOf({ system, messages, tools = {} }: Prompt): Promise<RequestSize> {
  const schemas = await Promise.all(
    Object.entries(tools).map(async ([name, tool]) => [
      name,
      tool.description,
      await asSchema(tool.inputSchema).jsonSchema,
    ]),
  );
  let images = 0;
  const text = JSON.stringify([system, messages, schemas], (_, part) => {
    if (part?.type !== "image" || !Buffer.isBuffer(part.image)) return part;
    images++;
    return null;
  });
  return { bytes: Buffer.byteLength(text), images };
}

export function grownBy(now: RequestSize, before: RequestSize = { bytes: 0, images: 0 }): RequestSize {
  return { bytes: Math.max(0, now.bytes - before.bytes), images: Math.max(0, now.images - before.images) };
}

/** No token is shorter than a byte, so a request's size bounds its tokens for every tokenizer. */
export function mostTokens({ bytes, images }: RequestSize): number {
  return bytes + images * MOST_TOKENS_PER_IMAGE + PROVIDER_OVERHEAD_TOKENS;
}

export function likelyTokens({ bytes, images }: RequestSize): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN) + images * USUAL_TOKENS_PER_IMAGE;
}
