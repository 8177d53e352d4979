import { unique } from "../../base/lists.ts";
import type { LocatorSighting, Miss, PageElement } from "../../runners/playwright/runtime/locator-notes.ts";
import { notesOfTest } from "../../triage/breakage.ts";
import { isScript } from "../assertions.ts";
import type { HealTask, Proposer, ProposerAnswer, TrialRun } from "../proposer.ts";
import { testSources } from "../renames/literals.ts";
import { mendsByHistory, type Symptom } from "../renames/renames.ts";
import { suspicionIn } from "../suspicion.ts";
import { isBrowserTask, runSabotaged } from "./can-fail.ts";
import { type Mend, MendedSources } from "./draft.ts";
import { codeOf, finderOf } from "./finder.ts";
import { type LocatorEdit, rewrite, type Sources } from "./rewrite.ts";
import { type FoundElement, successorOf } from "./successor.ts";

/** A test stops at its first stale locator or text, so each further one takes another run. */
const MAX_ROUNDS = 8;

type NoProposal = Extract<ProposerAnswer, { kind: "declined" | "not-mine" }>;

const notMine = (reason: string): Extract<ProposerAnswer, { kind: "not-mine" }> => ({ kind: "not-mine", reason });

const describe = ({ role, tag, name }: PageElement): string =>
  `the ${role || `<${tag}>`}${name && ` ${JSON.stringify(name)}`}`;

function explain(
  stale: string,
  fresh: string,
  found: FoundElement,
  [edit]: LocatorEdit[],
  isBySighting: boolean,
): string {
  const { elements, score, runnerUp, signs } = found;
  const what = unique(elements.map(describe)).slice(0, 3).join(", ");
  const basis = isBySighting
    ? "what it matched when the test last passed"
    : "the locator alone, since no pass is on record";
  return [
    `${edit?.file}:${edit?.line}: ${stale} is stale, and becomes ${fresh}.`,
    `It now means ${what}: ${signs.join("; ")}.`,
    `Against ${basis}, that scores ${score.toFixed(2)} and the next best ${runnerUp.toFixed(2)}.`,
  ].join(" ");
}

function mend(miss: Miss, sightings: LocatorSighting[], sources: Sources): Mend | NoProposal {
  const found = successorOf(miss, sightings);
  const stale = codeOf(finderOf(miss.link));
  if (found.kind === "gone") {
    // It may lie behind a step that is new.
    if (miss.elements.some(({ role, isVisible }) => isVisible && /dialog$/.test(role)))
      return notMine(`${stale} matches nothing, and a dialog is open.`);
    const reason = `What ${stale} looks for is gone from the page, and nothing took its place. That may be a regression. If it was meant, change the test yourself with --patch.`;
    return { kind: "declined", reason };
  }
  if (found.kind === "unsure") return notMine(`${stale} is stale, but ${found.reason}.`);
  const rewritten = rewrite(miss, found.suggestions, sources);
  const finder = rewritten?.finder ?? found.suggestions[0];
  const fresh = finder ? codeOf(finder) : "";
  if (!rewritten)
    return notMine(`${stale} should become ${fresh}, but it is not written out in one place in the tests.`);
  const isBySighting = sightings.some(({ selector }) => selector === miss.selector);
  const explanation = explain(stale, fresh, found, rewritten.edits, isBySighting);
  return { edits: rewritten.edits, explanation, toProve: found.needsProof ? rewritten.edits[0] : undefined };
}

async function mendsByPage(task: HealTask, { runs }: TrialRun, sources: Sources): Promise<Mend[] | NoProposal> {
  const scripts = new Map([...sources].filter(([file]) => isScript(file)));
  const mends: Mend[] = [];
  const doubts: NoProposal[] = [];
  for (const { suite, locatorNotes = [] } of runs) {
    for (const { test, misses } of locatorNotes) {
      for (const miss of misses) {
        // A constant that a locator is made of is in no stack, and may be in any file that only tests use.
        const isNear = (file: string): boolean =>
          !/\.(spec|test)\./.test(file) || miss.sites.some((site) => site.file === file);
        const near = new Map([...scripts].filter(([file]) => isNear(file)));
        const answer = mend(miss, (await task.lastPass(suite, test)).sightings, near);
        if ("edits" in answer) mends.push(answer);
        // A mask may be for something that is only sometimes there.
        else if (miss.use !== "capture" || !miss.allowsSeveral) doubts.push(answer);
      }
    }
  }
  return doubts.find(({ kind }) => kind === "declined") ?? doubts[0] ?? mends;
}

function symptomsOf({ runs, tests }: TrialRun): Symptom[] {
  return tests.map((test) => ({
    test,
    notes: notesOfTest(runs.find(({ suite }) => suite === test.suite)?.locatorNotes, test),
  }));
}

/** Where little speaks for an element, the test must need what it does. One at a time, or one would vouch for all. */
async function provesEach(task: HealTask, { mends, changes }: MendedSources): Promise<boolean> {
  const doubtful = mends.flatMap(({ toProve }) => toProve ?? []);
  for (const { file, line } of new Map(doubtful.map((site) => [`${site.file}:${site.line}`, site])).values()) {
    const proof = await runSabotaged(task, changes, { aim: "actions", lines: { [file]: [line] } });
    if (proof?.state !== "proven") return false;
  }
  return true;
}

/** Mends what the tests stop at, and runs them again, until they pass. The product's history is asked before the page. */
async function mendInRounds(task: HealTask, draft: MendedSources, byHistory: boolean): Promise<ProposerAnswer> {
  let trial = await task.runAsIs();
  for (let round = 0; !trial.passed && round < MAX_ROUNDS; round++) {
    const suspicion = round > 0 ? await suspicionIn(task, trial) : null;
    if (suspicion?.isText) return { kind: "declined", reason: suspicion.reason, isSuspicion: true };
    const followed = byHistory ? await mendsByHistory(task, draft.sources, symptomsOf(trial)) : [];
    const mends = followed.length > 0 ? followed : await mendsByPage(task, trial, draft.sources);
    if (!Array.isArray(mends) && (round === 0 || mends.kind === "declined")) return mends;
    if (!Array.isArray(mends) || mends.length === 0) break;
    if (!draft.add(mends)) break;
    trial = await task.run({ changes: draft.changes, once: true });
  }
  const { changes, explanation } = draft;
  if (changes.length === 0) return { kind: "not-mine" };
  if (!trial.passed)
    return {
      ...notMine(`New locators and texts alone do not make the tests pass. These were tried:\n${explanation}`),
      start: changes,
    };
  if (await provesEach(task, draft)) return { kind: "proposal", changes, explanation };
  return notMine("An element may be the one meant, but the test does not show that it does the old one's work.");
}

async function propose(task: HealTask): Promise<ProposerAnswer> {
  if (task.cluster.label !== "maintenance") return { kind: "not-mine" };
  const sources = await testSources(task.context, task.tree);
  const draft = new MendedSources(sources);
  const answer = await mendInRounds(task, draft, true);
  if (
    answer.kind !== "not-mine" ||
    !answer.start ||
    !isBrowserTask(task) ||
    !draft.mends.some((each) => each.isByHistory)
  )
    return answer;
  // The new words alone may fit several elements, which only the page can tell.
  const byPage = await mendInRounds(task, new MendedSources(sources), false);
  return byPage.kind === "proposal" ? byPage : answer;
}

export const locatorProposer: Proposer = { name: "locators", propose };
