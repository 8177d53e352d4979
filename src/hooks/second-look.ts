import fs from "node:fs";
import path from "node:path";
import { lstat } from "../base/files.ts";
import { clip } from "../base/text.ts";
import type { Contract, WorkingState } from "../contract/contract.ts";
import { effectsOf } from "../gate/gate.ts";
import { Ground } from "../gate/ground.ts";
import type { GatePolicy, Ruling, ToolCall } from "../gate/policy.ts";
import { diffTrees } from "../repo/trees.ts";
import { foresee } from "./foresee.ts";
import { type HookFiring, ruleOnTool } from "./quick/quick-path.ts";
import { blame, type Span } from "./watch/activity.ts";

/** What a ruling may need beyond the prepared policy. The tree is read only on demand. */
interface Evidence {
  spans: readonly Span[];
  readTree(): Promise<{ state: WorkingState; contract: Contract }>;
}

const MAX_EVIDENCE_LENGTH = 600;

/** Each costs another ruling. */
const MAX_OWN_PATHS = 200;

/** Whether it, and all that it holds, came into being during the agent's calls. */
function isAgentsOwn(file: string, spans: readonly Span[]): boolean {
  const stats = lstat(file);
  if (!stats) return false;
  if (!stats.isDirectory()) return blame(spans, stats.birthtimeMs, file).on === "agent";
  // A write to a file makes the folders above it.
  const anyReach = spans.map((span): Span => ({ ...span, reach: "anything" }));
  const isNew = blame(anyReach, stats.birthtimeMs).on === "agent";
  return isNew && fs.readdirSync(file).every((name) => isAgentsOwn(path.join(file, name), spans));
}

/** The agent may remove what it made. */
function ruleWithOwnFiles(firing: HookFiring, policy: GatePolicy, spans: readonly Span[]): Ruling {
  const created: string[] = [];
  for (;;) {
    const ruling = ruleOnTool(firing, { ...policy, created });
    if (ruling.allowed || ruling.rule !== "remove-work" || created.length >= MAX_OWN_PATHS) return ruling;
    const file = path.resolve(policy.root, ruling.path ?? ".");
    // An editor that replaces a file gives it a new date of birth, and git has no copy of an ignored one.
    const mayBeOlder = lstat(file)?.isFile() && new Ground(policy).isIgnored(file);
    if (mayBeOlder || !isAgentsOwn(file, spans)) return ruling;
    created.push(file);
  }
}

async function uncommittedIn({ repo, head, tree }: WorkingState): Promise<string[] | undefined> {
  if (!head.tree) return undefined;
  const [changes, staged] = await Promise.all([
    diffTrees(repo, head.tree, tree),
    repo.git.fields(["diff-index", "--cached", "--name-only", "-z", head.tree]),
  ]);
  // Git restores no file that it does not track.
  return [...changes.filter(({ before }) => before).map((change) => change.path), ...staged];
}

/** These denials may not hold once the tree has been read. */
const NEEDS_TREE = ["frozen-file", "discard-changes"];

/** Has `rule` answer again, knowing what git would restore and which edits weaken nothing. */
export async function ruleWithTree(
  call: ToolCall,
  prepared: GatePolicy,
  { state, contract }: { state: WorkingState; contract: Contract },
  rule: (policy: GatePolicy) => Ruling,
): Promise<Ruling> {
  const policy = { ...prepared, uncommitted: await uncommittedIn(state) };
  if (!contract.admitsAdditions) return rule(policy);

  const ground = new Ground(policy);
  const { harmless, breaches } = await foresee(state, contract, effectsOf(call, ground), ground);
  const ruling = rule({ ...policy, harmless: [...harmless] });
  if (ruling.allowed) return ruling;
  const weakening = breaches.find((breach) => breach.path === ruling.path)?.evidence?.join("\n");
  return weakening ? { ...ruling, reason: `${ruling.reason}\n${clip(weakening, MAX_EVIDENCE_LENGTH)}` } : ruling;
}

/** The ruling on a call that the quick path left open. */
export async function ruleInFull(firing: HookFiring, prepared: GatePolicy, evidence: Evidence): Promise<Ruling> {
  const rule = (policy: GatePolicy): Ruling => ruleWithOwnFiles(firing, policy, evidence.spans);
  const [first, call] = [rule(prepared), firing.event.tool?.call];
  if (first.allowed || !call || !NEEDS_TREE.includes(first.rule)) return first;
  return ruleWithTree(call, prepared, await evidence.readTree(), rule);
}
