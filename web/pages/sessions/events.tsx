import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { withQuery } from "../../api/client.ts";
import { get } from "../../api/queries.ts";
import type { ApiReply, SessionEvent } from "../../api/types.ts";
import { Marked } from "../../ui/badge.tsx";
import { capitalized, sentenceCase } from "../../ui/format.ts";
import { List } from "../../ui/list.tsx";
import { lookOf } from "../../ui/looks.tsx";
import { Disclosure, Gist, Output, Prose } from "../../ui/text.tsx";
import { FAILURE_NAMES } from "../logs/failure-labels.tsx";

const PAGE_SIZE = 200;

/** Events are only ever added, so each refresh asks for those after the last. */
export function useEvents(session: string): UseQueryResult<SessionEvent[]> {
  return useQuery({
    queryKey: ["live", `/sessions/${session}/events`],
    async queryFn({ client, queryKey, signal }) {
      const all = [...(client.getQueryData<SessionEvent[]>(queryKey) ?? [])];
      for (;;) {
        const path = withQuery(`/sessions/${session}/events`, { limit: PAGE_SIZE, cursor: all.at(-1)?.position });
        const { events } = await get<ApiReply<"listSessionEvents">>(path, signal);
        all.push(...events);
        if (events.length < PAGE_SIZE) return all;
      }
    },
  });
}

type Turn = Extract<SessionEvent, { type: "turn" }>;
type Result = Extract<SessionEvent, { type: "result" }>;

/** An event, and for a turn what each of its actions gave. */
interface Step {
  event: SessionEvent;
  outputs: Map<string, string>;
}

function awaits({ event, outputs }: Step, { turn, action }: Result): boolean {
  return event.type === "turn" && event.turn === turn && event.actions.includes(action) && !outputs.has(action);
}

function stepsOf(events: SessionEvent[]): Step[] {
  const steps: Step[] = [];
  for (const event of events) {
    if (event.type === "result") steps.findLast((step) => awaits(step, event))?.outputs.set(event.action, event.output);
    else if (event.type !== "progress") steps.push({ event, outputs: new Map() });
  }
  return steps;
}

function TurnStep({ turn: { turn, said, actions }, outputs }: { turn: Turn; outputs: Step["outputs"] }): ReactNode {
  return (
    <Marked tone="grey" icon="turn">
      <p className="prose">
        <strong>Turn {turn}</strong> {said.trim()}
      </p>
      <List items={actions} className="small">
        {(action) => (
          <Disclosure summary={<code>{action}</code>}>
            <Output>{outputs.get(action) ?? "No output was recorded."}</Output>
          </Disclosure>
        )}
      </List>
    </Marked>
  );
}

function StepView({ event, outputs }: Step): ReactNode {
  switch (event.type) {
    case "turn":
      return <TurnStep turn={event} outputs={outputs} />;
    case "started":
      return (
        <Marked tone="grey" icon="play">
          <p className="muted">The {event.fixer} fixer began.</p>
        </Marked>
      );
    case "refused":
      return (
        <Marked tone="violet" icon="shield">
          <strong className="toned">Refused: {event.rule}</strong>
          <Gist>{event.reason}</Gist>
        </Marked>
      );
    case "pinned":
      return (
        <Marked tone="grey" icon="pin">
          <p className="muted">The model was reminded of the rules that it must keep.</p>
        </Marked>
      );
    case "checked":
      return (
        <Marked tone="grey" icon="runs">
          <Prose muted>{`${capitalized(event.summary)}.`}</Prose>
        </Marked>
      );
    case "labelled":
      return (
        <Marked tone="amber" icon="alert">
          <Prose>{`${FAILURE_NAMES[event.label]}. ${event.evidence}`}</Prose>
        </Marked>
      );
    case "voted":
      return (
        <Marked tone="grey" icon="list">
          <p className="muted">The samples voted on the {event.vote.on}.</p>
        </Marked>
      );
    case "ended":
      return (
        <Marked {...lookOf(event.outcome)} {...(event.outcome === "unfixed" && { tone: "grey" })}>
          {event.outcome === "fixed" ? (
            <p>Fixed: the judge accepted the patch.</p>
          ) : (
            <Prose muted>{`${sentenceCase(event.outcome)}. ${event.reason}`}</Prose>
          )}
        </Marked>
      );
    default:
      return (
        "text" in event && (
          <Marked tone="grey" icon="info">
            <Prose muted>{event.text}</Prose>
          </Marked>
        )
      );
  }
}

export function Timeline({ events }: { events: SessionEvent[] }): ReactNode {
  return (
    <List items={stepsOf(events)} className="timeline">
      {(step) => <StepView {...step} />}
    </List>
  );
}
