import type { ReactNode } from "react";
import { isOpen } from "../../../src/store/campaign-states.ts";
import { post } from "../../api/client.ts";
import { useApi } from "../../api/queries.ts";
import type { ApiReply } from "../../api/types.ts";
import { Only, useRole } from "../../shell/me.tsx";
import { RUNS } from "../../shell/places.ts";
import { ActionButton, DialogButton, type Fields } from "../../ui/actions.tsx";
import { ReasonField } from "../../ui/controls.tsx";
import { plural } from "../../ui/format.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { List } from "../../ui/list.tsx";
import { CampaignBadge } from "../../ui/looks.tsx";
import { useSelection } from "../../ui/selection.tsx";
import { EmptyCard, LoadedPage, Notice } from "../../ui/states.tsx";
import { Prose } from "../../ui/text.tsx";
import { JobProgress } from "../team/job.tsx";
import { Reject, unlessIn } from "./decisions.tsx";
import { ProofList } from "./proofs.tsx";
import { ProposedChange, Suspicion } from "./proposal.tsx";

type RunHeals = ApiReply<"getRunHeals">;
type RunHeal = RunHeals["items"][number];

const TITLE = "Heals for a run";

function ApproveSelected({ chosen }: { chosen: RunHeal[] }): ReactNode {
  const what = plural(chosen.length, "heal");
  const doubtful = chosen.filter(({ isSound }) => !isSound);
  async function approve(fields: Fields): Promise<string | undefined> {
    const body = { ...fields, campaigns: chosen.map(({ id }) => id) };
    const { campaigns } = await post<ApiReply<"approveHeals">>("/campaigns/approve", body);
    const others = campaigns.flatMap((campaign) => {
      const instead = unlessIn(["verifying", "verified"], campaign);
      return instead ? [`${campaign.title}: ${instead}`] : [];
    });
    return others.join("\n") || undefined;
  }
  return (
    // A draft that arrives meanwhile closes the dialog, so that nothing is approved unseen.
    <DialogButton
      key={chosen.map(({ id }) => id).join()}
      button={{ look: "primary", icon: "check", children: `Approve ${what}` }}
      title={`Approve ${what}?`}
      submit="Approve"
      act={approve}
      done="Approved. The verify run is queued."
    >
      <p>You say that these tests are out of date. Their causes are labelled maintenance, and one run verifies all.</p>
      {doubtful.length > 0 && (
        <Notice tone="amber" icon="alert">
          {doubtful.map(({ id, title }) => (
            <p key={id}>A proof is missing or has failed: {title}</p>
          ))}
        </Notice>
      )}
      <ReasonField />
    </DialogButton>
  );
}

function HealCard({ heal, box }: { heal: RunHeal; box: ReactNode }): ReactNode {
  const { id, title, state, tests, proposal, parkedJob, actions } = heal;
  const tools = (
    <>
      <CampaignBadge state={state} />
      {box}
    </>
  );
  return (
    <Card title={title} tools={tools}>
      {parkedJob && <JobProgress job={parkedJob} />}
      <Suspicion {...heal} />
      {!proposal && !parkedJob && isOpen(state) && <p className="muted">A proposal is being prepared.</p>}
      <ProposedChange {...heal} />
      <ProofList {...heal} />
      <div className="row apart">
        <RecordLink to="heals" id={id}>
          {`The failure, and its ${plural(tests.length, "test")}`}
        </RecordLink>
        <Only from="reviewer">{actions.includes("reject") && <Reject id={id} />}</Only>
      </div>
    </Card>
  );
}

function Unhealed({ unhealed }: RunHeals): ReactNode {
  if (unhealed.length === 0) return null;
  return (
    <Card title="Causes without a heal" count={unhealed.length}>
      <List items={unhealed} className="stack tight">
        {({ clusterId, title, reason }) => (
          <>
            <RecordLink to="clusters" id={clusterId} main>
              {title}
            </RecordLink>
            {reason && <Prose muted>{reason}</Prose>}
          </>
        )}
      </List>
    </Card>
  );
}

function RunHealsView(review: RunHeals): ReactNode {
  const { runId, items, unhealed } = review;
  const canDecide = useRole("reviewer");
  const waiting = items.filter(({ state }) => state === "awaiting-review");
  const selection = useSelection(
    waiting.map(({ id }) => id),
    waiting.flatMap(({ id, isSound }) => (isSound ? [id] : [])),
  );
  const chosen = waiting.filter(({ id }) => selection.chosen.includes(id));
  async function draft(): Promise<string | undefined> {
    const drafted = await post<RunHeals>(`/runs/${runId}/heals`);
    return drafted.items.length > items.length ? undefined : "No further cause looks like a test that is out of date.";
  }
  const actions = (
    <Only from="reviewer" to="draft or approve heals">
      {unhealed.length > 0 && (
        <ActionButton icon="heal" act={draft} done="Drafting. It costs nothing, and writes no file.">
          Draft heals
        </ActionButton>
      )}
      {chosen.length > 0 && <ApproveSelected chosen={chosen} />}
    </Only>
  );
  const summary = (
    <>
      For the failures of <RecordLink to="runs" id={runId} />. Nothing is written until a person approves it.
    </>
  );
  return (
    <Page title={TITLE} parent={RUNS} summary={summary} actions={actions}>
      {items.map((heal) => (
        <HealCard
          key={heal.id}
          heal={heal}
          box={canDecide && waiting.includes(heal) && selection.box(heal.id, heal.title)}
        />
      ))}
      <Unhealed {...review} />
      {items.length + unhealed.length === 0 && (
        <EmptyCard icon="check" title="Nothing to heal" next="No test failed in this run." />
      )}
    </Page>
  );
}

export function RunHealsPage({ id }: { id: string }): ReactNode {
  return (
    <LoadedPage title={TITLE} parent={RUNS} query={useApi<RunHeals>(`/runs/${id}/heals`)}>
      {(review) => <RunHealsView {...review} />}
    </LoadedPage>
  );
}
