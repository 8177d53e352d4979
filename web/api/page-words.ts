/** What to say in place of a refusal whose remedy is for the command line or a program. */
const MESSAGES: Record<string, string> = {
  REASON_MISSING: "Give a reason. It is kept in the audit log.",
  QUARANTINE_END: "Choose a day after today.",
  TEST_NOT_FOUND: "No recent run has this test. Run its suite, then try again.",
  MEMBER_MISSING: "Choose the member whom the token is for.",
};

const REMEDIES: Record<string, string> = {
  MEMBER_EXISTS: "Choose another name, or make them a new token below.",
  CAMPAIGN_STATE: "This page now shows where it stands.",
  CAMPAIGN_CHANGED: "This page now shows where it stands.",
  LATER_EDITS: "Look at them, and tick the box to overwrite them.",
  TRIAGE_NEEDED: "Label the cluster first.",
  HEAL_REGRESSION: "Start a fix. If the test is wrong after all, change the label.",
  REVIEW_STALE: "This page now shows them as they are.",
  SCHEDULE_RUNNING: "Wait for it to end.",
  OTHER_BRANCH: "Switch to that branch, then try again.",
};

const IS_FOR_A_TERMINAL = /(^|[\s`])--[a-z]|`fairgreen [^`]+` (lists|shows|says)/;

/** The server's message, as the page says it when an action is refused. */
export function forThePage(code: string, message: string): string {
  const [problem = "", ...remedy] = message.split("\n");
  if (code === "REQUEST_INVALID") {
    const field = /^([a-z]\w*)[.:]/.exec(problem)?.[1];
    const fault = /too big/i.test(problem) ? "is too long" : "is missing or not valid";
    return `${field ? `The field "${field}"` : "Something that was entered"} ${fault}. Correct it, and try again.`;
  }
  const kept = REMEDIES[code] ?? remedy.filter((line) => !IS_FOR_A_TERMINAL.test(line)).join("\n");
  return MESSAGES[code] ?? `${problem}\n${kept}`.trim();
}
