import type { ReactNode } from "react";
import { formatSpend } from "../../../src/budget/money.ts";
import { reviewLines } from "../../../src/fix/review/words.ts";
import type { Session, SessionEvent } from "../../api/types.ts";
import { Meter } from "../../ui/charts.tsx";
import { Patch } from "../../ui/diff.tsx";
import { dotted, plural } from "../../ui/format.ts";
import { Card, Noted } from "../../ui/layout.tsx";
import { Branch } from "../../ui/links.tsx";
import { List } from "../../ui/list.tsx";
import { StatusBadge } from "../../ui/looks.tsx";
import { Disclosure, Output, Prose } from "../../ui/text.tsx";
import { Timeline } from "./events.tsx";

type Issue = Session["issues"][number];

/** A finished issue with more events than this starts with them folded away. */
const MAX_OPEN_EVENTS = 40;

function Vote({ vote: { on, samples, basis, groups } }: { vote: NonNullable<Issue["vote"]> }): ReactNode {
  return (
    <div className="stack tight">
      <h3>
        The vote on the {on}{" "}
        <span className="muted small">{dotted(plural(samples, "sample"), `grouped by ${basis}`)}</span>
      </h3>
      <List items={groups} className="stack tight">
        {({ votes, choice }, place) => (
          <div className="stack tight">
            <p className="small">{dotted(plural(votes, "vote"), place === 0 && "chosen")}</p>
            <Meter share={votes / samples} tone={place === 0 ? "green" : "grey"} label={`${votes} of ${samples}`} />
            <Output>{choice}</Output>
          </div>
        )}
      </List>
    </div>
  );
}

/** A stored record is written between attempts, so the events tell first what is happening now. */
function statusOf(issue: Issue, events: SessionEvent[], isLive: boolean): string {
  if (!isLive || issue.outcome !== "unfixed") return issue.outcome;
  const last = events.findLast(({ type }) => type === "started" || type === "ended");
  if (!last) return "queued";
  return last.type === "ended" ? last.outcome : "running";
}

interface IssueProps {
  issue: Issue;
  number: number;
  /** Its own. */
  events: SessionEvent[];
  isLive: boolean;
}

export function IssueCard({ issue, number, events, isLive }: IssueProps): ReactNode {
  const { title, tests, fixer, reason, patch, candidates, vote, delivery, spentUsd, spendUnknown } = issue;
  const status = statusOf(issue, events, isLive);
  const isOpen = status === "running" || status === "queued";
  const turns = events.filter(({ type }) => type === "turn").length;
  return (
    <Card title={`${number}. ${title}`} tools={<StatusBadge status={status} />}>
      <div className="stack tight">
        {!isOpen && <Prose>{reason}</Prose>}
        <Disclosure
          summary={dotted(
            plural(tests.length, "test"),
            fixer && `${fixer} fixer`,
            !isOpen && formatSpend(spentUsd, spendUnknown),
          )}
        >
          <List items={tests} className="small">
            {({ suite, file, name }) => <Noted note={dotted(suite, file)}>{name}</Noted>}
          </List>
        </Disclosure>
        {delivery && <Branch {...delivery} />}
      </div>
      {patch && <Patch patch={patch} />}
      {patch && issue.review && <Prose>{reviewLines(issue.review).join("\n")}</Prose>}
      <List items={candidates} className="stack">
        {(candidate, position) => (
          <Disclosure
            summary={`Candidate ${position + 1}, not applied: ${candidate.description}`}
            startsOpen={position === 0}
          >
            <Patch patch={candidate.patch} />
          </Disclosure>
        )}
      </List>
      {vote && <Vote vote={vote} />}
      {events.length > 0 && (
        <Disclosure
          summary={dotted("What happened", turns > 0 && plural(turns, "turn"))}
          startsOpen={isOpen || events.length <= MAX_OPEN_EVENTS}
        >
          <Timeline events={events} />
        </Disclosure>
      )}
    </Card>
  );
}
