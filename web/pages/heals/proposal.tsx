import type { ReactNode } from "react";
import type { Campaign } from "../../api/types.ts";
import { Patch } from "../../ui/diff.tsx";
import { dotted } from "../../ui/format.ts";
import { Card, Noted } from "../../ui/layout.tsx";
import { List } from "../../ui/list.tsx";
import { Pictures } from "../../ui/pictures.tsx";
import { EmptyCard, Notice } from "../../ui/states.tsx";
import { Output, Prose } from "../../ui/text.tsx";

const SIDES = [
  ["old", "Old", "before"],
  ["new", "New", "after"],
  ["difference", "Difference", undefined],
] as const;

function NoProposal({ state, reason, parkedJob }: Campaign): ReactNode {
  if (parkedJob) return <EmptyCard icon="heal" title="There is no proposal yet" next="Its job is parked." />;
  if (state === "requested" || state === "proposing") {
    return (
      <EmptyCard
        icon="busy"
        title="A proposal is being prepared"
        next="It appears here with its proofs. Nothing is written until a person approves it."
      />
    );
  }
  return <EmptyCard icon="heal" title="There is no proposal" next={reason ?? "The heal ended without one."} />;
}

function fateOf({ before, after }: { before: string | null; after: string | null }): string {
  if (!after) return "removed";
  return before ? "replaced" : "added";
}

/** The change to the tests, and the change to the product that led to it. */
export function ProposedChange({ id, proposal, review }: Campaign): ReactNode {
  if (!proposal) return null;
  const { explanation, files, images } = proposal;
  const texts = files.filter(({ isBinary }) => !isBinary);
  const unseen = files.filter(({ isBinary, path }) => isBinary && !images.some(({ name }) => name === path));
  return (
    <>
      <Prose>{explanation}</Prose>
      {texts.map(({ path, diff }) => (
        <Patch key={path} patch={diff} />
      ))}
      {unseen.map((file) => (
        <p key={file.path} className="small">
          <code>{file.path}</code> <span className="muted">is {fateOf(file)}.</span>
        </p>
      ))}
      {images.map((image) => (
        <div key={image.name} className="stack tight">
          <h3>{image.name}</h3>
          <Pictures
            pictures={SIDES.flatMap(([key, caption, side]) =>
              image[key] ? [{ caption, side, path: `/campaigns/${id}/files/${image[key]}` }] : [],
            )}
          />
        </div>
      ))}
      <List items={review?.productChanges ?? []} className="stack">
        {({ commit, subject, author, path, hunk }) => (
          <div className="stack tight">
            <Noted note={dotted(commit?.slice(0, 7), author, path)}>
              <strong>
                {commit ? `The product changed in: ${subject}` : "The product changed in uncommitted work"}
              </strong>
            </Noted>
            <Output>{hunk}</Output>
          </div>
        )}
      </List>
    </>
  );
}

export function Suspicion({ suspicion }: Campaign): ReactNode {
  return (
    suspicion && (
      <Notice tone="red" icon="alert">
        <strong>This looks like a fault in the product.</strong>
        <Prose>{suspicion}</Prose>
      </Notice>
    )
  );
}

export function Proposal({ campaign }: { campaign: Campaign }): ReactNode {
  if (!campaign.proposal) return <NoProposal {...campaign} />;
  return (
    <Card title="Proposal" tools={<span className="muted small">Proposer: {campaign.proposal.proposer}</span>}>
      <ProposedChange {...campaign} />
    </Card>
  );
}
