import type { ReactNode } from "react";
import { useApi } from "../../api/queries.ts";
import type { ApiReply, RunSummary } from "../../api/types.ts";
import { count, dotted, shortId } from "../../ui/format.ts";
import { Noted } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";

/** Only a quarantine lets a test fail in a run that passes. */
export const isExcused = ({ verdict, tests }: RunSummary): boolean =>
  tests.failed > 0 && (verdict === "green" || verdict === "suspect");

export function describeCounts(run: RunSummary): string {
  const { passed, failed, skipped } = run.tests;
  return dotted(
    failed > 0 && `${count(failed)} ${isExcused(run) ? "in quarantine" : "failed"}`,
    `${count(passed)} passed`,
    skipped > 0 && `${count(skipped)} skipped`,
  );
}

type Code = Pick<RunSummary, "branch" | "commit" | "subject" | "uncommitted" | "onOffer" | "partial">;

export function titleOfRun({ id, branch, subject }: Pick<RunSummary, "id" | "branch" | "subject">): string {
  return [branch, subject].filter(Boolean).join(": ") || `Run ${shortId(id)}`;
}

/** What the run covered, where that is not simply its commit. */
export function remarksOn({ uncommitted, onOffer, partial }: Code): string {
  return dotted(uncommitted && "with uncommitted work", onOffer && "if merged", partial && "some tests only");
}

export function Revision(code: Code): ReactNode {
  return <span className="muted">{dotted(code.branch, code.commit?.slice(0, 7), remarksOn(code))}</span>;
}

export function RunTitle({ run }: { run: RunSummary }): ReactNode {
  return (
    <Noted note={dotted(shortId(run.id), remarksOn(run))}>
      <RecordLink to="runs" id={run.id} main>
        {titleOfRun(run)}
      </RecordLink>
    </Noted>
  );
}

/** Newest first. A run of a fix or a heal that is not merged says nothing of the project as it is. */
export function useRecentRuns(): RunSummary[] | undefined {
  return useApi<ApiReply<"listRuns">>("/runs").data?.runs.filter(({ onOffer, partial }) => !onOffer && !partial);
}
