import type { ReactNode } from "react";
import { post } from "../../api/client.ts";
import { useApi } from "../../api/queries.ts";
import type { Run, Verdict } from "../../api/types.ts";
import { Only } from "../../shell/me.tsx";
import { RUNS } from "../../shell/places.ts";
import { DialogButton } from "../../ui/actions.tsx";
import { Badge } from "../../ui/badge.tsx";
import { ReasonField } from "../../ui/controls.tsx";
import { Patch } from "../../ui/diff.tsx";
import { TextFile } from "../../ui/evidence.tsx";
import { count, dateTime, dotted, duration, person, shortId } from "../../ui/format.ts";
import { Card, Columns, Facts, Page, Stats } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { List } from "../../ui/list.tsx";
import { GOOD, VerdictBadge } from "../../ui/looks.tsx";
import { LoadedPage, Notice } from "../../ui/states.tsx";
import { Copyable, Disclosure, Prose } from "../../ui/text.tsx";
import { Causes } from "./causes.tsx";
import { fileOfRun } from "./failure.tsx";
import { Findings, Probes, Unchecked } from "./findings.tsx";
import { RunTests } from "./run-tests.tsx";
import { FixButton } from "./start.tsx";
import { isExcused, Revision, titleOfRun } from "./summary.tsx";

const CHANGES = "changes.patch";

const MEANINGS: Record<Exclude<Verdict, "green">, string> = {
  red: "Something fails.",
  breach:
    "A test or its settings were changed, so no result counts. Take the change back, or commit it if it was meant.",
  suspect: "The tests pass, but a finding needs a person.",
  inconclusive: "The tests gave no answer that can be relied on.",
};

function meaningOf(run: Run): string {
  if (run.verdict === "suspect" && run.accepted) return "The tests pass, and a person has accepted the findings.";
  if (run.verdict !== "green") return MEANINGS[run.verdict];
  const which = run.partial ? "The tests that ran pass" : "The tests pass";
  return isExcused(run) ? `${which}, apart from ${count(run.tests.failed)} in quarantine.` : `${which}.`;
}

function AcceptButton({ run }: { run: Run }): ReactNode {
  return (
    <Only from="reviewer" to="accept findings">
      <DialogButton
        button={{ look: "primary", icon: "check", children: "Accept findings" }}
        title="Accept these findings?"
        submit="Accept"
        act={({ reason = "" }) => post(`/runs/${run.id}/accept`, { reason })}
        done="Accepted."
      >
        <p>This vouches for exactly this change to the source. Any other change is judged afresh.</p>
        <ReasonField required />
      </DialogButton>
    </Only>
  );
}

function Suites({ run }: { run: Run }): ReactNode {
  const suites = run.suites.flatMap(({ output, ...suite }) => (output ? [{ ...suite, output }] : []));
  if (suites.length === 0) return null;
  return (
    <Card title="Output">
      {suites.map(({ name, exitCode, durationMs, doubt, output }) => (
        <Disclosure
          key={name}
          summary={dotted(name, `exit code ${exitCode ?? "none"}`, duration(durationMs))}
          startsOpen={doubt !== null}
        >
          <TextFile name={output} path={fileOfRun(run.id, output)} />
        </Disclosure>
      ))}
    </Card>
  );
}

function Changes({ run }: { run: Run }): ReactNode {
  if (!run.files.includes(CHANGES)) return null;
  const parts = run.files.filter((name) => /^changes-\d+\.patch$/.test(name));
  const nothing = parts.length > 0 ? null : <p className="muted">Nothing was changed.</p>;
  return (
    <Card title="Changes">
      <Disclosure summary="What differs from the last commit or seal" startsOpen={run.findings.length > 0}>
        <TextFile name={CHANGES} path={fileOfRun(run.id, CHANGES)}>
          {(patch) => (patch ? <Patch patch={patch} /> : nothing)}
        </TextFile>
        {parts.length > 0 && <p className="muted">Large files and data are in {parts.join(", ")}.</p>}
      </Disclosure>
    </Card>
  );
}

function About({ run }: { run: Run }): ReactNode {
  const facts = {
    Started: dateTime(run.startedAt),
    From: run.source,
    Revision: (run.branch ?? run.commit) && <Revision {...run} />,
    Sandbox: run.isolation,
    Suites: run.suites.map(({ name }) => name).join(", "),
    Fixes: run.sessions.length > 0 && (
      <List items={run.sessions} className="stack tight">
        {(id) => <RecordLink to="sessions" id={id} />}
      </List>
    ),
  };
  return (
    <Card title="About">
      <Facts facts={facts} />
      <Copyable>{`fairgreen report ${shortId(run.id)}`}</Copyable>
    </Card>
  );
}

function RunView({ run }: { run: Run }): ReactNode {
  const { verdict, tests, accepted } = run;
  const awaitsAcceptance = verdict === "suspect" && !accepted;
  const actions =
    verdict === "red" && !run.onOffer ? <FixButton run={run.id} /> : awaitsAcceptance && <AcceptButton run={run} />;
  const grounds = run.grounds.length > 0 ? ` Covered: ${run.grounds.join(", ")}.` : "";
  const side = (
    <>
      <About run={run} />
      <Probes probes={run.probes} />
      <Unchecked checks={run.checks} probes={run.probes} />
    </>
  );
  return (
    <Page
      title={titleOfRun(run)}
      parent={RUNS}
      badge={verdict === "suspect" && accepted ? <Badge {...GOOD}>Accepted</Badge> : <VerdictBadge verdict={verdict} />}
      summary={dotted(`Run ${shortId(run.id)}`, `${meaningOf(run)}${grounds}`)}
      actions={actions}
    >
      {run.onOffer && <Notice tone="blue">This verdict is on a fix or a heal that is not merged.</Notice>}
      {run.partial && (
        <Notice tone="blue">Only some tests ran ({run.partial}). This says nothing of the others.</Notice>
      )}
      {accepted && (
        <Notice tone="green" icon="check">
          Accepted by {person(accepted.actor)}: {accepted.reason}
        </Notice>
      )}
      {run.suites.map(
        ({ name, doubt }) =>
          doubt && (
            <Notice key={name} tone="amber" icon="alert">
              <Prose>{`${name}: ${doubt.message}`}</Prose>
            </Notice>
          ),
      )}
      <Stats
        stats={[
          isExcused(run)
            ? { name: "In quarantine", value: count(tests.failed), tone: "amber" }
            : { name: "Failed", value: count(tests.failed), tone: tests.failed > 0 && "red" },
          { name: "Passed", value: count(tests.passed) },
          { name: "Skipped", value: count(tests.skipped) },
          { name: "Took", value: duration(run.durationMs) },
        ]}
      />
      <Columns side={side}>
        <Findings title="Findings" findings={run.findings} />
        <Causes run={run} />
        <Changes run={run} />
        <RunTests run={run} />
        <Findings title="Notes" findings={run.notes} />
        <Suites run={run} />
      </Columns>
    </Page>
  );
}

export function RunPage({ id }: { id: string }): ReactNode {
  return (
    <LoadedPage title="Run" parent={RUNS} query={useApi<Run>(`/runs/${id}`)}>
      {(run) => <RunView run={run} />}
    </LoadedPage>
  );
}
