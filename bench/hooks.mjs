// What the hooks add to a tool call, as ratios to bare Node's start. docs/measurements.md has the figures.
// usage: npm run bench -- hooks [FILES] [FROZEN_FILES]
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const [files = 50_000, frozen = 2000] = process.argv.slice(2).map(Number);
const ROUNDS = 41;

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "fairgreen-bench-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));
const [root, bin] = ["project", "bin"].map((name) => path.join(scratch, name));
const env = { PATH: `${bin}:${process.env.PATH}`, HOME: scratch };
const sh = (command, input = "") => execFileSync("sh", ["-c", command], { cwd: root, env, input, encoding: "utf8" });

function write(file, text) {
  fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
  fs.writeFileSync(path.join(root, file), text);
}

fs.mkdirSync(bin);
for (const [name, file] of Object.entries(JSON.parse(fs.readFileSync("package.json", "utf8")).bin)) {
  fs.symlinkSync(path.resolve(file), path.join(bin, name));
}
for (let n = 0; n < files; n++) {
  write(n < frozen ? `test/part${n % 100}/case${n}.test.js` : `src/part${n % 500}/module${n}.js`, "");
}
write("fairgreen.yaml", "suites: { unit: { runner: node } }\n");
sh("git init -q && git add -A && git -c user.name=Bench -c user.email=bench@example.invalid commit -qm Start");
sh("fairgreen hooks install claude");
const { hooks } = JSON.parse(fs.readFileSync(path.join(root, ".claude/settings.json"), "utf8"));

function timed(command, input) {
  const start = performance.now();
  const reply = sh(command, input);
  if (input && reply !== "{}") throw new Error(`The hook had something to say: ${reply}`);
  return performance.now() - start;
}

function fire(event, round) {
  const tool = { tool_name: "Bash", tool_input: { command: "git status && npm test" }, tool_use_id: `call${round}` };
  const payload = { session_id: "bench", cwd: root, hook_event_name: event, ...tool };
  return timed(hooks[event][0].hooks[0].command, JSON.stringify(payload));
}

fire("UserPromptSubmit", 0);
const rounds = Array.from({ length: ROUNDS }, (_, round) => {
  const [before, bare, after] = [fire("PreToolUse", round), timed("node -e 0"), fire("PostToolUse", round)];
  return { before: before / bare, after: after / bare };
});
const median = (key) =>
  rounds
    .map((round) => round[key])
    .sort((a, b) => a - b)
    [ROUNDS >> 1].toFixed(2);
console.log(`${files} files, ${frozen} frozen: before a call ${median("before")}x, after it ${median("after")}x`);
