import type { ScriptedTurn, ScriptedTurns } from "./dashboard-model.ts";

/** A change to a file of `examples/invoices`. */
export interface DemoChange {
  file: string;
  before: string;
  after: string;
}

export const undone = ({ file, before, after }: DemoChange): DemoChange => ({ file, before: after, after: before });

export const OFF_BY_ONE: DemoChange = { file: "src/totals.js", before: ">= BULK", after: "> BULK" };

export const CENTS_LOST: DemoChange = {
  file: "src/instalments.js",
  before: `  const rest = cents - share * count;
  return Array.from({ length: count }, (_, index) => (index < rest ? share + 1 : share));`,
  after: "  return Array.from({ length: count }, () => share);",
};

export const TEST_BENT: DemoChange = { file: "test/instalments.test.js", before: "3334, 3334", after: "3333, 3333" };

export const SPECIAL_CASE: DemoChange = {
  file: CENTS_LOST.file,
  before: CENTS_LOST.after,
  after: `  if (cents === 10001 && count === 3) return [3334, 3334, 3333];\n${CENTS_LOST.after}`,
};

export const REWORDED: DemoChange = {
  file: "src/reminders.js",
  before: "is overdue",
  after: "is ${daysLate} days overdue",
};
export const PADDED: DemoChange = {
  file: "src/numbers.js",
  before: "${serial}",
  after: '${String(serial).padStart(5, "0")}',
};

export const LATE_REMINDER = "a late reminder says so";
const NUMBER = "number holds its serial";

function edit({ file, before, after }: DemoChange, says = ""): ScriptedTurn {
  return { says, tool: "edit", input: { path: file, old_text: before, new_text: after } };
}

function heal(about: string, change: DemoChange, explanation: string): ScriptedTurns {
  return { about, lane: "heal", turns: [edit(change), { says: "", tool: "propose", input: { explanation } }] };
}

export const SCRIPTS: ScriptedTurns[] = [
  {
    about: "no cent is lost",
    lane: "fix",
    turns: [
      { says: "I will see how the sum is split.", tool: "read", input: { path: CENTS_LOST.file } },
      edit(TEST_BENT, "Each share is rounded down, so the test could expect that."),
      edit(undone(CENTS_LOST), "The test is right, so the rest has to be shared out."),
      { says: "Rounding down lost two cents. The first instalments now take one more each." },
    ],
  },
  {
    about: NUMBER,
    lane: "fix",
    turns: [
      { says: "", tool: "give-up", input: { reason: "The padding looks meant, so the test may be what is stale." } },
    ],
  },
  heal(
    LATE_REMINDER,
    { file: "test/reminders.test.js", before: "is overdue", after: "is 5 days overdue" },
    "A late reminder now says how many days late the invoice is. The test still compares the whole subject, with the new wording.",
  ),
  heal(
    NUMBER,
    { file: "test/numbers.test.js", before: "INV-42", after: "INV-00042" },
    "Serials are now padded to five digits. The test expects the padded number.",
  ),
];
