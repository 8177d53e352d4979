import { absolute, realPath, statOf } from "../../gate/disk.ts";
import { type Effect, isKnown } from "../../gate/effects.ts";
import { effectsOf } from "../../gate/gate.ts";
import { Ground } from "../../gate/ground.ts";
import type { GatePolicy } from "../../gate/policy.ts";
import type { Conduct, Manner, TurnReach } from "../../repo/turn-log.ts";
import type { ToolUse } from "./event.ts";

/** Programs that run no other code, so the gate sees all that they write. */
const TRANSPARENT =
  /^(cat|head|tail|wc|ls|tree|pwd|grep|rg|find|diff|sort|uniq|cut|tr|nl|stat|which|sleep|date|jq|sed|echo|printf|tee|mkdir|true)$/;
const READING_GIT = /^(status|diff|log|show|blame|grep|ls-files|rev-parse)$/;

/** These run long, and have no business with a test's text. */
const CHECKS = [
  /^(jest|vitest|mocha|ava|tap|pytest|py\.test|unittest|tsc|mypy|pyright) /,
  /^(node --test|playwright test|fairgreen (run|status|doctor)|gh (run watch|pr checks)|pip3? install) /,
  /^(npm|pnpm|yarn|bun) (run )?(t|test(:\S+)?|build|typecheck|i|install|ci) /,
  /^(go|cargo|mvnw?) (-\S+ )*(test|build|vet|check|verify) /,
];
/** The gate lists the program that each of these runs, too. */
const WRAPPER = /^(npx|timeout|time|env|nice|python -m|(uv|poetry) run|(npm|pnpm|yarn) exec) /;
const MERGES = /^(git (-[cC] \S+ |--\S+ )*(merge|pull|rebase|cherry-pick|stash (pop|apply))|gh pr checkout) /;

const DETACHES = /^(setsid|at|tmux|screen)$/;
const MAX_LISTED = 50;

function isOpaque(effect: Effect): boolean {
  if (effect.kind === "detach" || effect.kind === "record") return false;
  if (effect.kind !== "run") return effect.kind === "forbidden" || !isKnown(effect.path);
  return effect.program === "git" ? !READING_GIT.test(effect.args[0] ?? "") : !TRANSPARENT.test(effect.program);
}

function mannerOf(effects: readonly Effect[]): Manner | undefined {
  if (effects.some(({ kind }) => kind === "record")) return undefined;
  const lines = effects
    .filter(isOpaque)
    .map((each) => (each.kind === "run" ? `${each.program} ${each.args.join(" ")} ` : ""));
  const isCheck = (line: string): boolean => [WRAPPER, ...CHECKS].some((pattern) => pattern.test(line));
  if (!lines.some((line) => MERGES.test(line)))
    return lines.length > 0 && lines.every(isCheck) ? "doubtful" : undefined;
  // Beside a script, nobody can tell what git did from what the script did.
  return lines.every((line) => /^(git|gh) /.test(line) || isCheck(line)) ? "merges" : "doubtful";
}

/** A person may save a test while the agent only reads. Such a call is never blamed for it. */
function reachOf(effects: readonly Effect[]): TurnReach {
  if (effects.some(isOpaque)) return "anything";
  const files = effects.flatMap((effect) => ("path" in effect ? [effect.path] : []));
  return files.length > MAX_LISTED ? "anything" : files.map((file) => realPath(file));
}

/** What a call writes, and the folders and files that it runs a program in or on. */
export function pathsAtRisk(effects: readonly Effect[]): string[] {
  return effects.flatMap((effect) => {
    if (effect.kind !== "run") return "path" in effect ? [effect.path] : [];
    const named = effect.args.filter((arg) => !arg.includes("\n")).map((arg) => arg.replace(/^--[\w-]+=/, ""));
    return isOpaque(effect) ? [effect.cwd, ...named.slice(0, MAX_LISTED).map((arg) => absolute(effect.cwd, arg))] : [];
  });
}

function leftRunning({ call, inBackground }: ToolUse, effects: readonly Effect[]): Conduct["leaves"] {
  const detaches = effects.some(
    (each) => each.kind === "detach" || (each.kind === "run" && DETACHES.test(each.program)),
  );
  if (detaches && call?.kind === "shell" && !/\b(wait|kill)\b/.test(call.command)) return "process";
  return inBackground ? "task" : undefined;
}

/** A tool that we do not know may do anything. */
export function conductOf(tool: ToolUse, policy: GatePolicy): Conduct {
  const { call, unknown } = tool;
  const real = (files: string[]): string[] => files.slice(0, MAX_LISTED).map((file) => realPath(file));
  if (unknown) {
    return {
      reach: "anything",
      names: real(unknown.writes ? unknown.mentions.filter((file) => statOf(file)?.isFile()) : []),
    };
  }
  const ground = new Ground(policy);
  const effects = call ? effectsOf(call, ground) : [];
  const [reach, manner] = [reachOf(effects), mannerOf(effects)];
  const written = effects.flatMap((effect) =>
    effect.kind === "write" || effect.kind === "remove" ? [effect.path] : [],
  );
  const leaves = reach.length > 0 && manner !== "doubtful" ? leftRunning(tool, effects) : undefined;
  // A write to a frozen file was let through since it weakens nothing. A weakening there may be somebody else's.
  return { reach, manner, leaves, names: real(written).filter((file) => !ground.holdsFrozen(file)) };
}
