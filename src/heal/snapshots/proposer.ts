import { listSome, unique } from "../../base/lists.ts";
import { clip, firstLine } from "../../base/text.ts";
import { factsOf } from "../../runners/facts.ts";
import { runnerOf } from "../../runners/runners.ts";
import { lastPassOf } from "../../runs/sightings.ts";
import { descendantsOf } from "../../syntax/tree.ts";
import { failsOnSnapshot } from "../../triage/signs.ts";
import { asAssertion, scriptsOf, withReplacements } from "../assertions.ts";
import type { FileChange, HealTask, ProposalImages, Proposer, ProposerAnswer, TrialRun } from "../proposer.ts";
import type { FailureProof } from "../shapes.ts";

const PICTURE = /\.(png|jpe?g)$/i;
/** A test stops at its first outdated screenshot, so the difference of each further one takes another run. */
const MAX_FURTHER_RUNS = 4;

interface SnapshotDifference {
  picture: Buffer | null;
  measure: string | undefined;
}

/** By baseline, as Playwright drew and measured them. */
function differencesIn({ runs }: TrialRun): [string, SnapshotDifference][] {
  return runs.flatMap(({ tests, files }) =>
    tests.flatMap(({ attachments = [], failure }) =>
      attachments.flatMap(({ name, baseline }): [string, SnapshotDifference][] => {
        const drawn = attachments.find((other) => other.name === name.replace(/-expected(?=\.\w+$)/, "-diff"));
        const measures = failure?.message.match(/^ *(Expected an image|\d+ pixels \().*/m);
        const difference = { picture: (drawn && files?.get(drawn.file)) ?? null, measure: measures?.[0].trim() };
        return baseline ? [[baseline, difference]] : [];
      }),
    ),
  );
}

async function allDifferences(
  task: HealTask,
  failing: TrialRun,
  changes: FileChange[],
  replaced: string[],
): Promise<Map<string, SnapshotDifference>> {
  const known = new Map(differencesIn(failing));
  for (let round = 0; round < MAX_FURTHER_RUNS && replaced.some((file) => !known.has(file)); round++) {
    const settled = changes.filter(({ path }) => known.has(path) || !replaced.includes(path));
    const found = differencesIn(await task.run({ changes: settled, once: true }));
    if (found.every(([file]) => known.has(file))) break;
    for (const [file, difference] of found) known.set(file, difference);
  }
  return known;
}

async function present(
  task: HealTask,
  failing: TrialRun,
  changes: FileChange[],
): Promise<{ images: ProposalImages[]; explanation: string }> {
  const old = new Map<string, Buffer | null>();
  for (const { path } of changes) old.set(path, await task.readFile(path));
  const pictures = changes.filter(({ path }) => PICTURE.test(path));
  const replaced = pictures.map(({ path }) => path).filter((path) => old.get(path));
  const differences = await allDifferences(task, failing, changes, replaced);
  const lines = changes.map(({ path }) => {
    const measure = differences.get(path)?.measure ?? "It gets what the product gives now.";
    return `${path}: ${old.get(path) ? measure : "There was no baseline, so this is its first."}`;
  });
  return {
    images: pictures.map(({ path, content }) => ({
      name: path,
      old: old.get(path) ?? null,
      new: content,
      difference: differences.get(path)?.picture ?? null,
    })),
    explanation: [
      ...lines,
      "A new baseline accepts all that it shows. Approve it only if each difference was meant.",
    ].join("\n"),
  };
}

/** A mask that matches nothing uncovers what it hid. One that never matched may be for something that is seldom there. */
async function hasStaleMask({ store }: HealTask, { runs }: TrialRun): Promise<boolean> {
  for (const { suite, locatorNotes = [] } of runs) {
    for (const { test, misses } of locatorNotes) {
      const masks = misses.filter(({ use }) => use === "capture").map(({ selector }) => selector);
      const matchedBefore = masks.length > 0 ? (await lastPassOf(store, suite, test)).sightings : [];
      if (matchedBefore.some(({ selector }) => masks.includes(selector))) return true;
    }
  }
  return false;
}

const COMPARES_A_VALUE = /^toMatch(Inline|File)?Snapshot$/;

/** Hands each snapshot assertion another value than the product's, and expects that comparison to fail. */
async function proveValuesAreCompared(task: HealTask, changes: readonly FileChange[]): Promise<FailureProof> {
  const broken = (await scriptsOf(task, changes)).flatMap((script) => {
    const subjects = descendantsOf(script.root)
      .flatMap((node) => asAssertion(node) ?? [])
      .filter(({ matcher }) => COMPARES_A_VALUE.test(matcher))
      .map(({ subject: { start, end, text } }) => ({ start, end, text: `((${text}), { broken: true })` }));
    return subjects.length > 0 ? [withReplacements(script, subjects)] : [];
  });
  if (broken.length === 0) return { state: "not-run", detail: "No snapshot of a value was found in the tests' code." };
  const kept = changes.filter(({ path }) => !broken.some((change) => change.path === path));
  const { tests } = await task.run({ changes: [...kept, ...broken] });
  const names = (some: typeof tests): string => listSome(some.map(({ name }) => JSON.stringify(name)));
  const survivors = tests.filter(({ status }) => status === "passed");
  const how = "When the value in the snapshot was swapped for another";
  if (survivors.length > 0) return { state: "survived", detail: `${how}, ${names(survivors)} still passed.` };
  return tests.length > 0 && tests.every(failsOnSnapshot)
    ? { state: "proven", detail: `${how}, ${names(tests)} went red.` }
    : { state: "not-run", detail: `${how}, the tests did not get as far as comparing it.` };
}

async function propose(task: HealTask): Promise<ProposerAnswer> {
  const suites = task.context.contract.suites.filter(({ name }) => task.tests.some(({ suite }) => suite === name));
  if (!suites.every((suite) => runnerOf(suite).snapshots) || !task.tests.some(failsOnSnapshot)) {
    return { kind: "not-mine" };
  }
  if (task.cluster.label === "flaky") {
    return { kind: "not-mine", reason: "A snapshot that differs only at times is not cured by a new baseline." };
  }
  const inBrowser = suites.every((suite) => factsOf(suite).environment === "browser");
  const args = (suites[0] && inBrowser && runnerOf(suites[0]).snapshots?.args) || [];
  const failing = await task.run({ args, collect: true });
  if (!failing.tests.some(failsOnSnapshot)) return { kind: "not-mine" };
  if (await hasStaleMask(task, failing)) {
    return { kind: "not-mine", reason: "A mask of the screenshot no longer matches. Mend it before the baseline." };
  }

  const updated = await task.run({ args, collect: true, updateSnapshots: true });
  if (!updated.passed) {
    const said = unique(updated.tests.flatMap(({ failure }) => (failure ? clip(firstLine(failure.message), 200) : [])));
    return { kind: "not-mine", reason: `New baselines alone do not make the tests pass. ${listSome(said)}`.trim() };
  }
  // What the tests write in any run is their output, and no baseline.
  const outputs = new Set(failing.written.map(({ path }) => path));
  const changes = updated.written.filter(({ path, content }) => content && !outputs.has(path) && task.mayChange(path));
  if (changes.length === 0) {
    const reason =
      "The runner wrote no baseline that a heal may change. If git ignores them or they lie among the source, track them and list their folder in `contract.frozen`.";
    return { kind: "not-mine", reason };
  }
  return {
    kind: "proposal",
    changes,
    ...(await present(task, failing, changes)),
    ...(inBrowser ? {} : { proveCanFail: () => proveValuesAreCompared(task, changes) }),
  };
}

/** Has the runner write new baselines in a workspace. */
export const snapshotProposer: Proposer = { name: "snapshots", propose };
