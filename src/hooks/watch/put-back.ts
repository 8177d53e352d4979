import path from "node:path";
import { readBytes } from "../../base/files.ts";
import { pathMatcher } from "../../base/globs.ts";
import { listSome } from "../../base/lists.ts";
import { decodeText } from "../../base/text.ts";
import { HOOK_SETTINGS } from "../../clients/facts.ts";
import { ruleApplies } from "../../config/rule-settings.ts";
import { openThaws } from "../../contract/amendments.ts";
import type { RefusedChange } from "../../contract/compare.ts";
import type { Contract } from "../../contract/contract.ts";
import { FROZEN_RULE } from "../../contract/findings.ts";
import { isHookSettings, weakensHooks } from "../../contract/hook-settings.ts";
import { wayToOpen } from "../../gate/rules.ts";
import { deliver } from "../../repo/deliver.ts";
import { applyChanges, diffTrees, reversed } from "../../repo/trees.ts";
import { asOnlyWriter, writeFiles } from "../../repo/write-files.ts";
import { blame, changedAt } from "./activity.ts";
import { awaits, type WorktreeMoment } from "./moment.ts";

export const wayForward = ({ watch }: WorktreeMoment, file: string | undefined): string =>
  wayToOpen({ file, takesRequests: watch.agreed.sealedAt === null && !isHookSettings(file ?? "") });

/** With the hooks switched off there may be no stop to tell the person at. */
export function warnOfSettings({ alerts }: WorktreeMoment, files: string[]): void {
  const settings = files.filter(isHookSettings);
  if (settings.length > 0)
    alerts.push(
      `${listSome(settings)} changed during the agent's turn, so that the hooks may no longer run. If that was not you, put it back.`,
    );
}

function announce(moment: WorktreeMoment, files: string[], rule: string, copies: string): void {
  const { watch, decisions } = moment;
  const kept = `What the call left is kept in ${copies}.`;
  watch.news.push(
    `Breach (rule ${rule}): a tool call changed ${listSome(files, 10)}. Fairgreen put it back: ${FROZEN_RULE}. ` +
      `${kept} ${wayForward(moment, files[0])}`,
  );
  watch.notices.push(`${listSome(files)} changed during a call of the agent's, and was put back. ${kept}`);
  decisions.push({ actor: "hooks", action: "put-back", subject: listSome(files, 10), reason: kept });
}

/** Only the working tree is put back, so a push would still publish the change. */
async function warnOfCommit({ repo, state, watch }: WorktreeMoment, files: string[]): Promise<void> {
  if (!state.head.tree || !watch.left.head.tree) return;
  const [inTurn, uncommitted] = await Promise.all([
    diffTrees(repo, watch.left.head.tree, state.head.tree),
    diffTrees(repo, state.head.tree, state.tree),
  ]);
  const inCommits = new Set(inTurn.map((change) => change.path));
  for (const change of uncommitted) inCommits.delete(change.path);
  const committed = files.filter((file) => inCommits.has(file));
  if (committed.length === 0) return;
  const warning = `The change to ${listSome(committed)} was committed too. Commit the restored version before any push.`;
  watch.news.push(warning);
  watch.notices.push(warning);
}

/** Restores each file as it was at the last look, which keeps earlier, honest edits to it. False if it cannot. */
export async function putBack(
  moment: WorktreeMoment,
  changes: readonly RefusedChange[],
  rule: string,
): Promise<boolean> {
  const { repo, state, watch } = moment;
  const asSeen = new Map((await diffTrees(repo, state.tree, watch.seenTree)).map((change) => [change.path, change]));
  const restoring = changes.map((change) => (!change.isPartial && asSeen.get(change.path)) || reversed(change));
  const files = changes.map((change) => change.path);
  const restored = await applyChanges(repo, state.tree, restoring);
  const delivery = await deliver(repo, state.tree, restored, { asCheckedOut: true });
  if (!delivery.applied) return false;
  announce(moment, files, rule, delivery.savedIn);
  await warnOfCommit(moment, files);
  return true;
}

/** Hook settings and runner configs, which count even where git ignores them. */
export function guardedOutsideGit({ seal, frozen }: Contract): string[] {
  return [...HOOK_SETTINGS, ...Object.keys(seal?.raw ?? {}).filter((file) => !frozen.has(file))];
}

export function bytesOnDisk(root: string, file: string): string | null {
  return readBytes(path.join(root, file))?.toString("base64") ?? null;
}

function isBreach(file: string, seen: string | null, now: string | null): boolean {
  const textOf = (base64: string | null): string | null => base64 && decodeText(Buffer.from(base64, "base64"));
  return seen !== now && (!isHookSettings(file) || weakensHooks(file, textOf(seen), textOf(now)));
}

/** Git has no copy of these, so the watch holds their bytes. `seenByGit` are the files that were dealt with. */
export async function guardIgnored(
  moment: WorktreeMoment,
  contract: Contract,
  seenByGit: ReadonlySet<string>,
): Promise<void> {
  const { repo, watch } = moment;
  const isThawed = pathMatcher(openThaws(repo).map(({ pattern }) => pattern));
  for (const file of guardedOutsideGit(contract)) {
    const [absolute, seen] = [path.join(repo.root, file), watch.seenIgnored[file]];
    const rule = isHookSettings(file) ? "hook-settings" : "runner-config";
    const counts = !seenByGit.has(file) && !isThawed(file) && ruleApplies(contract.config, rule, file);
    if (counts && seen !== undefined && isBreach(file, seen, bytesOnDisk(repo.root, file))) {
      const blamed = blame(moment.spans, changedAt(absolute), absolute);
      if (blamed.on === "running" && awaits(moment, blamed.calls)) continue;
      if (blamed.on === "agent" && blamed.isNamed) {
        const bytes = seen === null ? null : Buffer.from(seen, "base64");
        const written = await asOnlyWriter(repo, async () => writeFiles(repo, [{ path: file, bytes }]));
        // It changed again meanwhile. The next look starts from what was seen before.
        if (!written.applied) continue;
        announce(moment, [file], rule, written.savedIn);
      } else if (blamed.on === "agent") {
        watch.news.push(`${file} changed during your call (rule ${rule}). If you did that, put it back as it was.`);
        warnOfSettings(moment, [file]);
      }
    }
    watch.seenIgnored[file] = bytesOnDisk(repo.root, file);
  }
}
