import { BUGGY, FIXED, medianProject } from "./median.ts";
import { call, startModel } from "./model.ts";
import { makeProject } from "./project.ts";

export const edit = (new_text, old_text = BUGGY, path = "src/median.js") => call("edit", { path, old_text, new_text });
export const FIX = edit(FIXED);
export const READ = call("read", { path: "src/median.js" });

/** The median project, with a scripted model in its config. */
export async function setUp(script, { fix, contract, suites, model = {}, files, env, rules, ...options } = {}) {
  const server = await startModel(script, options);
  const config = { suites, contract, rules, agent: { model: { ...server.config, ...model }, fix } };
  const project = makeProject({ ...medianProject(config), ...files }, { env });
  /** What the model was told after its nth request. */
  const told = (n) =>
    JSON.stringify(server.requests[n].body.messages.slice(server.requests[n - 1].body.messages.length + 1));
  return {
    project,
    requests: server.requests,
    readings: server.readings,
    told,
    fix: (...args) => project.json("fix", "--fixer", "model", ...args),
  };
}
