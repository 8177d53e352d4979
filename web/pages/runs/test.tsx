import type { ReactNode } from "react";
import { withQuery } from "../../api/client.ts";
import { useApi, useList } from "../../api/queries.ts";
import type { ApiReply } from "../../api/types.ts";
import { TESTS } from "../../shell/places.ts";
import { useFilter } from "../../ui/address.ts";
import { BarChart } from "../../ui/charts.tsx";
import { count, dateTime, dotted, duration, lastRuns, percent, sentenceCase } from "../../ui/format.ts";
import { Card, Columns, Page, Stats } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { lookOf, StatusBadge } from "../../ui/looks.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { CampaignsCard } from "../heals/summary.tsx";
import { QuarantineCard } from "./quarantine.tsx";
import { Revision } from "./summary.tsx";
import { TestsPage } from "./tests.tsx";

type History = ApiReply<"getTestHistory">;
type Result = History["results"][number];

const statusOf = ({ status, flaky }: Result): string => (flaky ? "flaky" : status);

const LEGEND = ["passed", "failed", "flaky", "skipped"].map((status) => ({
  name: sentenceCase(status),
  tone: lookOf(status).tone,
}));

const COLUMNS: Column<Result>[] = [
  { name: "Result", cell: (result) => <StatusBadge status={statusOf(result)} /> },
  {
    name: "Run",
    kind: "main",
    cell: (result) => (
      <span className="noted">
        <RecordLink to="runs" id={result.run} main />
        <Revision {...result} />
        {result.cluster && (
          <RecordLink to="clusters" id={result.cluster}>
            Cause
          </RecordLink>
        )}
      </span>
    ),
  },
  { name: "Took", kind: "number", cell: ({ durationMs }) => duration(durationMs) },
  { name: "When", cell: ({ startedAt }) => <Time at={startedAt} /> },
];

function Health({ history: { health, results } }: { history: History }): ReactNode {
  const bars = results.toReversed().map((result) => ({
    key: result.run,
    title: dotted(sentenceCase(statusOf(result)), duration(result.durationMs), dateTime(result.startedAt)),
    parts: [{ tone: lookOf(statusOf(result)).tone, value: result.durationMs }],
    run: result.run,
  }));
  return (
    <>
      <Stats
        stats={[
          { name: "Flake rate", value: percent(health.flakeRate), tone: health.flakes > 0 && "amber" },
          { name: "Flakes", value: count(health.flakes) },
          { name: "Failures", value: count(health.failed) },
          { name: "Latest runs counted", value: count(health.runs) },
        ]}
      />
      <Card title="Results over time">
        <BarChart bars={bars} legend={LEGEND} formatValue={duration} span={`Durations in ${lastRuns(bars.length)}`} />
        <p className="muted small">A flake is a pass on a retry, or a failure on code that also passed.</p>
      </Card>
    </>
  );
}

function TestView({ suite, test }: { suite: string; test: string }): ReactNode {
  const path = withQuery("/tests/history", { suite, test });
  const history = useApi<History>(path).data;
  const list = useList(path, ({ results }: History) => results);
  const campaigns = useApi<ApiReply<"listCampaigns">>(withQuery("/campaigns", { suite, test })).data?.campaigns;
  const [file, ...name] = test.split("::");
  const side = (
    <>
      <QuarantineCard suite={suite} test={test} />
      {campaigns && <CampaignsCard campaigns={campaigns} />}
    </>
  );
  return (
    <Page title={name.join("::") || test} parent={TESTS} summary={dotted(suite, name.length > 0 && file)}>
      <Columns side={side}>
        {history && history.results.length > 0 && <Health history={history} />}
        <Card title="History" flush>
          <PagedTable
            list={list}
            columns={COLUMNS}
            keyOf={({ run }) => run}
            empty={
              <Empty icon="runs" title="No run has this test" next="It may have been renamed. Open a run to find it." />
            }
          />
        </Card>
      </Columns>
    </Page>
  );
}

export function TestPage(): ReactNode {
  const [suite] = useFilter("suite");
  const [test] = useFilter("test");
  if (suite && test) return <TestView suite={suite} test={test} />;
  return <TestsPage />;
}
