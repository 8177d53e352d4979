import path from "node:path";
import * as z from "zod";
import { defineTool, type Tool, ToolProblem } from "../../agent/tool.ts";
import { edited, numberedLines, searchTool } from "../../agent/tools/files.ts";
import { isSecretFile } from "../../base/secrets.ts";
import { decodeText } from "../../base/text.ts";
import type { Ledger } from "../../budget/ledger.ts";
import { describeFailures } from "../../judge/describe-failure.ts";
import { scrubberOf } from "../../judge/scrubber.ts";
import { applyChanges, diffTrees, listTree } from "../../repo/trees.ts";
import { contentsOf, readFiles, treeWith } from "../changes.ts";
import { isBinary } from "../line-merge.ts";
import type { FileChange, HealTask } from "../proposer.ts";
import { wholeFilesOf } from "../task.ts";
import { pageOf, type SeenPage } from "./page.ts";

const MAX_LISTED_FILES = 300;

/** A model's edits, held as a git tree. It has no shell and no folder, so it can write nothing else. */
export class Draft {
  private readonly edits = new Map<string, Buffer | null>();
  private page: SeenPage | null = null;

  private constructor(
    private readonly task: HealTask,
    private readonly ledger: Ledger,
    /** Without holdouts and key files. */
    public tree: string,
    private readonly hidden: ReadonlySet<string>,
  ) {}

  static async open(task: HealTask, ledger: Ledger, start: readonly FileChange[] = []): Promise<Draft> {
    const { repo, contract } = task.context;
    const hidden = [...(await listTree(repo, task.tree)).keys()].filter(
      (file) => contract.isHoldout(file) || isSecretFile(file),
    );
    const removals = hidden.map((file) => ({ path: file, after: null }));
    const draft = new Draft(task, ledger, await applyChanges(repo, task.tree, removals), new Set(hidden));
    const allowed = start.filter((change) => draft.mayEdit(change.path));
    await draft.become(await treeWith(repo, draft.tree, allowed));
    return draft;
  }

  get context(): HealTask["context"] {
    return this.task.context;
  }

  get changes(): FileChange[] {
    return [...this.edits].map(([file, content]) => ({ path: file, content }));
  }

  mayEdit(file: string): boolean {
    return this.task.mayChange(file) && !this.hidden.has(file);
  }

  /** Takes over edits that were made elsewhere. */
  async become(tree: string): Promise<void> {
    const { repo } = this.context;
    for (const { path: file, content } of await contentsOf(repo, await diffTrees(repo, this.tree, tree)))
      this.edits.set(file, content);
    this.tree = tree;
  }

  /** The page on which the last trial stopped, once. */
  takePage(): SeenPage | null {
    const { page } = this;
    this.page = null;
    return page;
  }

  async readText(file: string): Promise<Buffer | null> {
    const [bytes = null] =
      file.startsWith("..") || file.startsWith("/") ? [] : await readFiles(this.context.repo, this.tree, [file]);
    if (isBinary(bytes)) throw new ToolProblem(`${file} is not text.`);
    return bytes;
  }

  private async read(file: string, line: number): Promise<string> {
    const bytes = await this.readText(file);
    if (bytes) return numberedLines(scrubberOf(this.context)(decodeText(bytes)), line);
    const folder = file === "." ? "" : `${file.replace(/\/$/, "")}/`;
    const inside = [...(await listTree(this.context.repo, this.tree)).keys()].filter((each) => each.startsWith(folder));
    return (
      inside.slice(0, MAX_LISTED_FILES).join("\n") || `There is no ${file}. Give a path from the repository's root.`
    );
  }

  private async edit(file: string, oldText: string | undefined, newText: string): Promise<string> {
    if (!this.mayEdit(file)) {
      const reason = `A heal changes only test-side files, and not ${file}.`;
      await this.ledger.refuse(this.task.cluster, "model", reason);
      throw new ToolProblem(`${reason} If the product is what is wrong, call give-up.`);
    }
    const old = await this.readText(file);
    if (old && !oldText) throw new ToolProblem(`${file} exists. Give old_text, so that the rest stays as it is.`);
    const content = edited(file, old ?? Buffer.alloc(0), { oldText, newText }, scrubberOf(this.context));
    this.tree = await treeWith(this.context.repo, this.tree, [{ path: file, content }]);
    this.edits.set(file, content);
    return `Edited ${file}.`;
  }

  /** Null if the tests pass. */
  async failures(): Promise<string | null> {
    const trial = await this.task.run({ changes: this.changes, ...wholeFilesOf(this.task.tests) });
    const { passed, tests, runs } = trial;
    this.page = pageOf(trial);
    if (passed) return null;
    const failing = tests.filter(({ status, flaky }) => status !== "passed" || flaky);
    const doubt = runs.find((run) => run.doubt)?.doubt?.message;
    return describeFailures("These tests do not pass:", failing) || doubt || "One of the tests no longer runs.";
  }

  tools(): Record<string, Tool> {
    const toRead = z.object({
      path: z.string(),
      line: z.int().positive().default(1).describe("The first line to show."),
    });
    const toEdit = z.object({
      path: z.string(),
      old_text: z.string().optional().describe("Must be in the file exactly once. Leave it out for a new file."),
      new_text: z.string(),
    });
    const { normalize } = path.posix;
    return {
      read: defineTool("Shows a file with line numbers, or lists a folder.", toRead, (input) =>
        this.read(normalize(input.path), input.line),
      ),
      search: searchTool(this),
      edit: defineTool("Replaces a piece of a test-side file, in a draft.", toEdit, (input) =>
        this.edit(normalize(input.path), input.old_text, input.new_text),
      ),
      "run-tests": defineTool(
        "Runs the failing tests on the draft.",
        z.object({}),
        async () => (await this.failures()) ?? "They pass.",
      ),
    };
  }
}
