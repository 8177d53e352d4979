import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { withQuery } from "../../api/client.ts";
import { useApi, useList } from "../../api/queries.ts";
import type { Reply, RunSummary, Verdict } from "../../api/types.ts";
import { useFilter } from "../../ui/address.ts";
import { type Bar, BarChart } from "../../ui/charts.tsx";
import { Segments } from "../../ui/controls.tsx";
import { count, dateTime, dotted, duration, lastDays, plural, sentenceCase } from "../../ui/format.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { VERDICT_LOOKS, VerdictBadge } from "../../ui/looks.tsx";
import { Empty, Loaded, Paged } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { RunButton } from "./start.tsx";

const DAYS = 30;
const VERDICTS = Object.keys(VERDICT_LOOKS) as Verdict[];
const LEGEND = VERDICTS.map((verdict) => ({ name: sentenceCase(verdict), tone: VERDICT_LOOKS[verdict].tone }));

export function describeCounts({ passed, failed, skipped }: RunSummary["tests"]): string {
  return dotted(
    failed > 0 && `${count(failed)} failed`,
    `${count(passed)} passed`,
    skipped > 0 && `${count(skipped)} skipped`,
  );
}

export function Revision({ branch, commit, onOffer }: Pick<RunSummary, "branch" | "commit" | "onOffer">): ReactNode {
  return <code className="muted">{dotted(branch, commit?.slice(0, 7), onOffer ? "if merged" : null)}</code>;
}

function ByDay(): ReactNode {
  const verdicts = useApi<Reply<"countVerdicts">>(`/verdicts?days=${DAYS}`);
  return (
    <Loaded query={verdicts}>
      {({ days }) => {
        const bars = lastDays(DAYS).map((day): Bar => {
          const counts = days.find((counted) => counted.day === day);
          const seen = VERDICTS.map((verdict) => ({ verdict, value: counts?.[verdict] ?? 0 })).filter(
            ({ value }) => value,
          );
          return {
            key: day,
            title: dotted(day, ...seen.map(({ verdict, value }) => `${value} ${verdict}`)),
            parts: seen.map(({ verdict, value }) => ({ tone: VERDICT_LOOKS[verdict].tone, value })),
          };
        });
        return (
          <BarChart
            bars={bars}
            legend={LEGEND}
            formatValue={(runs) => plural(runs, "run")}
            span={`The last ${DAYS} days, in UTC`}
          />
        );
      }}
    </Loaded>
  );
}

function ByRun({ runs }: { runs: RunSummary[] }): ReactNode {
  const navigate = useNavigate();
  const bars = runs.toReversed().map(
    ({ id, verdict, startedAt, durationMs, tests }): Bar => ({
      key: id,
      title: dotted(sentenceCase(verdict), describeCounts(tests), dateTime(startedAt)),
      parts: [{ tone: VERDICT_LOOKS[verdict].tone, value: durationMs }],
      open: () => navigate({ to: `/runs/${id}` }),
    }),
  );
  return (
    <BarChart
      bars={bars}
      legend={LEGEND}
      formatValue={duration}
      span={`Durations of the last ${plural(runs.length, "run")}`}
    />
  );
}

function Verdicts(): ReactNode {
  const [by, setBy] = useFilter("by");
  const runs = useApi<Reply<"listRuns">>("/runs").data?.runs;
  if (!runs?.length) return null;
  const options = [
    ["", "By run"],
    ["day", "By day"],
  ] as const;
  return (
    <Card title="Verdicts over time" tools={<Segments label="Bars" options={options} value={by} onChange={setBy} />}>
      {by === "day" ? <ByDay /> : <ByRun runs={runs} />}
    </Card>
  );
}

const COLUMNS: Column<RunSummary>[] = [
  { name: "Verdict", cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
  {
    name: "Run",
    kind: "main",
    cell: (run) => (
      <span className="row">
        <RecordLink to="runs" id={run.id} main />
        <Revision {...run} />
      </span>
    ),
  },
  { name: "Tests", cell: ({ tests }) => describeCounts(tests) },
  { name: "From", minor: true, cell: ({ source }) => source },
  { name: "Took", kind: "number", minor: true, cell: ({ durationMs }) => duration(durationMs) },
  { name: "Started", cell: ({ startedAt }) => <Time at={startedAt} /> },
];

export function RunsPage(): ReactNode {
  const [verdict, setVerdict] = useFilter("verdict");
  const list = useList(withQuery("/runs", { verdict }), ({ runs }: Reply<"listRuns">) => runs);
  const options = [["", "All"] as const, ...VERDICTS.map((name) => [name, sentenceCase(name)] as const)];
  const empty = verdict ? (
    <Empty icon="runs" title={`No run is ${verdict}`} next="Choose All to see the others." />
  ) : (
    <Empty
      icon="runs"
      title="No runs yet"
      next="Run the tests here or in a terminal, or have CI upload its reports."
      command="fairgreen run"
    />
  );
  return (
    <Page title="Runs" summary="Each run of the tests, and what the judge made of it." actions={<RunButton />}>
      <Verdicts />
      <Card
        title="History"
        flush
        tools={<Segments label="Verdict" options={options} value={verdict} onChange={setVerdict} />}
      >
        <Paged list={list} empty={empty}>
          {(runs) => <Table rows={runs} columns={COLUMNS} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
    </Page>
  );
}
