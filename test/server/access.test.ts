import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { OPERATIONS } from "../../src/server/routes/table.ts";
import { medianProject } from "../support/median.ts";
import { makeProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { step } from "../support/step.ts";
import { rawRequest } from "./raw-request.ts";

const ROLES = ["viewer", "developer", "reviewer", "admin"];

/** Written apart from the table, so that a wrong role there is caught. Anyone may read; a new write must be named. */
const WRITERS = {
  viewer: "createToken revokeToken",
  developer: "startRun startSession stopSession importReports retryJob dismissJob applySession fireSchedule",
  reviewer:
    "acceptRun dismissItem answerReview triageCluster triageClusters quarantineTest releaseTest startHeal draftHeals approveHeal approveHeals rejectHeal revertHeal",
  admin: "addMember changeRole removeMember",
};

const leastRole = (name, method) =>
  method === "get" ? "viewer" : ROLES.find((role) => WRITERS[role].split(" ").includes(name));

test("every route answers every role as it should, and nobody without a token", async () => {
  const server = await startServer(makeProject(medianProject()));
  const callers = { nobody: server.as(undefined), stranger: server.as(`fg_${"0".repeat(64)}`) };
  for (const role of ROLES) callers[role] = await server.addMember(`a ${role}`, role);
  const { paths } = await server.admin.get("/openapi.json");

  const [seen, wanted] = [{}, {}];
  for (const [name, route] of Object.entries(OPERATIONS)) {
    const least = leastRole(name, route.method);
    expect(paths[`/api${route.path}`][route.method], name).toMatchObject({ operationId: name, "x-role": least });
    for (const [who, caller] of Object.entries(callers)) {
      // No route does anything with this id and this body.
      const body = route.body && JSON.stringify({ unknown: 1 });
      const reply = await caller.send(route.path.replace(/\{\w+\}/g, "none"), {
        method: route.method.toUpperCase(),
        body,
      });
      const code = reply.ok ? await reply.body.cancel() : (await reply.json()).error.code;
      const isLetIn = reply.ok || ([400, 404].includes(reply.status) && code !== "ROUTE_NOT_FOUND");
      seen[`${name} as ${who}`] = isLetIn ? "let in" : `${reply.status} ${code}`;
      wanted[`${name} as ${who}`] =
        { nobody: "401 TOKEN_MISSING", stranger: "401 TOKEN_INVALID" }[who] ??
        (ROLES.indexOf(who) >= ROLES.indexOf(least) ? "let in" : "403 ROLE_TOO_LOW");
    }
  }
  expect(seen).toEqual(wanted);
  expect(Object.values(paths).flatMap(Object.keys)).toHaveLength(Object.keys(OPERATIONS).length);
  for (const address of ["", "/", "/unknown"]) expect((await callers.nobody.get(address)).status).toBe(401);
  expect(await server.admin.get("/unknown")).toMatchObject({ status: 404, error: { code: "ROUTE_NOT_FOUND" } });
});

test("members and tokens, from the command line and the API alike", async () => {
  const project = makeProject(medianProject());
  const server = await startServer(project, { env: { FAIRGREEN_LOG_LEVEL: "debug" } });

  await step("the link signs the local user in", async () => {
    expect(server.signInLink).toBe(`http://127.0.0.1:${server.port}/#token=${server.admin.token}`);
    expect(await server.admin.get("/me")).toMatchObject({ name: "Tester <tester@example.invalid>", role: "admin" });
  });

  const { lead, guest } = await step("a member's name is plain and taken once", async () => {
    const added = await project.json("members", "add", " Lead ", "--role", "admin");
    const lead = server.as(added.token);
    const guest = server.as((await lead.post("/members", { name: "guest", role: "viewer" })).token);
    expect.soft((await lead.post("/members", { name: "GUEST", role: "admin" })).error.code).toBe("MEMBER_EXISTS");
    expect.soft((await lead.post("/members", { name: "two\nlines", role: "viewer" })).error.code).toBe("NAME_INVALID");
    return { lead, guest };
  });

  const { second } = await step("a member sees and makes only their own tokens", async () => {
    const second = await guest.post("/tokens", { label: "phone" });
    expect.soft((await guest.post("/tokens", { label: "mine now", member: "Lead" })).status).toBe(403);
    expect.soft((await guest.get("/tokens")).tokens.map(({ label }) => label)).toEqual(["first token", "phone"]);
    const { tokens } = await lead.get("/tokens");
    expect.soft(tokens).toMatchObject([{ member: "Lead", lastUsedAt: expect.any(String) }, {}, { lastUsedAt: null }]);
    expect.soft((await guest.call("DELETE", `/tokens/${tokens[0].id}`)).status).toBe(404);
    return { second };
  });

  await step("a revoked token hears no more", async () => {
    const stream = await server.as(second.token).send("/events");
    expect((await project.json("tokens", "revoke", second.id.slice(-8))).exit).toBe(0);
    expect((await server.as(second.token).get("/me")).status).toBe(401);
    expect((await stream.text()).match(/event: change/g)).toHaveLength(1);
  });

  await step("a new role and a removal hold at once, and are audited", async () => {
    await lead.call("PATCH", "/members/guest", { role: "reviewer" });
    expect((await guest.get("/me")).role).toBe("reviewer");
    await lead.call("DELETE", "/members/guest");
    expect((await guest.get("/me")).status).toBe(401);
    expect((await lead.get("/audit")).entries.map(({ actor, action }) => `${actor.split(" ")[0]}: ${action}`)).toEqual([
      "Lead: remove member",
      "Lead: change role",
      "Tester: revoke token",
      "guest: create token",
      "Lead: add member",
      "Tester: add member",
    ]);
  });

  await step("no token is logged or stored", async () => {
    const { exit, stderr } = await server.stop();
    expect(exit).toBe(0);
    const lines = stderr
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines).toContainEqual(
      expect.objectContaining({ level: "info", member: "Lead", method: "POST", status: 201 }),
    );
    const files = globSync("**", { cwd: path.join(project.root, ".git/fairgreen"), absolute: true });
    const kept = stderr + files.map((file) => fs.readFileSync(file, "latin1")).join();
    expect(kept).toContain("first token");
    for (const { token } of [lead, guest, second, server.admin]) expect(kept).not.toContain(token.slice(3));
  });
});

test("other sites and bad requests are turned away", async () => {
  const project = makeProject(medianProject());
  const server = await startServer(project, { args: ["--public-url", "https://fairgreen.example.test"] });
  const { port, admin } = server;
  expect(server.signInLink).toMatch(/^https:\/\/fairgreen\.example\.test\/#token=fg_/);
  const authorization = `Bearer ${admin.token}`;
  const outcome = async (headers) => {
    const { status, body } = await rawRequest(port, { path: "/api/me", headers: { authorization, ...headers } });
    return JSON.parse(body).error?.code ?? status;
  };
  const cases = [
    [{ host: "localhost:9999", origin: "http://localhost:9999" }, 200],
    [{ host: "fairgreen.example.test", origin: "https://fairgreen.example.test" }, 200],
    [{ origin: "https://fairgreen.example.test" }, 200],
    [{ host: "other.example.test", "x-forwarded-host": "localhost" }, "HOST_REFUSED"],
    [{ host: "localhost.other.example.test" }, "HOST_REFUSED"],
    [{ origin: `http://127.0.0.1:${port + 1}` }, "ORIGIN_REFUSED"],
    [{ origin: "null" }, "ORIGIN_REFUSED"],
    [{ host: "fairgreen.example.test", origin: "http://fairgreen.example.test" }, "ORIGIN_REFUSED"],
  ];
  for (const [headers, wanted] of cases) expect(await outcome(headers), JSON.stringify(headers)).toBe(wanted);

  const probe = await rawRequest(port, { path: "/healthz", headers: { host: "probe.example.test" } });
  expect(probe).toMatchObject({ status: 200, body: '{"status":"ok"}' });
  const { headers } = await rawRequest(port, { path: "/runs/any" });
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(headers["content-security-policy"]).not.toContain("unsafe");
  expect((await rawRequest(port, { path: "/assets/..%2f..%2f..%2fpackage.json" })).status).toBe(404);

  for (const address of ["/runs?limit=0", "/runs?limit=201", "/runs?verdict=blue", "/runs?branch=%00"]) {
    expect(await admin.get(address), address).toMatchObject({ status: 400, error: { code: "REQUEST_INVALID" } });
  }
  expect((await admin.send("/members", { method: "POST", body: "{" })).status).toBe(400);
  expect((await admin.post("/sessions", { fixer: "touch made-by-http" })).error.message).toMatch(/^fixer: /);

  expect((await admin.post("/runs", { suite: "a\0" })).error.message).toContain("NUL");

  expect((await project.json("serve", "--port", String(port))).error.code).toBe("PORT_IN_USE");
});
