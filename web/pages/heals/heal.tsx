import type { ReactNode } from "react";
import { formatUsd } from "../../../src/budget/money.ts";
import { STATE_NAMES } from "../../../src/store/campaign-states.ts";
import { post } from "../../api/client.ts";
import { useApi, useRunRecord } from "../../api/queries.ts";
import type { Campaign } from "../../api/types.ts";
import { Only, useMe } from "../../shell/me.tsx";
import { HEALS } from "../../shell/places.ts";
import { ActionButton } from "../../ui/actions.tsx";
import { Marked } from "../../ui/badge.tsx";
import { dotted, estimated, person, plural, shortId } from "../../ui/format.ts";
import { Card, Columns, Facts, Noted, Page } from "../../ui/layout.tsx";
import { Branch, RecordLink } from "../../ui/links.tsx";
import { List } from "../../ui/list.tsx";
import { CAMPAIGN_LOOKS, CampaignBadge, LabelBadge, StatusBadge } from "../../ui/looks.tsx";
import { LoadedPage, Notice } from "../../ui/states.tsx";
import { Copyable, Prose } from "../../ui/text.tsx";
import { Time } from "../../ui/time.tsx";
import { TestsCard } from "../clusters/tests-card.tsx";
import { TestEvidence } from "../runs/failure.tsx";
import { JobProgress } from "../team/job.tsx";
import { Decisions } from "./decisions.tsx";
import { Proofs } from "./proofs.tsx";
import { Proposal, Suspicion } from "./proposal.tsx";

function Interrupted({ campaign: { id, state, clusterId } }: { campaign: Campaign }): ReactNode {
  const path = state === "verifying" ? `/campaigns/${id}/approve` : `/clusters/${clusterId}/heal`;
  return (
    <Notice tone="amber" icon="alert">
      <p>The process that worked on this heal has ended.</p>
      <Only from="reviewer" to="take it up again">
        <div>
          <ActionButton act={() => post(path)}>Take it up again</ActionButton>
        </div>
      </Only>
    </Notice>
  );
}

function Unmerged({ campaign: { id, isUnmerged, delivery } }: { campaign: Campaign }): ReactNode {
  const { healsGoTo } = useMe();
  if (!isUnmerged || delivery?.to !== "branch" || !delivery.branch) return null;
  return (
    <Notice tone="blue" icon="branch">
      <p>This heal is not merged yet.{!delivery.url && " This brings its branch into your clone, and merges it:"}</p>
      {delivery.url ? (
        <Branch branch={delivery.branch} url={delivery.url} />
      ) : (
        <Copyable>{`${healsGoTo === "branch" ? `fairgreen heal fetch ${shortId(id)} && ` : ""}git merge ${delivery.branch}`}</Copyable>
      )}
    </Notice>
  );
}

/** The page as the test saw it is what tells a renamed button from a broken one. */
function Failure({ runId, clusterId, proposal }: Campaign): ReactNode {
  const test = useRunRecord(runId)?.failures.find(({ cluster }) => cluster === clusterId);
  if (!test || proposal?.images.length) return null;
  return (
    <Card title="The failure" tools={<RecordLink to="runs" id={runId} />}>
      <TestEvidence run={runId} test={test} />
    </Card>
  );
}

function Notices({ campaign }: { campaign: Campaign }): ReactNode {
  const { state, reason, proposal, overwritten, isInterrupted, parkedJob } = campaign;
  return (
    <>
      {parkedJob ? <JobProgress job={parkedJob} /> : isInterrupted && <Interrupted campaign={campaign} />}
      <Unmerged campaign={campaign} />
      <Suspicion {...campaign} />
      {campaign.isReverting && reason && (
        <Notice tone="amber" icon="undo">
          <Prose>{`The revert is not finished. ${reason}`}</Prose>
        </Notice>
      )}
      {state === "awaiting-decision" && (
        <Notice tone="amber" icon="alert">
          The verify run did not pass, and the heal is still applied. Revert it, or approve it again.
        </Notice>
      )}
      {state === "stale" && proposal && reason && (
        <Notice tone="grey">
          <Prose>{reason}</Prose>
        </Notice>
      )}
      {overwritten.length > 0 && (
        <Notice tone="blue">
          <p>The revert overwrote later edits. These are their copies:</p>
          {overwritten.map(({ copy }) => (
            <Copyable key={copy}>{copy}</Copyable>
          ))}
        </Notice>
      )}
    </>
  );
}

function Events({ events }: Pick<Campaign, "events">): ReactNode {
  return (
    <Card title="History">
      <List items={events} className="timeline">
        {({ state, at, actor, reason }) => {
          const { tone, icon } = CAMPAIGN_LOOKS[state];
          return (
            <Marked tone={tone === "green" || tone === "red" ? tone : "grey"} icon={icon === "busy" ? "play" : icon}>
              <Noted
                note={
                  <>
                    {actor && `${person(actor)} · `}
                    <Time at={at} />
                  </>
                }
              >
                {STATE_NAMES[state]}
              </Noted>
              {reason && <Prose muted>{reason}</Prose>}
            </Marked>
          );
        }}
      </List>
    </Card>
  );
}

function Destination({ delivery }: { delivery: NonNullable<Campaign["delivery"]> }): ReactNode {
  if (delivery.to === "checkout") return "The working tree";
  return delivery.branch ? <Branch branch={delivery.branch} url={delivery.url} /> : "A branch, once verified";
}

function About({ campaign }: { campaign: Campaign }): ReactNode {
  const { label, clusterId, runId, delivery, spentUsd, tokens } = campaign;
  const facts = {
    Label: campaign.isDraft ? "None yet: this is a draft" : <LabelBadge label={label} />,
    Cause: <RecordLink to="clusters" id={clusterId} />,
    "Failed in": <RecordLink to="runs" id={runId} />,
    Cost: dotted(estimated(formatUsd(spentUsd), campaign.isEstimate), tokens > 0 && plural(tokens, "token")),
    "Applied to": delivery && <Destination delivery={delivery} />,
  };
  return (
    <Card title="About">
      <Facts facts={facts} />
    </Card>
  );
}

function HealView({ campaign }: { campaign: Campaign }): ReactNode {
  const side = (
    <>
      <Proofs {...campaign} />
      <About campaign={campaign} />
    </>
  );
  return (
    <Page
      title={campaign.title}
      parent={HEALS}
      badge={campaign.parkedJob ? <StatusBadge status="parked" /> : <CampaignBadge state={campaign.state} />}
      actions={<Decisions campaign={campaign} />}
    >
      <Notices campaign={campaign} />
      <Columns side={side}>
        <Proposal campaign={campaign} />
        <Failure {...campaign} />
        <TestsCard tests={campaign.tests} />
        <Events events={campaign.events} />
      </Columns>
    </Page>
  );
}

export function HealPage({ id }: { id: string }): ReactNode {
  return (
    <LoadedPage title="Heal" parent={HEALS} query={useApi<Campaign>(`/campaigns/${id}`)}>
      {(campaign) => <HealView campaign={campaign} />}
    </LoadedPage>
  );
}
