import { Refusal } from "../../base/refusal.ts";
import { quarantineTest, releaseTest } from "../../commands/triage/quarantine.ts";
import { asReviewer } from "../../members/access.ts";
import type { Invocation } from "../../runs/invocation.ts";
import { storeOf } from "../../runs/records.ts";
import { listQuarantines } from "../../store/triage/quarantine.ts";
import type { CommandOutcome } from "../outcome.ts";
import { listing, localTime } from "../terminal.ts";

interface QuarantineOptions {
  suite?: string;
  until?: string;
  reason?: string;
  release?: boolean;
}

export async function quarantineCommand(
  from: Invocation,
  test = "list",
  { release, ...terms }: QuarantineOptions,
): Promise<CommandOutcome> {
  if (test === "list" && (release || terms.until))
    throw new Refusal("USAGE", {
      problem: "No test was named.",
      remedy: "Give its name, as `fairgreen run` prints it.",
    });
  if (release) {
    const released = await releaseTest(await asReviewer(from), { test, ...terms });
    return { json: released, text: () => `"${released.test.name}" counts again.` };
  }
  if (test !== "list") {
    const made = await quarantineTest(await asReviewer(from), { test, ...terms });
    return {
      json: made,
      text: () => `"${made.test.name}" is in quarantine until ${localTime(made.until)}. It still runs, and is shown.`,
    };
  }
  const quarantines = await listQuarantines(await storeOf(from));
  const rows = quarantines.map(({ test: { suite, id }, until, by, reason }) => [
    localTime(until),
    suite,
    id,
    by,
    reason,
  ]);
  return {
    json: { quarantines },
    text: () => listing(["UNTIL", "SUITE", "TEST", "WHO", "WHY"], rows, "No test is in quarantine."),
  };
}
