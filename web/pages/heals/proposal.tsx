import type { ReactNode } from "react";
import type { Campaign } from "../../api/types.ts";
import { Patch } from "../../ui/diff.tsx";
import { Card } from "../../ui/layout.tsx";
import { Pictures } from "../../ui/pictures.tsx";
import { EmptyCard } from "../../ui/states.tsx";
import { Prose } from "../../ui/text.tsx";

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

export function Proposal({ campaign }: { campaign: Campaign }): ReactNode {
  const { id, proposal } = campaign;
  if (!proposal) return <NoProposal {...campaign} />;
  const { proposer, explanation, files, images } = proposal;
  const texts = files.filter(({ isBinary }) => !isBinary);
  const unseen = files.filter(({ isBinary, path }) => isBinary && !images.some(({ name }) => name === path));
  return (
    <Card title="Proposal" tools={<span className="muted small">Proposer: {proposer}</span>}>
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
    </Card>
  );
}
