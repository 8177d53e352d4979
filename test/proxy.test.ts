import { once } from "node:events";
import http from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";

async function serve(answer) {
  const server = http.createServer((_, reply) => reply.end(answer)).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

test.each([
  [undefined, "direct"],
  ["127.0.0.1", "direct"],
  ["", "proxy"],
])("with NO_PROXY %j, a call to this machine goes %s", async (hosts, way) => {
  const variables = { http_proxy: await serve("proxy"), no_proxy: undefined, NO_PROXY: hosts };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  vi.resetModules();
  const { request } = await import("../src/base/http.ts");
  expect(await (await request(await serve("direct"))).text()).toBe(way);
});
