import type { ReactNode } from "react";
import type { SessionSummary } from "../../api/types.ts";
import { Badge } from "../../ui/badge.tsx";
import { Branch, RecordLink } from "../../ui/links.tsx";
import { BAD, ENDED, GOOD, StatusBadge, WAITING } from "../../ui/looks.tsx";

export function SessionBadge({ state, issues: { fixed, total } }: Pick<SessionSummary, "state" | "issues">): ReactNode {
  if (state !== "ended") return <StatusBadge status={state} />;
  if (total === 0) return <Badge {...ENDED}>Nothing to fix</Badge>;
  const look = fixed === total ? GOOD : WAITING;
  return (
    <Badge {...(fixed === 0 ? BAD : look)}>
      Fixed {fixed} of {total}
    </Badge>
  );
}

export function SessionTitle({ session: { id, title, issues } }: { session: SessionSummary }): ReactNode {
  return (
    <p>
      <RecordLink to="sessions" id={id} main>
        {title}
      </RecordLink>{" "}
      {issues.total > 1 && <span className="muted">and {issues.total - 1} more</span>}
    </p>
  );
}

export function Deliveries({ deliveries }: Pick<SessionSummary, "deliveries">): ReactNode {
  return [...new Map(deliveries.map(({ branch, url }) => [branch, url]))].map(([branch, url]) => (
    <Branch key={branch} branch={branch} url={url} />
  ));
}
