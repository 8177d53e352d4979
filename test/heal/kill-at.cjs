// Preloaded into the command. KILL_AT is "before NAME" or "after NAME": the file whose replacement it dies at.
const fs = require("node:fs");
const path = require("node:path");

const { KILL_AT } = process.env;
delete process.env.NODE_OPTIONS;

for (const [name, targetOf] of [
  ["renameSync", (args) => args[1]],
  ["rmSync", (args) => args[0]],
]) {
  const real = fs[name];
  fs[name] = (...args) => {
    const dieAt = (moment) =>
      KILL_AT === `${moment} ${path.basename(targetOf(args))}` && process.kill(process.pid, "SIGKILL");
    dieAt("before");
    real(...args);
    dieAt("after");
  };
}
