import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { edit, patchOf, TEST, triaged } from "./shop.ts";

const [ADDED, PICTURE] = ["test/added.txt", "test/picture.png"];

test("a kill at any step of approve or revert leaves each file old or new, and the campaign goes on", async () => {
  const { project, start } = await triaged({ [PICTURE]: Buffer.from([137, 0, 13, 10, 255]) });
  fs.chmodSync(path.join(project.root, PICTURE), 0o600);
  const changes = {
    [ADDED]: "new\n",
    ...edit(project, TEST, "Buy", "Add to cart"),
    [PICTURE]: Buffer.from([137, 0, 10, 254]),
  };
  const bytesOf = (file) =>
    project.exists(file) ? fs.readFileSync(path.join(project.root, file)).toString("hex") : null;
  const old = Object.fromEntries(Object.keys(changes).map((file) => [file, bytesOf(file)]));
  const sideOf = (file) => ({ [old[file]]: "old", [Buffer.from(changes[file]).toString("hex")]: "new" })[bytesOf(file)];
  const sides = () => Object.keys(changes).map(sideOf).join(" ");
  const { id } = await start("--patch", patchOf(project, changes));

  async function kill(verb, moment, expected) {
    const env = {
      KILL_AT: moment,
      NODE_OPTIONS: `--require ${JSON.stringify(path.join(import.meta.dirname, "kill-at.cjs"))}`,
    };
    const { child, done } = project.start(["heal", verb, id, "--reason", verb], { env });
    await done;
    expect([moment, child.signalCode, sides()]).toEqual([moment, "SIGKILL", expected]);
    expect(fs.readdirSync(path.join(project.root, "test")).filter((name) => !(`test/${name}` in changes))).toEqual([]);
  }

  await kill("approve", "before amendments.json", "old old old");
  await kill("approve", "before added.txt", "old old old");
  await kill("approve", "before button.test.js", "new old old");
  await kill("approve", "before picture.png", "new new old");
  await kill("approve", "after picture.png", "new new new");
  await kill("approve", "after run.json", "new new new");
  expect(await project.json("heal", "show", id)).toMatchObject({ state: "verifying", isInterrupted: true });
  expect((await project.json("heal", "approve", id)).state).toBe("verified");
  project.commit();

  await kill("revert", "before amendments.json", "new new new");
  await kill("revert", "after added.txt", "old new new");
  expect((await project.json("heal", "approve", id)).error.code).toBe("CAMPAIGN_STATE");
  await kill("revert", "before picture.png", "old old new");
  await kill("revert", "after picture.png", "old old old");
  expect(await project.json("heal", "revert", id)).toMatchObject({ state: "reverted", reason: "revert" });
  expect(fs.statSync(path.join(project.root, PICTURE)).mode & 0o777).toBe(0o600);
  // HEAD holds the heal by now, and the way back is approved.
  expect((await project.json("run")).verdict).toBe("red");
});
