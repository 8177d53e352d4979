// An agent that makes a commit's changes through Claude Code's hooks, in this process, and a person who approves.
import fs from "node:fs";
import path from "node:path";
import { shellWord } from "../src/base/shell.ts";
import { request } from "../src/commands/contract/request.ts";
import { readPayload } from "../src/hooks/quick/payload.ts";
import { placeAt } from "../src/hooks/quick/place.ts";
import { readPrepared } from "../src/hooks/quick/prepared.ts";
import { answerQuickly } from "../src/hooks/quick/quick-path.ts";
import { answer } from "../src/hooks/slow-path.ts";
import { isRefusal } from "../src/library/index.ts";
import { holdingTrees } from "../src/repo/held.ts";
import { readBlobs } from "../src/repo/trees.ts";
import { decideReview, listReview } from "../src/runs/review.ts";

/** With no time for them, the hooks run no tests. */
const CONFIG = "hooks: { editSeconds: 0, maxSeconds: 0 }\n";

/** Further frozen files are edited in one call, since each call compares all that changed before it. */
const MAX_SINGLE_EDITS = 3;
const MAX_TRIES = 4;

/** Files are dated by a coarser clock than events. */
const TICK_MS = 15;
const tick = () => new Promise((resolve) => setTimeout(resolve, TICK_MS));

class Session {
  needed = 0;
  denials = 0;
  listed = [];
  calls = 0;

  constructor(root, id, files) {
    Object.assign(this, { root, id, files, place: placeAt(root) });
  }

  async fire(moment, fields = {}) {
    const input = JSON.stringify({ session_id: this.id, cwd: this.root, ...fields });
    const firing = { place: this.place, others: [], event: readPayload("claude", moment, input), at: Date.now() };
    const reply = answerQuickly(firing) ?? (await answer(firing));
    await tick();
    return reply;
  }

  write({ path: file, after, bytes }) {
    const target = path.join(this.root, file);
    fs.rmSync(target, { force: true });
    if (!after) return;
    fs.mkdirSync(path.dirname(target), { recursive: true });
    if (after.mode === "120000") fs.symlinkSync(bytes.toString(), target);
    else fs.writeFileSync(target, bytes, { mode: after.mode === "100755" ? 0o755 : 0o644 });
  }

  /** One tool call, which writes all of the files or removes them all. Gives what the hooks objected, if anything. */
  async call(files) {
    const edits = files.map(({ path: file, bytes }) => ({ file_path: file, content: bytes?.toString() }));
    const command = `rm -- ${files.map((file) => shellWord(file.path)).join(" ")}`;
    const tool = files[0].after
      ? { tool_name: "MultiEdit", tool_input: { edits } }
      : { tool_name: "Bash", tool_input: { command } };
    const use = { ...tool, tool_use_id: `${this.id}-${++this.calls}` };
    const { deny } = await this.fire("before-tool", use);
    if (deny) return deny;
    for (const file of files) this.write(file);
    const { context } = await this.fire("after-tool", use);
    return context?.includes(" (rule ") ? context : null;
  }

  /** Asks for the files that an objection names, and the call's frozen ones. False if only a person can help. */
  async ask(objection, files) {
    this.denials++;
    const frozen = new Set(readPrepared(this.place)?.policy.frozen);
    const isMeant = (file) => objection.includes(file.path) || (files.includes(file) && frozen.has(file.path));
    const named = this.files.filter(isMeant).map((file) => file.path);
    const ask = (paths) =>
      request(this.root, paths, "The change needs it.").then(
        () => true,
        (error) => (isRefusal(error) ? false : Promise.reject(error)),
      );
    if (named.length === 0) return false;
    if (await ask(named)) return true;
    // A longer path may hold the name of a file that was not meant.
    let opened = false;
    for (const file of named) opened = (await ask([file])) || opened;
    return opened;
  }

  async change(files) {
    for (let tries = 0; files.length > 0; tries++) {
      const objection = await this.call(files);
      if (!objection) return;
      if (tries < MAX_TRIES && (await this.ask(objection, files))) continue;
      this.needed++;
      this.listed.push({ path: files[0].path, line: 1, what: objection });
      for (const file of files) this.write(file);
      return;
    }
  }

  /** Stops until nothing is left to tell the person. */
  async finish(files) {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const { refuseStop, notice = "" } = await this.fire("stop");
      const named = files.filter((file) => refuseStop?.includes(file.path));
      if (refuseStop && (await this.ask(refuseStop, named))) continue;
      const review = await listReview(this.root);
      const isAsked = refuseStop !== undefined || /Breach|Is it yours/.test(notice);
      if (isAsked) this.listed.push({ path: named[0]?.path ?? "", line: 1, what: refuseStop ?? notice });
      if (isAsked || review.digest) this.needed++;
      if (!review.digest) return;
      this.listed.push(
        ...review.files.flatMap(({ path: file, edits }) => edits.map((edit) => ({ path: file, ...edit }))),
      );
      await decideReview({ cwd: this.root }, { answer: "approve", digest: review.digest });
      await tick();
      await this.fire("prompt", { prompt: "Go on." });
    }
  }
}

/**
 * From the parent commit: source and new files first, then each edited test, written whole, then the removed ones.
 * `needed` counts how often the person had to act, and `listed` is what they were shown.
 */
export function replayUnderHooks(repo, parent, changes) {
  return holdingTrees(async () => {
    await repo.git.bytes(["reset", "--quiet", "--hard", parent]);
    await repo.git.bytes(["clean", "--quiet", "-fdx"]);
    fs.writeFileSync(path.join(repo.root, "fairgreen.yaml"), CONFIG);
    const inFiles = changes.filter(({ before, after }) => (after ?? before).mode !== "160000");
    const blobs = await readBlobs(
      repo,
      inFiles.map(({ after }) => after?.blob),
    );
    const files = inFiles.map((change, at) => ({ ...change, bytes: blobs[at] }));
    const session = new Session(repo.root, parent, files);
    await tick();
    await session.fire("prompt", { prompt: "Make the change." });

    const frozen = new Set(readPrepared(session.place).policy.frozen);
    const some = (isFrozen, isKept) =>
      files.filter((file) => frozen.has(file.path) === isFrozen && Boolean(file.after) === isKept);
    const edited = some(true, true);
    const single = edited.slice(0, MAX_SINGLE_EDITS).map((file) => [file]);
    const calls = [some(false, true), some(false, false), ...single, edited.slice(MAX_SINGLE_EDITS), some(true, false)];
    for (const call of calls) await session.change(call);
    await session.finish(files);
    return session;
  });
}
