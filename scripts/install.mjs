// Installs the dependencies, unless they already match the lockfile.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const modifiedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modifiedAt("node_modules/.package-lock.json") < modifiedAt("package-lock.json") - 1000) {
  // Under `npm install --global` or `--omit=dev`, npm hands those settings down to this script.
  const local = "--global=false --include=dev --dry-run=false";
  execSync(`npm ci ${local} --ignore-scripts --no-audit --no-fund`, { stdio: "inherit" });
}
