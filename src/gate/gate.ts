import { messageOf } from "../base/refusal.ts";
import { absolute } from "./disk.ts";
import type { Effect } from "./effects.ts";
import { Ground } from "./ground.ts";
import { PastLimit } from "./limits.ts";
import { afterEdit } from "./new-text.ts";
import { type Objection, objection, objectionsTo } from "./objections.ts";
import { patchEffects } from "./patch.ts";
import type { GatePolicy, Ruling, ToolCall } from "./policy.ts";
import { shellEffects } from "./shell/walk.ts";

export function effectsOf(call: ToolCall, ground: Ground): Effect[] {
  switch (call.kind) {
    case "shell":
      return shellEffects(call.command, call.cwd, ground);
    case "write":
    case "edit":
      return [{ kind: "write", path: absolute(call.cwd, call.path) }];
    case "edits":
      return call.edits.map((edit) => {
        const path = absolute(call.cwd, edit.path);
        return { kind: "write", path, text: afterEdit(path, edit) };
      });
    case "delete":
      return [{ kind: "remove", path: absolute(call.cwd, call.path), how: "named" }];
    case "patch": {
      const effects = patchEffects(call.patch, call.cwd);
      return effects.length > 0
        ? effects
        : [{ kind: "forbidden", rule: "unreadable", problem: "The patch has no header that names a file." }];
    }
  }
}

function denial({ rule, path, problem, remedy }: Objection): Ruling {
  const reason = `Fairgreen denied this (rule ${rule}). ${problem} ${remedy}`;
  return path === undefined ? { allowed: false, rule, reason } : { allowed: false, rule, path, reason };
}

/** Runs nothing and changes nothing. It never throws: a call that it cannot rule on is denied. */
export function ruleOn(call: ToolCall, policy: GatePolicy): Ruling {
  try {
    const ground = new Ground(policy);
    for (const found of objectionsTo(effectsOf(call, ground), ground)) {
      if (!policy.off.includes(found.rule)) return denial(found);
    }
    return { allowed: true };
  } catch (error) {
    if (error instanceof PastLimit) return denial(objection("unreadable", error.message));
    return denial(objection("unreadable", `The gate could not rule on it: ${messageOf(error)}.`));
  }
}
