/** Each state of a campaign, as people read it. */
export const STATE_NAMES = {
  requested: "Requested",
  proposing: "Proposal",
  "awaiting-review": "Proposal awaiting review",
  verifying: "Applied, verify running",
  "awaiting-decision": "Applied, awaiting a decision",
  verified: "Verified heal",
  reverted: "Reverted",
  "no-heal-needed": "No heal needed",
  "budget-exhausted": "Budget exhausted",
  "no-progress": "Stopped with no progress",
  "round-failed": "Round failed",
  rejected: "Rejected",
  stale: "Stale",
} as const;

export type CampaignState = keyof typeof STATE_NAMES;

/** Every move that a campaign can make. A state that leads to itself is taken up again after its process died. */
const MOVES: Partial<Record<CampaignState, readonly CampaignState[]>> = {
  requested: ["proposing", "rejected", "no-heal-needed", "round-failed"],
  proposing: [
    "proposing",
    "awaiting-review",
    "rejected",
    "no-heal-needed",
    "budget-exhausted",
    "no-progress",
    "round-failed",
  ],
  "awaiting-review": ["verifying", "rejected", "stale"],
  verifying: ["verifying", "verified", "awaiting-decision", "reverted", "stale"],
  "awaiting-decision": ["verifying", "reverted"],
  verified: ["reverted"],
};

export function canMove(from: CampaignState, to: CampaignState): boolean {
  return MOVES[from]?.includes(to) ?? false;
}

/** A cluster has at most one open campaign. */
export function isOpen(state: CampaignState): boolean {
  return state !== "verified" && state in MOVES;
}

const ACTIONS = { approve: "verifying", reject: "rejected", revert: "reverted" } as const;

export type CampaignAction = keyof typeof ACTIONS;

/** What a person can do with a campaign in this state. */
export function actionsIn(state: CampaignState): CampaignAction[] {
  return (Object.keys(ACTIONS) as CampaignAction[]).filter((action) => canMove(state, ACTIONS[action]));
}
