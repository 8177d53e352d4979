import type { ReactNode } from "react";
import { formatSpend } from "../../../src/budget/money.ts";
import type { SessionSummary } from "../../api/types.ts";
import { Badge } from "../../ui/badge.tsx";
import { estimated } from "../../ui/format.ts";
import { Branch, RecordLink } from "../../ui/links.tsx";
import { BAD, ENDED, GOOD, StatusBadge, VerdictBadge, WAITING } from "../../ui/looks.tsx";

export function SessionBadge({
  state,
  verdict,
  issues: { fixed, total },
}: Pick<SessionSummary, "state" | "verdict" | "issues">): ReactNode {
  if (state !== "ended") return <StatusBadge status={state} />;
  if (total === 0 && (verdict === "breach" || verdict === "inconclusive")) return <VerdictBadge verdict={verdict} />;
  if (total === 0) return <Badge {...ENDED}>Nothing to fix</Badge>;
  const look = fixed === total ? GOOD : WAITING;
  return (
    <Badge {...(fixed === 0 ? BAD : look)}>
      Fixed {fixed} of {total}
    </Badge>
  );
}

export function SessionTitle({ session: { id, title, issues } }: { session: SessionSummary }): ReactNode {
  // Where it fixed something, the title tells only of that.
  const more = (issues.fixed || issues.total) - 1;
  return (
    <p>
      <RecordLink to="sessions" id={id} main>
        {title}
      </RecordLink>{" "}
      {more > 0 && <span className="muted">and {more} more</span>}
    </p>
  );
}

export function spendOf({ spentUsd, spendUnknown, isEstimate }: SessionSummary): string {
  return estimated(formatSpend(spentUsd, spendUnknown), isEstimate);
}

export function Deliveries({ deliveries }: Pick<SessionSummary, "deliveries">): ReactNode {
  return [...new Map(deliveries.map(({ branch, url }) => [branch, url]))].map(([branch, url]) => (
    <Branch key={branch} branch={branch} url={url} />
  ));
}
