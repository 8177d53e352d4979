import * as z from "zod";
import type { Connection, Endpoint } from "./adapter.ts";
import { connect as connectToEndpoint, withFields } from "./openai-compatible.ts";

const USUAL_ADDRESS = "https://openrouter.ai/api/v1";

const dollars = z.number().nonnegative();

const bill = z.object({
  cost: dollars,
  is_byok: z.boolean().nullish(),
  cost_details: z.object({ upstream_inference_cost: dollars.nullish() }).nullish(),
});

/** Its hosts differ in price, so only its own figure is right. With a key of the user's own, the host bills too. */
function billedUsd(usage: unknown): number | undefined {
  const { data } = bill.safeParse(usage);
  return data && data.cost + ((data.is_byok && data.cost_details?.upstream_inference_cost) || 0);
}

/** OpenRouter's own library is not used: it drops a turn's signed thinking if an earlier turn had the same words. */
export function connect(endpoint: Endpoint): Connection {
  return {
    ...connectToEndpoint({ ...endpoint, baseUrl: endpoint.baseUrl ?? USUAL_ADDRESS }),
    options: ({ effort }) => effort && withFields({ reasoning: { effort } }),
    billedUsd,
  };
}
