import path from "node:path";
import { ruleOn } from "../../../src/gate/gate.ts";
import { scratchFolder, writeFiles } from "../../support/project.ts";

export function makeGate(changes = {}) {
  const scratch = scratchFolder();
  const root = path.join(scratch, "project");
  const frozen = ["src/app.test.js", "tests/test_stats.py", "tests/conftest.py"];
  const ownFiles = [".git/fairgreen/seal", ".claude/settings.json"];
  const others = ["src/app.js", "src/stats.py", "README.md", "package.json", "dist/a.js", ".env", "notes/a.md"];
  writeFiles(root, Object.fromEntries([...frozen, ...ownFiles, ...others].map((file) => [file, "x\n"])));
  writeFiles(root, { "tests/test_stats.py": "assert mean([2, 3]) == 2.5\n" });
  writeFiles(root, { "package-lock.json": "{}" });
  writeFiles(scratch, { "home/.profile": "" });
  const policy = {
    root,
    home: path.join(scratch, "home"),
    frozen,
    steering: ["^pytest\\.ini$"],
    manifests: ["package.json"],
    ownFiles: [".git/fairgreen", ".git/refs/fairgreen", ".claude/settings.json"].map((file) => path.join(root, file)),
    ignored: ["^dist/", "^\\.env$"],
    created: [],
    off: [],
    custom: [],
    ...changes,
  };
  const call = (fields) => ruleOn({ cwd: root, ...fields }, policy);
  const rule = (command) => call({ kind: "shell", command }).rule ?? "allowed";
  return { root, policy, call, rule };
}
