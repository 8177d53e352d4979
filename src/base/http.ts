import type { Dispatcher } from "undici";
import { Refusal } from "./refusal.ts";

let agent: Dispatcher | undefined;

/** As curl reads it: the lower-case name wins, and an address needs no scheme. */
function proxyIn(name: string): string | undefined {
  const address = (process.env[name] ?? process.env[name.toUpperCase()])?.trim();
  return !address || address.includes("://") ? address : `http://${address}`;
}

/** Goes through the proxy that HTTP_PROXY or HTTPS_PROXY names, except to the hosts in NO_PROXY. */
export async function proxyAgent(): Promise<Dispatcher> {
  const { EnvHttpProxyAgent } = await import("undici");
  // Unless the person says otherwise, what is meant for a model on this machine stays on it.
  const noProxy = process.env.no_proxy ?? process.env.NO_PROXY ?? "localhost,127.0.0.1,[::1]";
  try {
    // Many proxies open a tunnel only to port 443.
    agent ??= new EnvHttpProxyAgent({
      proxyTunnel: false,
      noProxy,
      httpProxy: proxyIn("http_proxy"),
      httpsProxy: proxyIn("https_proxy"),
    });
    return agent;
  } catch {
    // The error would quote the address, which may hold a password.
    throw new Refusal("PROXY_INVALID", {
      problem: "HTTP_PROXY or HTTPS_PROXY holds no address of a proxy.",
      remedy: "Write it as http://HOST:PORT, or unset it.",
    });
  }
}

/** `fetch`, for all our HTTP. Node's own ignores the proxy variables. */
export async function request(url: string | URL, init: RequestInit = {}): Promise<Response> {
  const { fetch } = await import("undici");
  const options = { ...init, dispatcher: await proxyAgent() } as Parameters<typeof fetch>[1];
  return (await fetch(url, options)) as unknown as Response;
}
