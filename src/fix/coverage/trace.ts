import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { readText } from "../../base/files.ts";
import type { Contract } from "../../contract/contract.ts";
import type { SuiteToRun } from "../../judge/affected.ts";
import { type CleanRoom, inCleanRoom } from "../../judge/clean-room.ts";
import type { JudgeContext } from "../../judge/context.ts";
import { interpretedOf } from "../../languages/languages.ts";
import { NONE } from "../../languages/rewrites.ts";
import { listTree, readBlobs, SUBMODULE_MODE, SYMLINK_MODE } from "../../repo/trees.ts";
import { readTree } from "../../syntax/read-tree.ts";
import type { Tree } from "../../syntax/tree.ts";
import { withProbes, withTestMarks } from "./probes.ts";
import { type SourceFile, type Statement, statementsIn } from "./statements.ts";
import { testFunctionsIn } from "./test-functions.ts";

/** Characters. In a larger project, a first run finds the files that are loaded, and only those are parsed. */
const MAX_PARSED_BLINDLY = 500_000;

export interface TestFunction {
  file: SourceFile;
  node: Tree;
}

/** The statements that ran, each with the tests that it ran in. Null stands for no test that is known. */
export type Trace = Map<Statement, Set<TestFunction | null>>;

export function isSource(contract: Contract, file: string): boolean {
  return !contract.frozen.has(file) && !contract.isTestSide(file) && !contract.steers(file);
}

async function readCode({ repo, contract }: JudgeContext, tree: string): Promise<SourceFile[]> {
  const entries = [...(await listTree(repo, tree))].filter(
    ([file, { mode }]) =>
      interpretedOf(file) &&
      ![SYMLINK_MODE, SUBMODULE_MODE].includes(mode) &&
      !/(^|\/)node_modules\//.test(file) &&
      !contract.steers(file),
  );
  const hashes = entries.map(([, { blob }]) => blob);
  const blobs = await readBlobs(repo, hashes);
  return entries.flatMap(([file, { mode }], index) => {
    const bytes = blobs[index];
    // A patch is made from this text, so it has to give the same bytes back, a byte order mark included.
    return bytes && isUtf8(bytes) ? [{ path: file, mode, text: bytes.toString() }] : [];
  });
}

export class Tracer {
  readonly tests: TestFunction[] = [];
  private readonly statements = new Map<number, Statement[]>();
  private readonly log: string;
  private readonly unprobed: Map<number, SourceFile>;
  private readonly isLarge: boolean;

  constructor(
    private readonly room: CleanRoom,
    private readonly contract: Contract,
    code: SourceFile[],
  ) {
    this.unprobed = new Map(code.entries());
    this.isLarge = code.reduce((sum, { text }) => sum + text.length, 0) > MAX_PARSED_BLINDLY;
    this.log = path.join(room.room.scratch, "executed.log");
  }

  private write(file: SourceFile, text: string): void {
    fs.writeFileSync(path.join(this.room.workspace.folder, file.path), text);
    this.room.markSourceChanged();
  }

  private async logOf({ suite, options }: SuiteToRun): Promise<number[][]> {
    fs.writeFileSync(this.log, "");
    await this.room.run(suite, options);
    const lines = new Set(readText(this.log)?.split("\n").slice(0, -1));
    return [...lines].map((line) => line.split(" ").map(Number));
  }

  private async loadedAmong(files: Map<number, SourceFile>, job: SuiteToRun): Promise<[number, SourceFile][]> {
    for (const [id, file] of files) this.write(file, withProbes(file, { id, log: this.log }));
    const loaded = new Set((await this.logOf(job)).map(([id]) => id));
    for (const file of files.values()) this.write(file, file.text);
    return [...files].filter(([id]) => loaded.has(id));
  }

  private instrument(file: SourceFile, id: number): void {
    this.unprobed.delete(id);
    const root = readTree(file.path, file.text);
    if (!root) return;
    if (isSource(this.contract, file.path)) {
      const statements = statementsIn(file, root);
      this.statements.set(id, statements);
      this.write(file, withProbes(file, { id, log: this.log }, { root, statements }));
    } else {
      const tests = testFunctionsIn(root).map((node, index) => ({ id: this.tests.length + index, node }));
      for (const { node } of tests) this.tests.push({ file, node });
      this.write(file, withTestMarks(file, tests));
    }
  }

  async trace(job: SuiteToRun): Promise<Trace> {
    const wanted = this.isLarge ? await this.loadedAmong(this.unprobed, job) : [...this.unprobed];
    for (const [id, file] of wanted) this.instrument(file, id);
    const trace: Trace = new Map();
    for (const [id = NONE, index = NONE, test = NONE] of await this.logOf(job)) {
      const inFile = this.statements.get(id) ?? [];
      const ran = index === NONE ? inFile.filter(({ inFunction }) => !inFunction) : inFile.slice(index, index + 1);
      for (const statement of ran)
        trace.set(statement, (trace.get(statement) ?? new Set()).add(this.tests[test] ?? null));
    }
    return trace;
  }
}

/** Gives `work` a copy of the tree that logs what is executed. Null if no source of the tree can be traced. */
export async function withTracer<T>(
  context: JudgeContext,
  tree: string,
  work: (tracer: Tracer) => Promise<T>,
): Promise<T | null> {
  const code = await readCode(context, tree);
  if (!code.some((file) => isSource(context.contract, file.path))) return null;
  return inCleanRoom(context, tree, (room) => work(new Tracer(room, context.contract, code)), "fixer");
}
