import type { ReactNode } from "react";
import { formatSpend, formatUsd } from "../../../src/budget/money.ts";
import { ApiError, post } from "../../api/client.ts";
import { useApi } from "../../api/queries.ts";
import type { Job, Session, SessionEvent, Verdict } from "../../api/types.ts";
import { Only } from "../../shell/me.tsx";
import { SESSIONS } from "../../shell/places.ts";
import { ActionButton } from "../../ui/actions.tsx";
import { Meter } from "../../ui/charts.tsx";
import { dateTime, person, plural, shortId } from "../../ui/format.ts";
import { Card, Columns, Facts, Page } from "../../ui/layout.tsx";
import { Branch, RecordLink } from "../../ui/links.tsx";
import { List } from "../../ui/list.tsx";
import { StatusBadge, VerdictBadge } from "../../ui/looks.tsx";
import { EmptyCard, LoadedPage, Notice, Problem } from "../../ui/states.tsx";
import { Prose } from "../../ui/text.tsx";
import { JobProgress } from "../team/job.tsx";
import { useEvents } from "./events.tsx";
import { IssueCard } from "./issue.tsx";
import { SessionBadge } from "./summary.tsx";
import { TakeFix } from "./take.tsx";

const NEARLY_SPENT = 0.8;

const NOTHING_TO_DO: Partial<Record<Verdict, string>> = {
  breach: "A test or its settings were changed, and a person has to settle that first.",
  inconclusive: "The tests gave no answer when the session ran them.",
};

function StopButton({ id }: { id: string }): ReactNode {
  return (
    <Only from="developer" to="stop a session">
      <ActionButton
        icon="stop"
        act={() => post(`/sessions/${id}/stop`)}
        done="Stopping. What is already fixed is kept."
      >
        Stop
      </ActionButton>
    </Only>
  );
}

function Spend({ session }: { session: Session }): ReactNode {
  const { state, spentUsd, committedUsd, budgetUsd, spendUnknown, isEstimate } = session;
  const usd = Math.max(spentUsd, committedUsd);
  const share = budgetUsd > 0 ? usd / budgetUsd : 0;
  return (
    <Card title="Spend">
      <div className="stack tight">
        <p>
          <strong>{formatSpend(usd, spendUnknown)}</strong> <span className="muted">of {formatUsd(budgetUsd)}</span>
        </p>
        <Meter share={share} tone={share < NEARLY_SPENT ? "green" : "amber"} label="Share of the budget spent" />
        {isEstimate && (
          <p className="muted small">
            An estimate: a call that {state === "running" ? "is under way" : "was cut off"} counts at the most that it
            could cost.
          </p>
        )}
      </div>
    </Card>
  );
}

function Refusals({ events }: { events: SessionEvent[] }): ReactNode {
  const rules = events.flatMap((event) => (event.type === "refused" ? [event.rule] : []));
  if (rules.length === 0) return null;
  return (
    <Card title="Refusals" count={rules.length}>
      <List items={[...new Set(rules)]} className="stack tight">
        {(rule) => (
          <p className="row apart">
            <code>{rule}</code>
            <span className="muted">{rules.filter((other) => other === rule).length}</span>
          </p>
        )}
      </List>
    </Card>
  );
}

function Destination({ queued, issues }: Session): ReactNode {
  if (!queued) return "The working tree";
  if (queued.branch) return <Branch branch={queued.branch} url={null} />;
  return issues.some(({ delivery }) => delivery) ? "A branch for each cause" : "A patch";
}

function About({ session }: { session: Session }): ReactNode {
  const { state, startedAt, run, finalRun, verdict, queued, issues } = session;
  const facts = {
    Started: dateTime(startedAt),
    "Asked by": queued && person(queued.requestedBy),
    Before: <RecordLink to="runs" id={run} />,
    After: state !== "running" && finalRun !== run && (
      <span className="row">
        <RecordLink to="runs" id={finalRun} />
        <VerdictBadge verdict={verdict} />
      </span>
    ),
    Branch: queued?.base,
    "Fixes went to": state !== "running" && issues.some(({ patch }) => patch) && <Destination {...session} />,
  };
  return (
    <Card title="About">
      <Facts facts={facts} />
    </Card>
  );
}

function SessionView({ session }: { session: Session }): ReactNode {
  const { id, state, issues, stoppedBy, stopRequestedBy } = session;
  const { data: events = [], error, refetch } = useEvents(id);
  const isLive = state === "running";
  const tally = { total: issues.length, fixed: issues.filter(({ outcome }) => outcome === "fixed").length };
  const side = (
    <>
      <TakeFix session={session} />
      <Spend session={session} />
      <Refusals events={events} />
      <About session={session} />
    </>
  );
  return (
    <Page
      title={`Fix session ${shortId(id)}`}
      parent={SESSIONS}
      badge={<SessionBadge state={state} issues={tally} verdict={session.verdict} />}
      actions={isLive && !stopRequestedBy && <StopButton id={id} />}
    >
      {stopRequestedBy ? (
        <Notice tone="amber" icon="stop">
          {isLive ? `${person(stopRequestedBy)} asked it to stop.` : `Stopped by ${person(stopRequestedBy)}.`}
        </Notice>
      ) : (
        stoppedBy && (
          <Notice tone="amber" icon="alert">
            <Prose>{`The session stopped early. ${stoppedBy.message}`}</Prose>
          </Notice>
        )
      )}
      {session.restarts > 0 && (
        <Notice tone="blue" icon="undo">
          This session was restarted {plural(session.restarts, "time")}. What it had spent before still counts.
        </Notice>
      )}
      {error && <Problem error={error} retry={refetch} />}
      <Columns side={side}>
        {issues.map((issue, index) => (
          <IssueCard
            key={issue.id}
            issue={issue}
            number={index + 1}
            isLive={isLive}
            events={events.filter((event) => event.issue === index + 1)}
          />
        ))}
        {issues.length === 0 && (
          <EmptyCard
            icon="fix"
            title="Nothing for a fixer to do"
            next={NOTHING_TO_DO[session.verdict] ?? "None of the tests that it was asked to fix was failing."}
          >
            <RecordLink to="runs" id={session.run} />
          </EmptyCard>
        )}
      </Columns>
    </Page>
  );
}

/** Until a worker has run the tests, a session is only a job with the same id. */
function QueuedSession({ id }: { id: string }): ReactNode {
  return (
    <LoadedPage title="Fix session" parent={SESSIONS} query={useApi<Job>(`/jobs/${id}`)}>
      {(job) => (
        <Page
          title={`Fix session ${shortId(job.id)}`}
          parent={SESSIONS}
          badge={<StatusBadge status={job.state} />}
          actions={job.state !== "parked" && job.state !== "dismissed" && <StopButton id={job.id} />}
        >
          <JobProgress job={job} />
        </Page>
      )}
    </LoadedPage>
  );
}

export function SessionPage({ id }: { id: string }): ReactNode {
  const query = useApi<Session>(`/sessions/${id}`);
  if (query.error instanceof ApiError && query.error.code === "SESSION_QUEUED") return <QueuedSession id={id} />;
  return (
    <LoadedPage title="Fix session" parent={SESSIONS} query={query}>
      {(session) => <SessionView session={session} />}
    </LoadedPage>
  );
}
