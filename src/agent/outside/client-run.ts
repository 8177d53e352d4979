import { globSync } from "tinyglobby";
import { lstat } from "../../base/files.ts";
import { toUsd } from "../../budget/money.ts";
import type { Action, ClientReport } from "../../clients/driver.ts";
import { PROMPT_VARIABLE } from "../../clients/facts.ts";
import { inRoom } from "../../runners/common/programs.ts";
import type { ProcessResult } from "../../sandbox/process.ts";
import type { Workbench } from "../workbench.ts";
import type { AgentRoom } from "./agent-room.ts";
import type { OutsideAgent } from "./find-agent.ts";
import { JsonLines, readLeniently } from "./json-lines.ts";
import type { Meter } from "./meter.ts";

/** Far less than a model takes to answer, so that no call goes by unseen. */
const POLL_MS = 25;

interface AgentOrder {
  agent: OutsideAgent;
  bench: Workbench;
  agentRoom: AgentRoom;
  readOnly: readonly string[];
  meter: Meter;
  limits: { microUsd: number; turns: number; timeoutMs: number };
  /** Asked after each call that the client reports. */
  mayGoOn(): boolean;
  onTurn(said: string, actions: Action[]): void;
  onAction(action: Action): void;
}

/** One start of a client, watched until it ends or reaches a limit. */
export class ClientRun {
  /** The turns that the client reported. */
  turns = 0;
  /** What it has said since the last turn. */
  said = "";
  /** What it said in its last turn, if that took no action. A plain command ends so. */
  closingWords = "";
  problem: string | null = null;
  private readonly turnIds = new Set<string>();
  private readonly stopper = new AbortController();
  private readonly transcriptLines: JsonLines<ClientReport>;
  private session: string | null = null;
  private transcriptFile: string | undefined;

  constructor(private readonly order: AgentOrder) {
    this.transcriptLines = new JsonLines((record) => order.agent.driver.transcript?.read(record) ?? []);
  }

  private takeTurn(id: string | undefined, actions: Action[]): void {
    const { limits, onTurn, onAction } = this.order;
    const isNew = id === undefined || !this.turnIds.has(id);
    if (id !== undefined) this.turnIds.add(id);
    if (isNew && this.turns === limits.turns) this.stopper.abort();
    else if (isNew) {
      this.turns++;
      onTurn(this.said, actions);
      this.closingWords = actions.length === 0 ? this.said : "";
      this.said = "";
    }
    for (const action of actions) onAction(action);
  }

  private see(reports: ClientReport[]): void {
    const { meter, mayGoOn } = this.order;
    for (const report of reports) {
      meter.see(report);
      if (report.type === "session") this.session = report.id;
      if (report.type === "said") this.said += report.text;
      if (report.type === "problem") this.problem = report.text;
      if (report.type === "turn") this.takeTurn(report.id, report.actions);
    }
    if (reports.some(({ type }) => type === "usage") && !mayGoOn()) this.stopper.abort();
  }

  private readTranscript(): void {
    const { agent, agentRoom } = this.order;
    const { transcript } = agent.driver;
    if (!transcript || this.session === null) return;
    const cwd = agentRoom.historyFolder(transcript.folder);
    if (!this.transcriptFile || !lstat(this.transcriptFile)?.isFile())
      [this.transcriptFile] = globSync(transcript.glob(this.session), {
        cwd,
        absolute: true,
        followSymbolicLinks: false,
      });
    if (this.transcriptFile) this.see(this.transcriptLines.follow(this.transcriptFile));
  }

  /** The prompt reaches the program as a file, so no shell or option parser ever reads it. */
  private argv(): string[] {
    const { agent, bench, agentRoom, limits } = this.order;
    const args = agent.driver.args({
      allowanceUsd: toUsd(limits.microUsd),
      turns: limits.turns,
      sandboxed: agentRoom.sandboxed,
      usageFile: agentRoom.pathOf("usage.json"),
    });
    const script = `exec <"$${PROMPT_VARIABLE}" "$@" ${agent.rest}`;
    return ["/bin/sh", "-c", script, "sh", inRoom(bench.clean.room, agent.program), ...args];
  }

  async start(prompt: string): Promise<ProcessResult> {
    const { agent, bench, agentRoom, limits } = this.order;
    const { read, readUsageFile } = agent.driver;
    const stream = new JsonLines(read);
    agentRoom.write("prompt.txt", prompt);
    const poll = setInterval(() => this.readTranscript(), POLL_MS);
    try {
      return await bench.clean.room.exec({
        ...agentRoom.policy(this.order.readOnly),
        argv: this.argv(),
        cwd: ".",
        timeoutMs: limits.timeoutMs,
        env: {
          ...agentRoom.environment(),
          [PROMPT_VARIABLE]: agentRoom.pathOf("prompt.txt"),
          FAIRGREEN_GIVE_UP_FILE: agentRoom.pathOf("give-up.txt"),
          FAIRGREEN_ALLOWANCE_USD: String(toUsd(limits.microUsd)),
        },
        signal: AbortSignal.any([bench.context.signal, this.stopper.signal]),
        onStdout: (chunk) => this.see(stream.add(chunk)),
      });
    } finally {
      clearInterval(poll);
      this.see(stream.flush());
      this.readTranscript();
      if (readUsageFile) this.see(readLeniently(agentRoom.take("usage.json") ?? "", readUsageFile));
    }
  }
}
