// Runs inside a network namespace: brings the scripted model's port in from a socket file, then starts the client.
// usage: node loopback-only.mjs SOCKET PORT PROGRAM ARG...
import { spawn } from "node:child_process";
import net from "node:net";
import { pipeline } from "node:stream";

const [socket, port, program, ...args] = process.argv.slice(2);

net
  .createServer((client) => pipeline(client, net.connect(socket), client, () => {}))
  .listen(Number(port), "127.0.0.1", () => {
    spawn(program, args, { stdio: ["ignore", "inherit", "inherit"] }).on("exit", (code) => process.exit(code ?? 1));
  });
