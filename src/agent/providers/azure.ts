import { Refusal } from "../../base/refusal.ts";
import { type Connection, type Endpoint, withPath } from "./adapter.ts";
import { connect as connectToOpenAi } from "./openai.ts";

/** Azure's v1 API is OpenAI's own, at the resource's address. The model's name is that of its deployment. */
export function connect(endpoint: Endpoint): Connection {
  const resource = (endpoint.baseUrl ?? process.env.AZURE_OPENAI_ENDPOINT)?.replace(/\/openai\/?$/, "");
  const baseUrl = withPath(resource, "/openai/v1");
  if (!baseUrl) {
    throw new Refusal("MODEL_INCOMPLETE", {
      problem: `azure/${endpoint.name} needs the address of its resource.`,
      remedy: "Export AZURE_OPENAI_ENDPOINT, or set agent.model.baseUrl, as https://RESOURCE.openai.azure.com.",
    });
  }
  const headers = { "api-key": endpoint.key?.value ?? "", ...endpoint.headers };
  return connectToOpenAi({ ...endpoint, baseUrl, headers });
}
