import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { pipeline } from "node:stream";
import { onTestFinished } from "vitest";
import { need } from "../programs.ts";
import { clientProgram } from "./packages.mjs";
import { RECIPES } from "./recipes.ts";

export function needClient(context, client) {
  if (!RECIPES[client].inCi && !fs.existsSync(clientProgram(client))) context.skip(`needs ${client}`);
  need(context, client, ["test", "-x", clientProgram(client)]);
  need(context, "bubblewrap");
}

/** What to put before a command, so that it has no network but the model's port. */
export async function onlyReaching(origin, scratch) {
  const { port } = new URL(origin);
  const socket = path.join(scratch, "model.sock");
  const bridge = net.createServer((inside) => pipeline(inside, net.connect(port, "127.0.0.1"), inside, () => {}));
  await new Promise((resolve) => bridge.listen(socket, resolve));
  onTestFinished(() => bridge.close());
  const sandbox = ["bwrap", "--dev-bind", "/", "/", "--proc", "/proc", "--unshare-net", "--unshare-pid"];
  const inside = [process.execPath, path.join(import.meta.dirname, "loopback-only.mjs"), socket, port];
  return [...sandbox, "--die-with-parent", ...inside];
}
