import path from "node:path";
import { codeCaches } from "../base/code-cache.ts";
import { isAtOrBelow } from "../base/globs.ts";
import { secretVariablesOf } from "../config/model-schema.ts";
import type { Config } from "../config/schema.ts";
import type { Suite } from "../config/suite-schema.ts";
import type { LocalFiles } from "../contract/local-files.ts";
import { withoutGitRedirects } from "../repo/git.ts";
import { Workspace } from "../repo/workspace.ts";
import { workspacesFolder } from "../repo/workspace-slots.ts";
import { isVirtualEnvironment, outsideEnvironments } from "../runners/common/python.ts";
import { environmentMarks } from "../runners/common/python-room.ts";
import { ALL_FACTS } from "../runners/facts.ts";
import type { SuiteRun } from "../runners/results.ts";
import { checkOutRoom } from "../sandbox/checkout/checkout.ts";
import type { RoomLayout } from "../sandbox/layout.ts";
import type { Room } from "../sandbox/room.ts";
import { type RunOptions, runSuite } from "../suites/run-suite.ts";
import { FinishedSetups } from "../suites/setup.ts";
import type { JudgeContext, Withheld } from "./context.ts";
import { Pace } from "./pace.ts";
import { withExcuses } from "./quarantine.ts";

import { baseVariables, localFilesForModel, pathsLetIn, settledSuite } from "./trial/policy.ts";

/** Whoever starts Fairgreen could steer the runner with these. A suite's `env` can set them. */
const STEERING_VARIABLES = new RegExp(
  `^(FAIRGREEN_.*|${ALL_FACTS.flatMap(({ steeringVariables }) => steeringVariables).join("|")})$`,
);

/** A `fixer` runs tests on its own changes. A `model` works there with its tools, and is sent what they show. */
type Occupant = "judge" | "fixer" | "model";

export function roomEnvironment({ agent }: Config, withheld?: Withheld): NodeJS.ProcessEnv {
  const leftOut = [...secretVariablesOf(agent.model), ...(withheld?.variables ?? []), ...(withheld?.fromTests ?? [])];
  const inherited = Object.entries(withoutGitRedirects(process.env));
  return Object.fromEntries(inherited.filter(([name]) => !leftOut.includes(name) && !STEERING_VARIABLES.test(name)));
}

/** A tree, the dependencies and the carried files, and nothing else. */
export class CleanRoom {
  readonly workspace: Workspace;
  private readonly localFiles: LocalFiles;
  private opened: Room | null = null;
  private readonly finishedSetups = new FinishedSetups();

  /** A fixer's room must be given trees without the holdouts. Its git folder then holds no other tree. */
  constructor(
    private readonly context: JudgeContext,
    private readonly occupant: Occupant = "judge",
  ) {
    if (occupant !== "judge" && !context.trial) throw new Error("A fixer's room is only for trial code.");
    this.workspace = new Workspace(context.repo, occupant === "judge" ? "judge" : "fixer");
    this.localFiles = occupant === "model" ? localFilesForModel(context) : context.localFiles;
  }

  get room(): Room {
    if (!this.opened) throw new Error("The clean room holds no tree yet.");
    return this.opened;
  }

  /** Starts afresh with this tree. `programs` are paths that trial code is let see besides. */
  async load(tree: string, programs: readonly string[] = []): Promise<void> {
    const { repo, sandbox, contract, withheld } = this.context;
    this.closeRoom();
    this.finishedSetups.clear();
    const layout = this.layout(programs);
    const files = this.localFiles.copied.filter((file) => this.occupant === "judge" || !contract.isHoldout(file));
    const { links, submodules } = contract;
    // A conda environment cannot be moved, so it is used where it lies.
    const environments = outsideEnvironments(repo.root, contract.suites).filter(isVirtualEnvironment);
    const { folders } = this.localFiles;
    const hides = { hidesHistory: this.hidesHistory, hidesLogins: Boolean(withheld?.fromTests) };
    const contents = { tree, files, folders, links, submodules, environments, ...hides };
    this.opened = await checkOutRoom({ sandbox, repo, workspace: this.workspace, layout, contents });
  }

  private get hidesHistory(): boolean {
    return this.occupant !== "judge" && this.context.contract.config.contract.holdout.length > 0;
  }

  private closeRoom(): void {
    this.opened?.close();
    this.opened = null;
  }

  private layout(programs: readonly string[]): RoomLayout {
    const { context, localFiles, occupant } = this;
    const { repo, contract, withheld, trial } = context;
    const env = roomEnvironment(contract.config, withheld);
    const suites = occupant === "model" ? [] : contract.suites.map((suite) => this.settle(suite));
    // What one kind of code leaves in a cache, no other finds.
    const cache = occupant === "model" ? "model-cache" : trial ? "trial-cache" : "cache";
    return {
      projectRoot: repo.root,
      hostRoot: this.workspace.folder,
      scratch: this.workspace.scratch,
      cache: path.join(path.dirname(this.workspace.scratch), cache),
      borrowed: localFiles.borrowed,
      hidden: [
        // The downloads that trial code is lent lie there, and only a mount can show them through a cover.
        ...(trial && !context.sandbox.mountsAtProjectPath ? [] : [workspacesFolder()]),
        ...codeCaches(),
        this.hidesHistory ? repo.commonDir : repo.stateDir,
        ...(withheld?.paths ?? []),
      ],
      letIn: trial && [...pathsLetIn(context, suites), ...programs],
      env: { ...(trial ? baseVariables(env) : env), ...environmentMarks(repo.root, contract.suites) },
    };
  }

  /** A suite with the network and the variables that it gets here. */
  settle(suite: Suite): Suite {
    const { contract, withheld } = this.context;
    return settledSuite(suite, this.context, roomEnvironment(contract.config, withheld));
  }

  /** The tree that the room holds now. */
  capture(): Promise<string> {
    const { borrowed, copied } = this.context.localFiles;
    const carried = new Set(copied);
    return this.workspace.capture((file) => carried.has(file) || borrowed.some((lent) => isAtOrBelow(lent, file)));
  }

  /** Has the next run of each suite build again. */
  markSourceChanged(): void {
    this.finishedSetups.clear();
  }

  /** Runs a suite. A `setup` that has worked here, for this suite or another, is not repeated. */
  async run(suite: Suite, options: RunOptions = {}): Promise<SuiteRun> {
    const setup = this.finishedSetups.remaining(suite);
    const run = await runSuite({ ...this.settle(suite), setup }, this.room, {
      signal: this.context.signal,
      // Code that is being watched runs at another pace.
      watcher:
        options.preload || options.env
          ? undefined
          : new Pace(suite, this.context.repo, this.workspace.folder, this.context.progress),
      ...options,
    });
    if (run.doubt?.cause === "unreadable") this.workspace.discardOnRelease();
    if (!run.doubt && !run.tests.some(({ failure }) => failure?.kind === "build")) this.finishedSetups.add(suite);
    else if (setup) this.finishedSetups.forget(suite);
    return run;
  }

  close(): void {
    try {
      this.closeRoom();
    } finally {
      this.workspace.release();
    }
  }
}

export async function inCleanRoom<T>(
  context: JudgeContext,
  tree: string,
  job: (room: CleanRoom) => Promise<T>,
  occupant: Occupant = "judge",
): Promise<T> {
  const room = new CleanRoom(context, occupant);
  try {
    await room.load(tree);
    return await job(room);
  } finally {
    room.close();
  }
}

/** One run on the side, in a room of its own. */
export async function runAside(
  context: JudgeContext,
  tree: string,
  suite: Suite,
  options?: RunOptions,
): Promise<SuiteRun> {
  return withExcuses(await inCleanRoom(context, tree, (room) => room.run(suite, options)), context.excuses);
}
