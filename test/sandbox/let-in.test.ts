import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ROOT, writeFiles } from "../support/project.ts";
import { projectUnder, roomsOf, SANDBOXES } from "./rooms.ts";

async function listen(...at) {
  const server = net.createServer((socket) => socket.end());
  await new Promise((resolve) => server.listen(...at, resolve));
  onTestFinished(() => server.close());
  return server.address();
}

const connect = (to) =>
  `"${process.execPath}" -e 'net.connect(${to}, () => console.log("connected")).on("error", () => console.log("barred"))'`;

describe.for(SANDBOXES)("trial code under %s", (isolation) => {
  test("sees what is let in and no other file of the user's", async (context) => {
    const project = projectUnder(context, isolation, { "a.js": "" });
    const at = (file) => path.join(project.scratch, file);
    const names = ["home/.ssh/key", "home/.tool/bin", "home/.tool/token", "home/.one", "other/plans", "sdk/17/java"];
    writeFiles(project.scratch, Object.fromEntries(names.map((name) => [name, `${name}\n`])));
    fs.symlinkSync("17", at("sdk/current"));
    const letIn = ["home/.tool", "home/.one", "home/missing", "sdk/current"].map(at);
    const { sh } = await (await roomsOf(project))({ letIn, hidden: ["home/.tool/token", "home/.aws"].map(at) });

    const tried = [...names, "sdk/current/java"].map(at).join(" ");
    expect((await sh(`cat ${tried} ${ROOT}/README.md 2>/dev/null`)).split("\n")).toEqual([
      "home/.tool/bin",
      "home/.one",
      "sdk/17/java",
      "sdk/17/java",
    ]);
    expect(await sh("ls -A ~ && echo own >~/.own && cat ~/.own")).toBe(".one\n.tool\nown");
    await sh(`echo changed >~/.tool/bin; echo changed >${at("sdk/17/java")}`);
    expect(["home/.tool/bin", "sdk/17/java"].map((name) => fs.readFileSync(at(name), "utf8"))).not.toContain(
      "changed\n",
    );
    expect(fs.existsSync(at("home/.own"))).toBe(false);
  });

  test("can reach its own server, and no socket of the machine's", async (context) => {
    const project = projectUnder(context, isolation, { "a.js": "" });
    const socket = await listen(path.join(project.scratch, "service"));
    const { port } = await listen(0, "127.0.0.1");
    const { sh, room } = await (await roomsOf(project))({ letIn: [] });
    const own = `net.createServer((client) => client.end("served")).listen(0, "127.0.0.1", function () {
      net.connect(this.address().port, "127.0.0.1").on("data", (text) => console.log(String(text))).on("end", () => this.close()) })`;
    expect(await sh(`"${process.execPath}" -e '${own}'`)).toBe("served");
    expect(await sh(connect(`"${socket}"`), { network: true })).toBe("barred");
    expect(await sh(connect(`${port}, "127.0.0.1"`), { network: true })).toBe("connected");
    expect(await sh(connect(`${port}, "127.0.0.1"`))).toBe(room.sandbox.hasOwnNetwork ? "barred" : "connected");
  });
});

test("root's trial code gets devices that are not the machine's", async (context) => {
  context.skip(process.getuid() !== 0, "only root owns the devices");
  const { sh } = await (await roomsOf(projectUnder(context, "bubblewrap", { "a.js": "" })))({ letIn: [] });
  const { dev, ino } = fs.statSync("/dev/null");
  const [byPath, asInput, kind] = (await sh("stat -Lc %d:%i /dev/null /dev/stdin; stat -Lc %F /dev/stdin")).split("\n");
  expect([byPath, asInput]).not.toContain(`${dev}:${ino}`);
  expect([kind, await sh("echo lost >/dev/null; cat /dev/null -; head -c3 /dev/zero | wc -c")]).toEqual([
    "character special file",
    "3",
  ]);
});
