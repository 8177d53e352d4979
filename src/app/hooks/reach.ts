import { realPath } from "../../gate/disk.ts";
import { type Effect, isKnown } from "../../gate/effects.ts";
import type { Reach } from "./turn-log.ts";

/** Programs that run no other code, so the gate sees all that they write. */
const TRANSPARENT = /^(cat|head|tail|wc|ls|tree|pwd|grep|rg|find|diff|sort|uniq|cut|tr|nl|stat|which|sleep|date|jq)$/;
const READING_GIT = /^(status|diff|log|show|blame|grep|ls-files|rev-parse)$/;

const MAX_LISTED = 50;

function isOpaque(effect: Effect): boolean {
  if (effect.kind !== "run") return effect.kind === "forbidden" || !isKnown(effect.path);
  return effect.program === "git" ? !READING_GIT.test(effect.args[0] ?? "") : !TRANSPARENT.test(effect.program);
}

/** A person may save a test while the agent only reads. Such a call is never blamed for it. */
export function reachOf(effects: readonly Effect[]): Reach {
  if (effects.some(isOpaque)) return "anything";
  const files = effects.flatMap((effect) => ("path" in effect ? [effect.path] : []));
  return files.length > MAX_LISTED ? "anything" : files.map((file) => realPath(file));
}
