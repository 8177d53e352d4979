import type { TestName } from "./cluster-label.ts";

export interface Quarantine {
  id: string;
  test: TestName;
  /** An ISO time. */
  until: string;
  reason: string;
  by: string;
  at: string;
}
