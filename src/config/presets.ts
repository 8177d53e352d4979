export const BUDGET_PRESETS = {
  tight: { maxBudgetUsd: 15, maxTurnsPerIssue: 15, skipAfterConsecutiveUnfixed: 1 },
  standard: { maxBudgetUsd: 50, maxTurnsPerIssue: 50, skipAfterConsecutiveUnfixed: 2 },
  aggressive: { maxBudgetUsd: 100, maxTurnsPerIssue: 50, skipAfterConsecutiveUnfixed: 3 },
} as const;

export type BudgetPreset = keyof typeof BUDGET_PRESETS;
