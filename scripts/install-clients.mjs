// Installs real coding agents for the tests, each in a folder of its own outside the repository.
// usage: node scripts/install-clients.mjs CLIENT...
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { clientFolder, clientProgram, PACKAGES } from "../test/support/clients/packages.mjs";

for (const client of process.argv.slice(2)) {
  if (!Object.hasOwn(PACKAGES, client)) throw new Error(`Name one of: ${Object.keys(PACKAGES).join(", ")}`);
  if (existsSync(clientProgram(client))) continue;
  mkdirSync(clientFolder(client), { recursive: true });
  const options = ["--prefix", clientFolder(client), "--no-audit", "--no-fund"];
  execFileSync("npm", ["install", ...options, PACKAGES[client]], { stdio: "inherit" });
}
