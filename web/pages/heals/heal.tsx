import type { ReactNode } from "react";
import { formatUsd } from "../../../src/budget/money.ts";
import { STATE_NAMES } from "../../../src/heal/states.ts";
import { post } from "../../api/client.ts";
import { useApi } from "../../api/queries.ts";
import type { Campaign } from "../../api/types.ts";
import { Only } from "../../shell/me.tsx";
import { HEALS } from "../../shell/places.ts";
import { ActionButton } from "../../ui/actions.tsx";
import { Marked } from "../../ui/badge.tsx";
import { Patch } from "../../ui/diff.tsx";
import { Pictures } from "../../ui/evidence.tsx";
import { dotted, person, plural } from "../../ui/format.ts";
import { Card, Columns, Facts, Page } from "../../ui/layout.tsx";
import { Branch, RecordLink } from "../../ui/links.tsx";
import { CAMPAIGN_LOOKS, CampaignBadge, LabelBadge } from "../../ui/looks.tsx";
import { Empty, LoadedPage, Notice } from "../../ui/states.tsx";
import { List } from "../../ui/table.tsx";
import { Copyable, Prose } from "../../ui/text.tsx";
import { Time } from "../../ui/time.tsx";
import { TestsCard } from "../clusters/cluster.tsx";
import { Decisions } from "./decisions.tsx";
import { Proofs } from "./proofs.tsx";

const SIDES = [
  ["old", "Old"],
  ["new", "New"],
  ["difference", "Difference"],
] as const;

function Proposal({ campaign: { id, proposal, state, reason } }: { campaign: Campaign }): ReactNode {
  if (!proposal) {
    const isUnderWay = state === "requested" || state === "proposing";
    return (
      <div className="card">
        {isUnderWay ? (
          <Empty
            icon="busy"
            title="A proposal is being prepared"
            next="It appears here with its proofs. Nothing is written until a person approves it."
          />
        ) : (
          <Empty icon="heal" title="There is no proposal" next={reason ?? "The campaign ended without one."} />
        )}
      </div>
    );
  }
  const { proposer, explanation, files, images } = proposal;
  const lines = files.filter(({ isBinary }) => !isBinary);
  return (
    <Card title="Proposal" tools={<span className="muted small">Proposer: {proposer}</span>}>
      <Prose>{explanation}</Prose>
      {lines.map(({ path, diff }) => (
        <Patch key={path} patch={diff} />
      ))}
      {files
        .filter(({ isBinary, path }) => isBinary && !images.some(({ name }) => name === path))
        .map(({ path, before, after }) => (
          <p key={path} className="small">
            <code>{path}</code> <span className="muted">is {after ? (before ? "replaced" : "added") : "removed"}.</span>
          </p>
        ))}
      {images.map((image) => (
        <div key={image.name} className="stack tight">
          <h3>{image.name}</h3>
          <Pictures
            pictures={SIDES.flatMap(([side, caption]) =>
              image[side] ? [{ caption, path: `/campaigns/${id}/files/${image[side]}` }] : [],
            )}
          />
        </div>
      ))}
    </Card>
  );
}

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

function Notices({ campaign }: { campaign: Campaign }): ReactNode {
  const { state, reason, proposal, overwritten, isInterrupted } = campaign;
  return (
    <>
      {isInterrupted && <Interrupted campaign={campaign} />}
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
              <p>
                {STATE_NAMES[state]}{" "}
                <span className="muted small">
                  {actor && `${person(actor)} · `}
                  <Time at={at} />
                </span>
              </p>
              {reason && <Prose muted>{reason}</Prose>}
            </Marked>
          );
        }}
      </List>
    </Card>
  );
}

function About({
  campaign: { label, clusterId, runId, delivery, spentUsd, tokens },
}: {
  campaign: Campaign;
}): ReactNode {
  const facts = {
    Label: <LabelBadge label={label} />,
    Cause: <RecordLink to="clusters" id={clusterId} />,
    "Failed in": <RecordLink to="runs" id={runId} />,
    Cost: dotted(formatUsd(spentUsd), tokens > 0 && plural(tokens, "token")),
    "Applied to":
      delivery &&
      (delivery.to === "checkout" ? (
        "The working tree"
      ) : delivery.branch ? (
        <Branch branch={delivery.branch} url={delivery.url} />
      ) : (
        "A branch, once verified"
      )),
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
      badge={<CampaignBadge state={campaign.state} />}
      actions={<Decisions campaign={campaign} />}
    >
      <Notices campaign={campaign} />
      <Columns side={side}>
        <Proposal campaign={campaign} />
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
