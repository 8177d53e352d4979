import type { ReactNode } from "react";
import type { Campaign } from "../../api/types.ts";
import { type Look, Marked } from "../../ui/badge.tsx";
import { percent, plural } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { BAD, GOOD, UNKNOWN, WAITING } from "../../ui/looks.tsx";
import { Prose } from "../../ui/text.tsx";

type Review = NonNullable<Campaign["review"]>;

interface Proof extends Required<Look> {
  claim: string;
  detail: string;
}

const TRIALS = {
  passed: { ...GOOD, claim: "It passed a trial" },
  failed: { ...BAD, claim: "It failed its trial" },
  inconclusive: { ...UNKNOWN, claim: "Its trial was inconclusive" },
};

const CAN_FAIL = {
  proven: { ...GOOD, claim: "The test can still fail" },
  survived: { ...BAD, claim: "The test passed with its subject broken" },
  "not-run": { ...UNKNOWN, claim: "Not proven that the test can still fail" },
};

export function proofsOf({ trial, weakens, edits, canFail, deadChecks = [] }: Review): Proof[] {
  const described = edits.filter((edit) => edit.weakens === weakens).map(({ description }) => description);
  return [
    { ...TRIALS[trial.state], detail: trial.detail },
    {
      ...(weakens ? BAD : GOOD),
      claim: weakens ? "It weakens the test" : "It does not weaken the test",
      detail: described.join("\n"),
    },
    { ...CAN_FAIL[canFail.state], detail: canFail.detail },
    ...deadChecks.map(({ path, line, code }) => ({
      ...WAITING,
      claim: "A check can never fail again",
      detail: `${path}:${line} ${code}`,
    })),
  ];
}

function ProofView({ claim, detail, children, ...look }: Proof & { children?: ReactNode }): ReactNode {
  return (
    <Marked {...look}>
      <strong>{claim}</strong>
      {detail && <Prose muted>{detail}</Prose>}
      {children}
    </Marked>
  );
}

function Verification({ verification }: { verification: NonNullable<Campaign["verification"]> }): ReactNode {
  const { passed, detail, repeats, runId } = verification;
  return (
    <ProofView
      {...(passed ? GOOD : BAD)}
      claim={passed ? "The verify run passed" : "The verify run failed"}
      detail={detail}
    >
      {repeats && (
        <p className="muted">
          It had failed {repeats.seen.failures} of {plural(repeats.seen.runs, "run")}. {repeats.clean} of{" "}
          {repeats.needed} repeats were clean
          {passed && `, which rules out a failure rate of ${percent(repeats.rulesOut)} at 95% confidence`}.
        </p>
      )}
      {runId && <RecordLink to="runs" id={runId} />}
    </ProofView>
  );
}

export function ProofList({ review, verification }: Pick<Campaign, "review" | "verification">): ReactNode {
  if (!review) return null;
  return (
    <>
      {proofsOf(review).map((proof) => (
        <ProofView key={`${proof.claim} ${proof.detail}`} {...proof} />
      ))}
      {verification && <Verification verification={verification} />}
    </>
  );
}

export function Proofs(campaign: Campaign): ReactNode {
  return (
    campaign.review && (
      <Card title="Proofs">
        <ProofList {...campaign} />
      </Card>
    )
  );
}
