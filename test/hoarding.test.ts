import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openRepo } from "../src/repo/repo.ts";
import { inTransaction, openLocalStore } from "../src/store/store.ts";
import { medianProject } from "./support/median.ts";
import { makeProject, writeFiles } from "./support/project.ts";

const MB = 2 ** 20;
const stateOf = (project, ...names) => path.join(project.root, ".git/fairgreen", ...names);
const kilobytesIn = (...folders) => Number(/(\d+)\ttotal/.exec(execFileSync("du", ["-skc", ...folders]))[1]);

test("untracked files that do not change are stored once, and the run still replays elsewhere", async () => {
  const project = makeProject(medianProject());
  const pictures = Array.from({ length: 10 }, (_, number) => [`shots/${number}.png`, randomBytes(MB / 10)]);
  project.write({ "recording.mp4": randomBytes(2 * MB), ...Object.fromEntries(pictures) });
  const evidence = () => kilobytesIn(stateOf(project, "runs"), stateOf(project, "blobs"));
  await project.json("run");
  const first = evidence();
  expect(first).toBeLessThan(1.5 * 3 * 1024);

  project.write({ "src/median.js": `${project.read("src/median.js")}// a note\n` });
  const { id } = await project.json("run");
  expect(evidence() - first).toBeLessThan(100);
  expect(fs.readFileSync(stateOf(project, "runs", id, "changes.patch"), "utf8")).toContain("+// a note");

  const { folder } = await project.json("report", id, "--export", "../export");
  const { stdout } = await project.start(["replay", folder, "--yes", "--json"], { cwd: project.scratch }).done;
  expect(JSON.parse(stdout)).toMatchObject({ agrees: true });
});

test("with no retention set, a later run drops bytes that nothing names, and keeps every record", async () => {
  const project = makeProject(medianProject());
  const old = await project.json("run");
  const store = await openLocalStore(await openRepo(project.root));
  const unnamed = await store.blobs.put("left by a killed command");
  writeFiles(stateOf(project), { "runs/killed/tests.jsonl": "" });
  const longAgo = new Date(Date.now() - 400 * 86_400_000);
  await store.db.updateTable("runs").set({ started_at: longAgo.toISOString() }).execute();
  await store.db.updateTable("blobs").set({ put_at: longAgo.toISOString() }).execute();
  for (const file of fs.readdirSync(stateOf(project), { recursive: true }))
    fs.lutimesSync(stateOf(project, file), longAgo, longAgo);
  const aboutToBeNamed = await store.blobs.put("just stored");

  await project.json("run");
  await expect(store.blobs.get(unnamed)).rejects.toMatchObject({ code: "EVIDENCE_DAMAGED" });
  expect(`${await store.blobs.get(aboutToBeNamed)}`).toBe("just stored");
  expect(fs.existsSync(stateOf(project, "runs/killed"))).toBe(false);
  const { folder } = await project.json("report", old.id, "--export", "../export");
  for (const cwd of [folder, stateOf(project, "runs", old.id)])
    execFileSync("sha256sum", ["-c", "SHA256SUMS"], { cwd });
});

test("a run's file is read inside a transaction, and a blob that was spoilt through its link is mended", async () => {
  const project = makeProject({});
  const store = await openLocalStore(await openRepo(project.root));
  const large = "a".repeat(MB);
  project.write({ small: "a", first: large, second: large });
  const [small, first, second] = ["small", "first", "second"].map((name) => path.join(project.root, name));
  const hash = await store.blobs.adopt(small);
  expect(`${await inTransaction(store, ({ blobs }) => blobs.get(hash))}`).toBe("a");

  await store.blobs.adopt(first);
  fs.chmodSync(first, 0o644);
  fs.appendFileSync(first, "spoilt");
  expect(await store.blobs.get(await store.blobs.adopt(second))).toHaveLength(MB);
});
