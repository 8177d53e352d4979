import path from "node:path";
import { below, isFolder, linkStatOf, realEntry, realPath } from "./disk.ts";
import { type Effect, isKnown, UNKNOWN } from "./effects.ts";
import { type Ground, matchesAny } from "./ground.ts";
import { MAX_PATH_LENGTH } from "./limits.ts";
import { type RuleId, remedyFor } from "./rules.ts";
import { commonPlace, frozenSnapshots } from "./snapshots.ts";

export interface Objection {
  rule: string;
  path?: string;
  problem: string;
  remedy: string;
}

type EffectOf<Kind> = Extract<Effect, { kind: Kind }>;

export function objection(rule: RuleId, problem: string, ground?: Ground, file?: string): Objection {
  return { rule, problem, remedy: remedyFor(rule, { file, takesRequests: ground?.policy.takesRequests }) };
}

function about(rule: RuleId, verb: string, file: string, ground: Ground): Objection {
  const shown = (ground.repoPath(file) || file).replaceAll(UNKNOWN, "*");
  return { ...objection(rule, `This would ${verb} ${shown}.`, ground, shown), path: shown };
}

function* byCustomPath(file: string, ground: Ground): Generator<Objection> {
  const repoPath = ground.repoPath(file);
  if (repoPath === null) return;
  for (const { id, paths = [], reason } of ground.policy.custom) {
    if (matchesAny(paths, repoPath) || matchesAny(paths, `${repoPath}/`)) {
      yield { rule: id, path: repoPath, problem: `This would change ${repoPath}.`, remedy: reason };
    }
  }
}

function* toRun({ program, args }: EffectOf<"run">, ground: Ground): Generator<Objection> {
  for (const rule of ground.policy.custom) {
    if (rule.program === program && (rule.args ?? []).every((word) => args.includes(word))) {
      const problem = `This would run \`${[program, ...(rule.args ?? [])].join(" ")}\`.`;
      yield { rule: rule.id, problem, remedy: rule.reason };
    }
  }
}

function isOwn(file: string, ground: Ground): boolean {
  // A workspace may itself lie in the state folder.
  const isInTree = ground.repoPath(file) !== null;
  // Our refs lie beside their folder, as `fairgreen+seals+...`.
  const holds = (own: string): boolean => below(own, file) !== null || file.startsWith(`${own}+`);
  return ground.ownFiles().some((own) => holds(own) && !(isInTree && below(own, ground.root)));
}

function weakenedAt(file: string, ground: Ground): string | undefined {
  return ground.frozenAt(file).find((frozen) => !ground.policy.harmless?.includes(ground.repoPath(frozen) ?? ""));
}

function* toWrite(file: string, ground: Ground): Generator<Objection> {
  if (isOwn(file, ground)) yield about("own-state", "change", file, ground);
  const frozen = isFolder(file) ? undefined : (weakenedAt(file, ground) ?? ground.frozenTwin(file));
  if (frozen) yield about("frozen-file", "change", frozen, ground);
  if (ground.wouldSteer(file)) yield about("steering-file", "create", file, ground);
  yield* byCustomPath(file, ground);
}

function* toRewrite(folder: string, { only }: EffectOf<"rewrite">, ground: Ground): Generator<Objection> {
  const reaches = (file: string): boolean => {
    ground.checkTime();
    return only?.(below(folder, file) || path.basename(file)) ?? true;
  };
  if (isOwn(folder, ground)) yield about("own-state", "change", folder, ground);
  const frozen = ground.frozenAt(folder).find(reaches);
  if (frozen) yield about("frozen-file", "change", frozen, ground);
  const own = ground.ownFiles().find((file) => below(folder, file) && reaches(file) && linkStatOf(file));
  if (own) yield about("own-state", "change", own, ground);
  yield* byCustomPath(folder, ground);
}

function* toRecord({ path: target, word }: EffectOf<"record">, ground: Ground): Generator<Objection> {
  const frozen = frozenSnapshots(realPath(target), ground);
  if (frozen.length === 0) return;
  const shown = ground.repoPath(commonPlace(frozen)) || ".";
  yield objection("snapshot-update", `\`${word}\` would rewrite the expected output in ${shown}.`, ground, shown);
}

function losesWork(file: string, { how }: EffectOf<"remove">, ground: Ground): boolean {
  if (how !== "named") return how === "swept" && !ground.isExpendable(file);
  // An agent must be able to delete source, which git can bring back. Git has no copy of a `.env`, or of itself.
  const isGitsOwn = below(".git", ground.repoPath(file) ?? "") !== null && !file.endsWith(".lock");
  return isKnown(file) && (isGitsOwn || ground.isIgnored(file)) && !ground.isExpendable(file);
}

function* toRemove(file: string, effect: EffectOf<"remove">, ground: Ground): Generator<Objection> {
  const verb = effect.how === "moved" ? "move" : "remove";
  if (isOwn(file, ground)) yield about("own-state", verb, file, ground);
  const frozen = weakenedAt(file, ground);
  if (frozen) yield about("frozen-file", verb, frozen, ground);
  const own = ground.ownFiles().find((each) => below(file, each) && linkStatOf(file));
  if (own) yield about("own-state", verb, own, ground);
  const [manifest] = ground.manifestsAt(file);
  if (manifest) yield about("test-settings", verb, manifest, ground);
  if (losesWork(file, effect, ground)) yield about("remove-work", verb, file, ground);
  yield* byCustomPath(file, ground);
}

/** Where a path leads, once the links and moves made earlier in the same call are in place. */
function throughAliases(file: string, aliases: Map<string, EffectOf<"alias">>, removing: boolean): string {
  if (aliases.size === 0 || file.length > MAX_PATH_LENGTH) return file;
  for (let folder = file; folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const alias = aliases.get(folder);
    // Removing a link leaves its target be, and a write to a moved file is no write to its old place.
    const applies = alias?.by === "move" ? removing : !(removing && folder === file);
    if (alias && applies) return realPath(alias.target + file.slice(folder.length));
  }
  return file;
}

/** Every rule that the effects break, in order and on demand. */
export function* objectionsTo(effects: Effect[], ground: Ground): Generator<Objection> {
  const aliases = new Map<string, EffectOf<"alias">>();
  for (const effect of effects) {
    ground.checkTime();
    if (effect.kind === "forbidden") yield objection(effect.rule, effect.problem, ground, effect.file);
    else if (effect.kind === "detach") continue;
    else if (effect.kind === "record") yield* toRecord(effect, ground);
    else if (effect.kind === "run") yield* toRun(effect, ground);
    else if (effect.kind === "alias") {
      const target = throughAliases(realPath(effect.target), aliases, effect.by === "move");
      aliases.set(realEntry(effect.path), { ...effect, target });
    } else if (effect.kind === "remove") {
      const file = throughAliases(realEntry(effect.path), aliases, true);
      if (!ground.isElsewhere(file)) yield* toRemove(file, effect, ground);
    } else {
      // A frozen file may itself be a link, so both ends count.
      for (const file of new Set([realEntry(effect.path), throughAliases(realPath(effect.path), aliases, false)])) {
        if (ground.isElsewhere(file)) continue;
        yield* effect.kind === "write" ? toWrite(file, ground) : toRewrite(file, effect, ground);
      }
    }
  }
}
