import { onTestFinished } from "vitest";

/** Starts `fairgreen serve` in a project, on a free port. It is stopped when the test ends. */
export async function startServer(project, { args = [], env = {}, wrapper = [] } = {}) {
  const { child, done } = project.start(["serve", "--port", "0", "--json", ...args], { env, wrapper });
  const stop = () => {
    child.kill("SIGTERM");
    return done;
  };
  onTestFinished(stop);
  const started = await new Promise((resolve, reject) => {
    let text = "";
    child.stdout.on("data", (piece) => {
      text += piece;
      if (text.endsWith("\n}\n")) resolve(JSON.parse(text));
    });
    done.then(({ stderr }) => reject(new Error(`The server ended:\n${stderr}`)));
  });
  if (started.error) throw new Error(started.error.message);

  /** A caller with this token. Each reply is its JSON, with the `status`. A field of that name stays in `json`. */
  const as = (token) => {
    const send = (path, { headers, ...init } = {}) =>
      fetch(`http://127.0.0.1:${started.port}/api${path}`, {
        ...init,
        headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      });
    const call = async (method, path, body) => {
      const reply = await send(path, { method, body: body instanceof FormData ? body : JSON.stringify(body) });
      const json = await reply.json();
      return { ...json, json, status: reply.status };
    };
    const [get, post] = ["GET", "POST"].map((method) => (path, body) => call(method, path, body));
    return { token, send, call, get, post, signInLink: `${started.url}/#token=${token}` };
  };
  const admin = as(started.signInLink?.split("#token=")[1]);
  const addMember = async (name, role) => as((await admin.post("/members", { name, role })).token);
  return { ...started, child, stop, as, admin, addMember };
}

/** Follows /api/events. `hears` waits until a topic has changed since the last call. */
export async function watchChanges(caller) {
  const reader = (await caller.send("/events")).body.pipeThrough(new TextDecoderStream()).getReader();
  const hears = async (topic) => {
    for (let heard = ""; !heard.includes(`"${topic}"`); ) {
      const { value, done } = await reader.read();
      if (done) throw new Error("The stream ended");
      heard += value;
    }
  };
  await hears("runs");
  return { hears };
}
