// Installs the dependencies, unless they already match the lockfile.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const modifiedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modifiedAt("node_modules/.package-lock.json") < modifiedAt("package-lock.json") - 1000) {
  execSync("npm ci --ignore-scripts --no-audit --no-fund", { stdio: "inherit" });
}
