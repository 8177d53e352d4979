import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { CLI } from "./project.ts";

/** Resolves to the first truthy answer. */
export const until = (check) => vi.waitUntil(check, { timeout: 280_000, interval: 100 });

/** Gives a project a bare `origin` that holds its main branch. Returns git for that remote. */
export function addRemote(project) {
  const remote = path.join(project.scratch, "remote.git");
  project.git("init", "-q", "--bare", "-b", "main", remote);
  project.git("remote", "add", "origin", remote);
  project.git("push", "-qu", "origin", "main");
  return (...args) => project.git("--git-dir", remote, ...args);
}

/** Another machine's clone of the remote. */
export function cloneOf(project, name) {
  const root = path.join(project.scratch, name);
  project.git("clone", "-q", path.join(project.scratch, "remote.git"), root);
  const git = (...args) => execFileSync("git", args, { cwd: root, env: project.env, encoding: "utf8", stdio: "pipe" });
  return { root, git, env: project.env };
}

/** Starts `worker` or `serve` in a clone, and waits until it is ready. `logs` are its JSON lines. */
export async function startDaemon({ root, env }, args, extra = {}) {
  const child = spawn(process.execPath, [CLI, ...args, "--json"], { cwd: root, env: { ...env, ...extra } });
  const streams = { stdout: "", stderr: "" };
  for (const key of Object.keys(streams)) child[key].setEncoding("utf8").on("data", (text) => (streams[key] += text));
  const ended = once(child, "close").then(([exit]) => exit);
  const kill = (signal = "SIGKILL") => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(() => kill());
  const logs = () =>
    streams.stderr
      .split("\n")
      .slice(0, -1)
      .flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : []));
  await until(() => {
    if (child.exitCode !== null) throw new Error(`${args[0]} ended:\n${streams.stdout}${streams.stderr}`);
    return logs().some(({ msg }) => msg === "worker ready" || msg === "listening");
  });
  return { child, kill, logs, streams };
}

/** A loopback server. `answer` gets each request, with its JSON body, and gives `{ status, headers, body }`. */
export async function startService(answer = () => ({})) {
  const requests = [];
  const server = http.createServer(async (incoming, response) => {
    const url = new URL(incoming.url, "http://service");
    const request = {
      url,
      method: incoming.method,
      headers: incoming.headers,
      body: await json(incoming).catch(() => null),
    };
    requests.push(request);
    const { status = 200, headers, body = "ok" } = answer(request);
    response.writeHead(status, headers).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** The pull requests of `acme/scales`, as GitHub's REST API has them. `faults` are answered first, one a request. */
export async function startGitHub(token) {
  const [pulls, faults] = [[], []];
  const invalid = (message) => ({ status: 422, body: { message: "Validation Failed", errors: [{ message }] } });
  const service = await startService(({ url, method, headers, body }) => {
    if (faults.length > 0) return faults.shift();
    if (headers.authorization !== `Bearer ${token}`) return { status: 401, body: { message: "Bad credentials" } };
    const [, route, number] = /^\/repos\/acme\/scales\/(pulls|issues)(?:\/(\d+))?/.exec(url.pathname) ?? [];
    const pull = pulls[number - 1];
    if (!route || (number && !pull)) return { status: 404, body: { message: "Not Found" } };
    if (route === "issues") {
      pull.labels.push(...body.labels.map((name) => ({ name })));
      return { body: pull.labels };
    }
    if (method === "PATCH") return { body: Object.assign(pull, body) };
    const find = (head, state) => pulls.filter((one) => `acme:${one.head.ref}` === head && one.state === state);
    if (method === "GET") return { body: find(url.searchParams.get("head"), url.searchParams.get("state")).reverse() };
    if (find(`acme:${body.head}`, "open").length > 0)
      return invalid(`A pull request already exists for acme:${body.head}.`);
    const made = {
      ...body,
      number: pulls.length + 1,
      head: { ref: body.head },
      state: "open",
      merged_at: null,
      labels: [],
    };
    pulls.push(Object.assign(made, { html_url: `https://github.example/acme/scales/pull/${made.number}` }));
    return { status: 201, body: made };
  });
  return { ...service, pulls, faults, config: { repository: "acme/scales", apiUrl: service.url } };
}
