import { Refusal } from "../base/refusal.ts";
import type { RunnerName, Suite } from "../config/suite-schema.ts";
import type { RunnerAdapter } from "./adapter.ts";
import { nodeAdapter } from "./runners/node.ts";

const ADAPTERS: Partial<Record<RunnerName, RunnerAdapter>> = { node: nodeAdapter };

export function adapterOf({ runner }: Pick<Suite, "runner">): RunnerAdapter {
  const adapter = ADAPTERS[runner];
  if (adapter) return adapter;
  throw new Refusal("RUNNER_UNKNOWN", { problem: `There is no adapter for ${runner}.`, remedy: "Use runner: node." });
}
