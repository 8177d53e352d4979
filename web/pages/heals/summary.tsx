import type { ReactNode } from "react";
import type { CampaignSummary } from "../../api/types.ts";
import { dotted, person } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { List } from "../../ui/list.tsx";
import { CampaignBadge } from "../../ui/looks.tsx";
import { Time } from "../../ui/time.tsx";

export function CampaignTitle({ campaign }: { campaign: CampaignSummary }): ReactNode {
  const { id, title, label, tests, requestedBy } = campaign;
  return (
    <>
      <RecordLink to="heals" id={id} main>
        {title}
      </RecordLink>
      <p className="muted small">{dotted(label, tests[0]?.file, `asked by ${person(requestedBy)}`)}</p>
    </>
  );
}

export function CampaignsCard({ campaigns }: { campaigns: CampaignSummary[] }): ReactNode {
  return (
    <Card title="Heals" count={campaigns.length}>
      {campaigns.length === 0 && (
        <p className="muted">None yet. A cluster that is labelled maintenance or flaky can be healed.</p>
      )}
      <List items={campaigns} className="stack">
        {({ id, state, updatedAt }) => (
          <div className="stack tight">
            <p className="row apart">
              <RecordLink to="heals" id={id} />
              <span className="muted small">
                <Time at={updatedAt} />
              </span>
            </p>
            <p>
              <CampaignBadge state={state} />
            </p>
          </div>
        )}
      </List>
    </Card>
  );
}
