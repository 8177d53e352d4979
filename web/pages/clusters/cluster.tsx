import type { ReactNode } from "react";
import { useApi, useRunRecord } from "../../api/queries.ts";
import type { Cluster } from "../../api/types.ts";
import { CLUSTERS } from "../../shell/places.ts";
import { type Bar, BarChart } from "../../ui/charts.tsx";
import { dateTime, dotted, lastRuns, plural } from "../../ui/format.ts";
import { Card, Columns, Page } from "../../ui/layout.tsx";
import { RecordLink, RunHealsLink } from "../../ui/links.tsx";
import { StatusBadge } from "../../ui/looks.tsx";
import { LoadedPage } from "../../ui/states.tsx";
import { Output } from "../../ui/text.tsx";
import { Time } from "../../ui/time.tsx";
import { CampaignsCard } from "../heals/summary.tsx";
import { placeOf, TestEvidence } from "../runs/failure.tsx";
import { NextStep } from "./next-step.tsx";
import { TestsCard } from "./tests-card.tsx";
import { Triage } from "./triage.tsx";

const LEGEND = [
  { name: "Failed", tone: "red" },
  { name: "Passed", tone: "green" },
] as const;

/** The cluster keeps the message even when the run's evidence has been pruned. */
function Evidence({ cluster: { id, lastRunId, message } }: { cluster: Cluster }): ReactNode {
  const test = useRunRecord(lastRunId)?.failures.find(({ cluster }) => cluster === id);
  return (
    <Card title="Evidence" tools={<RecordLink to="runs" id={lastRunId} />}>
      <div className="stack tight">
        {test && <p className="muted small">{dotted(test.name, placeOf(test))}</p>}
        {test ? <TestEvidence run={lastRunId} test={test} /> : <Output>{message}</Output>}
      </div>
    </Card>
  );
}

function History({ history }: Pick<Cluster, "history">): ReactNode {
  const bars = history.toReversed().map(
    ({ runId, at, failed, passed }): Bar => ({
      key: runId,
      title: dotted(`${failed} failed`, `${passed} passed`, dateTime(at)),
      parts: [
        { tone: "red", value: failed },
        { tone: "green", value: passed },
      ],
      run: runId,
    }),
  );
  return (
    <Card title="History">
      <BarChart
        bars={bars}
        legend={LEGEND}
        formatValue={(tests) => plural(tests, "test")}
        span={`Its tests in ${lastRuns(bars.length)}`}
      />
    </Card>
  );
}

function ClusterView({ cluster }: { cluster: Cluster }): ReactNode {
  const { runs, firstSeenAt, lastSeenAt } = cluster;
  const branches = cluster.branches.filter((branch) => branch !== null);
  const summary =
    runs === 1 ? (
      <>
        Seen once: <Time at={lastSeenAt} />
      </>
    ) : (
      <>
        Seen in {plural(runs, "run")}: first <Time at={firstSeenAt} />, last <Time at={lastSeenAt} />
      </>
    );
  const side = (
    <>
      <Triage cluster={cluster} />
      <CampaignsCard campaigns={cluster.campaigns} />
      {cluster.status === "failing" && <RunHealsLink run={cluster.lastRunId} />}
    </>
  );
  return (
    <Page
      title={cluster.title}
      parent={CLUSTERS}
      badge={<StatusBadge status={cluster.status} />}
      summary={
        <>
          {branches.length > 0 && `Fails on ${branches.join(", ")}. `}
          {summary}
        </>
      }
      actions={<NextStep cluster={cluster} />}
    >
      <Columns side={side}>
        <Evidence cluster={cluster} />
        <TestsCard tests={cluster.tests} total={cluster.failures} />
        <History history={cluster.history} />
      </Columns>
    </Page>
  );
}

export function ClusterPage({ id }: { id: string }): ReactNode {
  return (
    <LoadedPage title="Cluster" parent={CLUSTERS} query={useApi<Cluster>(`/clusters/${id}`)}>
      {(cluster) => <ClusterView cluster={cluster} />}
    </LoadedPage>
  );
}
