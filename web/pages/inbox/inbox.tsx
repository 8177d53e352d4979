import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useApi } from "../../api/queries.ts";
import type { ApiReply, CampaignSummary, RunSummary, SessionSummary, Verdict } from "../../api/types.ts";
import { dotted } from "../../ui/format.ts";
import { Page } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { CampaignBadge, VERDICT_LOOKS } from "../../ui/looks.tsx";
import { EmptyCard, Loaded } from "../../ui/states.tsx";
import { Prose } from "../../ui/text.tsx";
import { CampaignTitle } from "../heals/summary.tsx";
import { RunButton } from "../runs/start.tsx";
import { describeCounts, RunTitle, titleOfRun } from "../runs/summary.tsx";
import { Deliveries, SessionBadge, SessionTitle, spendOf } from "../sessions/summary.tsx";
import { ParkedActions } from "../team/jobs.tsx";
import { Branches } from "./branches.tsx";
import { ClusterGroup } from "./clusters.tsx";
import { Dismiss, Group, Item } from "./item.tsx";

type Inbox = ApiReply<"getInbox">;

const sizeOf = ({ clusters, campaigns, breaches, suspects, inconclusive, fixes, parked, requests }: Inbox): number =>
  [clusters, campaigns, breaches, suspects, inconclusive, fixes, parked, requests.files].flat().length;

export function useInboxSize(): number {
  const { data } = useApi<Inbox>("/inbox");
  return data ? sizeOf(data) : 0;
}

function Runs({
  title,
  verdict,
  why,
  runs,
}: {
  title: string;
  verdict: Verdict;
  why: string;
  runs: RunSummary[];
}): ReactNode {
  return (
    <Group title={title}>
      {runs.map((run) => (
        <Item
          key={run.id}
          {...VERDICT_LOOKS[verdict]}
          at={run.startedAt}
          aside={<Dismiss kind="run" id={run.id} title={titleOfRun(run)} />}
        >
          <RunTitle run={run} />
          <p className="muted small">{dotted(describeCounts(run), why)}</p>
        </Item>
      ))}
    </Group>
  );
}

function Heals({ title, campaigns }: { title: string; campaigns: CampaignSummary[] }): ReactNode {
  const asideOf = (campaign: CampaignSummary): ReactNode => (
    <>
      <CampaignBadge state={campaign.state} />
      {campaign.state === "verified" && <Dismiss kind="campaign" id={campaign.id} title={campaign.title} />}
    </>
  );
  return (
    <Group title={title}>
      {campaigns.map((campaign) => (
        <Item key={campaign.id} tone="blue" icon="heal" at={campaign.updatedAt} aside={asideOf(campaign)}>
          <CampaignTitle campaign={campaign} />
        </Item>
      ))}
    </Group>
  );
}

function Fixes({ fixes }: Pick<Inbox, "fixes">): ReactNode {
  const asideOf = (session: SessionSummary): ReactNode => (
    <>
      <SessionBadge {...session} />
      <Dismiss kind="session" id={session.id} title={`The fix of ${session.title}`} />
    </>
  );
  return (
    <Group title="Finished fixes">
      {fixes.map((session) => (
        <Item key={session.id} tone="green" icon="fix" at={session.startedAt} aside={asideOf(session)}>
          <SessionTitle session={session} />
          <div className="row muted small">
            <Deliveries {...session} />
            {dotted(session.queued?.base && `for ${session.queued.base}`, `spent ${spendOf(session)}`)}
          </div>
        </Item>
      ))}
    </Group>
  );
}

function Groups(inbox: Inbox): ReactNode {
  const { clusters, campaigns, breaches, suspects, inconclusive, fixes, parked } = inbox;
  return (
    <>
      <Group title="Changes that an agent asks for">
        {inbox.requests.files.map(({ path, reason }) => (
          <Item key={path} tone="amber" icon="file" aside={null}>
            <Link className="row-link" to="/review">
              {path}
            </Link>
            {reason && <Prose muted>{reason}</Prose>}
          </Item>
        ))}
      </Group>
      <Runs title="Breaches" verdict="breach" why="a test or its settings were changed" runs={breaches} />
      <Heals title="Heals to review" campaigns={campaigns.filter(({ state }) => state !== "verified")} />
      <Heals title="Heals to merge" campaigns={campaigns.filter(({ state }) => state === "verified")} />
      <Fixes fixes={fixes} />
      <Runs title="Suspect runs" verdict="suspect" why="a finding needs a person" runs={suspects} />
      <Runs title="Runs without an answer" verdict="inconclusive" why="a suite did not finish" runs={inconclusive} />
      <ClusterGroup title="Clusters to triage" clusters={clusters.filter(({ label }) => !label)} />
      <ClusterGroup title="Labelled, and still failing" clusters={clusters.filter(({ label }) => label)} />
      {inbox.hasMoreClusters && (
        <Link to="/clusters" search={{ status: "failing" }}>
          More clusters are failing
        </Link>
      )}
      <Group title="Parked jobs">
        {parked.map((job) => (
          <Item
            key={job.id}
            tone="red"
            icon="workers"
            at={job.endedAt ?? job.createdAt}
            aside={<ParkedActions job={job} />}
          >
            <RecordLink to="jobs" id={job.id} main>
              {job.title}
            </RecordLink>
            {job.error && <Prose muted>{job.error.message}</Prose>}
          </Item>
        ))}
      </Group>
    </>
  );
}

function NoItems({ branches }: Inbox): ReactNode {
  if (branches.length === 0) {
    return (
      <EmptyCard
        icon="inbox"
        title="Start with a run"
        next="Run the tests here or in a terminal. What then needs a person arrives on this page."
        command="fairgreen run"
      />
    );
  }
  if (branches.some(({ verdict }) => verdict !== "green")) {
    return <EmptyCard icon="inbox" title="Nothing new" next="What is not green above was dismissed by a person." />;
  }
  return (
    <EmptyCard
      icon="check"
      title="Nothing needs you"
      next="Failing tests, breaches, heals to review and finished fixes arrive here."
    />
  );
}

export function InboxPage(): ReactNode {
  return (
    <Page title="Inbox" summary="What needs a person now." actions={<RunButton />}>
      <Loaded query={useApi<Inbox>("/inbox")}>
        {(inbox) => (
          <>
            <Branches branches={inbox.branches} />
            {sizeOf(inbox) > 0 ? <Groups {...inbox} /> : <NoItems {...inbox} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
