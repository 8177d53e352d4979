import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { packageRoot } from "../../base/install.ts";
import { Refusal } from "../../base/refusal.ts";
import { clip, indent, type Paint } from "../../base/text.ts";
import { fix } from "../../fix/lifecycle/fix.ts";
import { sessionText } from "../../fix/session-text.ts";
import type { Verdict } from "../../judge/judgement.ts";
import { openRepo } from "../../repo/repo.ts";
import { commitScratchRepo } from "../../repo/scratch-repo.ts";
import { recordConsent } from "../../runs/consent.ts";
import { loadRun } from "../../runs/history.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { storeOf } from "../../runs/records.ts";
import { junitReport } from "../../runs/reports/junit.ts";
import { textReport, verdictLine } from "../../runs/reports/text.ts";
import { run } from "../../runs/run.ts";
import { runProcess } from "../../sandbox/process.ts";

const DOWNLOAD_TIMEOUT_MS = 300_000;

export interface Audience {
  paint: Paint;
  /** Prints a paragraph now. */
  show(text: string): void;
}

/** One command or comparison, and whether it ended as the demo said it would. */
export interface DemoStep {
  step: string;
  expected: string;
  actual: string;
  output: string;
}

/** Ends a demo whose story no longer holds. */
export class OffScript extends Error {}

/** A scratch repository, and the real commands run in it before an audience. */
export class Stage {
  readonly steps: DemoStep[] = [];
  /** Holds the repository, and beside it what is downloaded only for comparison. */
  readonly folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "fairgreen-demo-")));
  readonly root: string;
  readonly from: Invocation;
  private captions = 0;

  constructor(
    from: Invocation,
    readonly audience: Audience,
    name = "project",
  ) {
    this.root = path.join(this.folder, name);
    fs.mkdirSync(this.root);
    this.from = { ...from, cwd: this.root };
  }

  /** Paths are from the repository's root. */
  read(file: string): string {
    return fs.readFileSync(path.resolve(this.root, file), "utf8");
  }

  write(file: string, text: string): void {
    fs.writeFileSync(path.resolve(this.root, file), text);
  }

  copy(source: string, target: string): void {
    fs.cpSync(path.resolve(this.root, source), path.resolve(this.root, target), { recursive: true });
  }

  copyExample(name: string): void {
    this.copy(path.join(packageRoot, "examples", name), ".");
  }

  /** Runs the person's own npm or pip, with their settings. */
  async download(what: string, argv: string[], remedy: string): Promise<void> {
    const { signal, progress } = this.from;
    progress(`getting ${what}`);
    const result = await runProcess({ argv, cwd: this.root, env: process.env, timeoutMs: DOWNLOAD_TIMEOUT_MS, signal });
    signal.throwIfAborted();
    if (result.exitCode === 0) return;
    const said = result.end === "timeout" ? "It took too long." : clip(result.output.trim(), 600);
    throw new Refusal("DEMO_DOWNLOAD_FAILED", {
      problem: `The demo could not get ${what}.\n${indent(said, 2)}`,
      remedy: `${remedy} \`fairgreen demo median\` needs no download.`,
    });
  }

  npmInstall(what: string, args: string[]): Promise<void> {
    const quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    return this.download(
      `${what} from npm`,
      ["npm", "install", ...quietly, ...args],
      "Check that `npm install` works here.",
    );
  }

  async commit(): Promise<void> {
    await commitScratchRepo(this.root);
    // A demo's code and its scripted edits come with Fairgreen.
    recordConsent(await openRepo(this.root));
  }

  caption(words: string): void {
    this.audience.show(`\n${this.audience.paint("bold", `${++this.captions}. ${words}`)}`);
  }

  /** Makes an edit in place of an agent, and says so. */
  scriptedEdit(file: string, before: string, after: string): void {
    const { paint, show } = this.audience;
    const marked = (sign: string, code: string): string => code.replace(/^/gm, sign);
    this.write(file, this.read(file).replace(before, after));
    const lines = [paint("red", marked("-", before)), ...(after ? [paint("green", marked("+", after))] : [])];
    show(indent([paint("dim", `Scripted edit of ${file}`), ...lines].join("\n"), 3));
  }

  /** Shows a step, and ends the demo unless it came out as expected. */
  check(step: DemoStep): void {
    this.steps.push(step);
    this.audience.show(indent(step.output, 3));
    if (step.actual === step.expected) return;
    throw new OffScript(`"${step.step}" should have ended ${step.expected}, and ended ${step.actual}.`);
  }

  compare(release: string, isSame: boolean, output: string): void {
    this.caption("What the maintainers did.");
    this.check({
      step: `compare with ${release}`,
      expected: "the same",
      actual: isSame ? "the same" : "different",
      output,
    });
  }

  /** Shows a command with what it printed, and checks how it ended. */
  command(step: string, expected: string, result: { actual: string; output: string }): void {
    const output = `${this.audience.paint("cyan", `$ ${step}`)}\n${result.output.replaceAll("\n\n", "\n")}`;
    this.check({ step, expected, actual: result.actual, output });
  }

  async run(expected: Verdict): Promise<void> {
    const record = await run(this.from, {});
    const output = textReport(record, { paint: this.audience.paint, whole: false });
    this.command("fairgreen run", expected, { actual: record.verdict, output });
  }

  async fix(): Promise<void> {
    const { paint } = this.audience;
    const { session, finalRun } = await fix(this.from, {
      fixer: "rules",
      onEvent: (event) => event.type === "progress" && this.from.progress(event.step),
    });
    this.from.signal.throwIfAborted();
    const output = `${sessionText(session, paint)}\n${verdictLine(finalRun, paint)}`;
    this.command("fairgreen fix --fixer rules", "green", { actual: session.verdict, output });
  }

  async junit(expected: Verdict): Promise<void> {
    const run = await loadRun(await storeOf(this.from), "latest");
    const output = (await text(junitReport(run))).trimEnd();
    this.command("fairgreen report --format junit", expected, { actual: run.record.verdict, output });
  }
}
