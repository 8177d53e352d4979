import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { call, say, startModel } from "./support/model.ts";
import { makeProject, scratchFolder } from "./support/project.ts";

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
  ["", "proxy", ""],
])("with NO_PROXY %j, a call to this machine goes %s", async (hosts, way, scheme = "http://") => {
  const variables = {
    http_proxy: (await serve("proxy")).replace("http://", scheme),
    no_proxy: undefined,
    NO_PROXY: hosts,
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  vi.resetModules();
  const { request } = await import("../src/base/http.ts");
  expect(await (await request(await serve("direct"))).text()).toBe(way);
});

test("a call over HTTPS goes through a tunnel, with the proxy's login, to a server that must be trusted", async () => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(scratchFolder(), name));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=model.invalid";
  const names = ["-addext", "subjectAltName=DNS:model.invalid"];
  execFileSync("openssl", [...request.split(" "), ...names, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const model = await startModel([{ ...call("look-up", { colour: "blue" }), usage: { input: 6500 } }, say("7")]);
  const secure = https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }, model.answer);
  const tunnels = new Set();
  const proxy = http.createServer().on("connect", ({ url, headers }, socket) => {
    tunnels.add(`${url} ${atob(headers["proxy-authorization"].slice(6))} ${headers.authorization}`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    secure.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close());
  const config = { ...model.config, baseUrl: "https://model.invalid/v1", apiKeyEnv: "MODEL_KEY" };
  const project = makeProject(
    { "fairgreen.yaml": JSON.stringify({ suites: { unit: { runner: "node" } }, agent: { model: config } }) },
    { env: { MODEL_KEY: "made-up-1234", HTTPS_PROXY: `http://ada:made%40up@127.0.0.1:${proxy.address().port}` } },
  );

  expect((await project.json("doctor", "--model")).model.problem).toMatch(
    /self.signed certificate.*NODE_EXTRA_CA_CERTS/s,
  );
  expect(model.everyRequest).toEqual([]);
  project.env.NODE_EXTRA_CA_CERTS = cert;
  expect((await project.json("doctor", "--model")).model.problem).toBeNull();
  expect(model.everyRequest[0].headers.authorization).toBe("Bearer made-up-1234");
  expect([...tunnels]).toEqual(["model.invalid:443 ada:made@up undefined"]);
});
