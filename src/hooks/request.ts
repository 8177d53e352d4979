import { listSome, unique } from "../base/lists.ts";
import { Refusal } from "../base/refusal.ts";
import { secretScrubber } from "../base/secrets.ts";
import { shellWord } from "../base/shell.ts";
import { clip } from "../base/text.ts";
import { compareWithContract } from "../contract/compare.ts";
import { type Contract, resolveContract, type WorkingState } from "../contract/contract.ts";
import { changeReview, requestMatcher, reviewFrom } from "../contract/requests.ts";
import { isSnapshotOf } from "../gate/snapshots.ts";
import { appendAudit } from "../store/audit.ts";
import { openStore } from "../store/store.ts";
import { MAX_REASON_LENGTH } from "./give-up.ts";

async function requireRequestable(state: WorkingState, contract: Contract, patterns: string[]): Promise<void> {
  if (contract.origin === "seal") {
    throw new Refusal("REQUEST_UNDER_FREEZE", {
      problem: "A person has frozen these tests, so only they can open one.",
      remedy: `Tell them why, and ask them to run \`fairgreen thaw ${shellWord(patterns[0] ?? "PATH")}\`.`,
    });
  }
  const { refused, additions } = await compareWithContract(state.repo, contract, state.tree);
  const held = [
    ...contract.frozen.keys(),
    ...contract.manifests,
    ...contract.regions,
    // The library's gate holds tests that HEAD does not have yet.
    ...[...refused, ...(contract.origin === "head" ? additions : [])].map(({ path }) => path),
  ];
  const covered = (pattern: string): string[] => (contract.steers(pattern) ? [pattern] : held);
  const unmatched = patterns.find((pattern) => !covered(pattern).some(requestMatcher([pattern])));
  if (unmatched === undefined) return;
  throw new Refusal("NOT_FROZEN", {
    problem: `${unmatched} is nothing that a request can open: it is not frozen, or it holds Fairgreen's own settings. No path was opened.`,
    remedy: "`fairgreen status --all` lists the frozen files. Fairgreen's settings are for a person to change.",
  });
}

/** Opens the paths to the agent, with the snapshots of the tests among them. Returns all of these. */
export async function openRequest(state: WorkingState, named: string[], given: string): Promise<string[]> {
  const { repo, head } = state;
  const contract = await resolveContract(state);
  await requireRequestable(state, contract, named);
  const [frozen, isNamed] = [[...contract.frozen.keys()], requestMatcher(named)];
  const tests = frozen.filter((file) => isNamed(file) && contract.isTest(file));
  const snapshots = frozen.filter((file) => !isNamed(file) && tests.some((test) => isSnapshotOf(test, file)));
  const patterns = unique([...named, ...snapshots]);
  const reason = secretScrubber(repo.root, [])(clip(given, MAX_REASON_LENGTH));
  await changeReview(repo, async (open) => {
    const review = await reviewFrom(repo, open, { tree: contract.tree, branch: head.branch });
    return { ...review, requests: [...review.requests, { patterns, reason }] };
  });
  await appendAudit(await openStore(repo), { actor: "agent", action: "request", subject: listSome(named, 10), reason });
  return patterns;
}
