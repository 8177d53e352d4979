import { listSome } from "../../base/lists.ts";
import { descendantsOf } from "../../syntax/tree.ts";
import { failsOnSnapshot } from "../../triage/signs.ts";
import { asAssertion, scriptsOf, withReplacements } from "../assertions.ts";
import type { FailureProof, FileChange, HealTask } from "../proposer.ts";

const COMPARES_A_VALUE = /^toMatch(Inline|File)?Snapshot$/;

/** Hands each snapshot assertion another value than the product's, and expects that comparison to fail. */
export async function proveValuesAreCompared(task: HealTask, changes: readonly FileChange[]): Promise<FailureProof> {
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
