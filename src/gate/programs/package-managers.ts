import { realPath } from "../disk.ts";
import { isAmong } from "../names.ts";
import type { Program, ProgramCall, Programs } from "./invocation.ts";
import { checkRunner } from "./runners.ts";
import { wrapper } from "./wrappers.ts";

const FOLDER_OPTIONS = "--prefix -C --dir --cwd";
const TEST_KEY = /^(scripts([.[](pre|post)?test\b[^=]*)?|(jest|vitest|mocha|ava|tap)([.[][^=]*)?)(=|$)/;
const MANAGER_VERBS = "install i ci add remove rm uninstall update up upgrade link ln unlink patch publish pack init";

function setsKeys(call: ProgramCall, keys: string[]): void {
  const key = keys.find((each) => TEST_KEY.test(each));
  const [manifest] = call.ground.manifestsAt(realPath(call.path("package.json")));
  if (key === undefined || manifest === undefined) return;
  const problem = `This would change \`${key.split("=")[0]}\` in package.json.`;
  call.emit({ kind: "forbidden", rule: "test-settings", problem, file: call.ground.repoPath(manifest) ?? undefined });
}

function runPackageScript(call: ProgramCall, [name = "", ...args]: string[]): void {
  if (/^(t|tst)$|test|jest|spec|e2e|unit|snap/.test(name)) checkRunner(call, "-u --update");
  // Yarn, pnpm and Bun also run an installed program by its name.
  if (call.program !== "npm" && !isAmong(`${MANAGER_VERBS} test`, name)) call.run([name, ...args]);
}

function nodeManager(outer: ProgramCall): void {
  const options = outer.options({ valued: `${FOLDER_OPTIONS} -w --workspace -F --filter`, stopAtOperand: true });
  const [verb = "", ...rest] = options.operands;
  const call = outer.movedTo(options.value(FOLDER_OPTIONS) ?? ".", rest);
  const [action = "", ...keys] = call.options().operands;
  if (isAmong("exec x dlx", verb)) call.run(["npx", ...rest]);
  else if (verb === "workspace") call.run([outer.name, ...rest.slice(1)]);
  else if (verb === "pkg") setsKeys(call, isAmong("set delete", action) ? keys : []);
  else if (verb === "set-script") setsKeys(call, [`scripts.${action}`]);
  else if (verb === "config" && action === "set" && rest.join(" ").includes("project")) call.write([".npmrc"]);
  else if (isAmong("run run-script", verb)) runPackageScript(call, rest.slice(Math.max(0, rest.indexOf(action))));
  else if (outer.program === "bun" && outer.options().has("-e --eval")) outer.run(["node", ...outer.args]);
  else runPackageScript(call, options.operands);
}

/** For tools that run a command in an environment of theirs, as `uv run` does. */
function runsAfter(verbs: string): Program {
  const valued =
    "--with --python -p --extra --group --package --project --env-file -n --name --prefix --rcfile --source";
  const inner = wrapper({ valued, folder: "--directory --cwd" });
  return (call) => {
    const at = call.args.findIndex((arg) => isAmong(verbs, arg));
    if (at !== -1) inner(call.movedTo(".", call.args.slice(at + 1)));
  };
}

export const PACKAGE_MANAGERS: Programs = {
  "npm pnpm yarn bun": nodeManager,
  "uv poetry pipenv pdm hatch rye pixi pipx conda mamba micromamba coverage": runsAfter("run"),
  "bundle mise asdf": runsAfter("exec"),
};
