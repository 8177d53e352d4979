import type { ReactNode } from "react";
import { useApi } from "../../api/queries.ts";
import type { ApiReply, RunSummary } from "../../api/types.ts";
import { useFilter } from "../../ui/address.ts";
import { type Bar, BarChart } from "../../ui/charts.tsx";
import { Segments } from "../../ui/controls.tsx";
import { dateTime, dotted, duration, lastRuns, plural, sentenceCase } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { VERDICT_LOOKS, VERDICTS } from "../../ui/looks.tsx";
import { Loaded } from "../../ui/states.tsx";
import { describeCounts, useRecentRuns } from "./summary.tsx";

const DAYS = 30;
const LEGEND = VERDICTS.map((verdict) => ({ name: sentenceCase(verdict), tone: VERDICT_LOOKS[verdict].tone }));

function ByDay({ days }: ApiReply<"countVerdicts">): ReactNode {
  const bars = days.map((counts): Bar => {
    const seen = VERDICTS.filter((verdict) => counts[verdict] > 0);
    return {
      key: counts.day,
      title: dotted(counts.day, ...seen.map((verdict) => `${counts[verdict]} ${verdict}`)),
      parts: seen.map((verdict) => ({ tone: VERDICT_LOOKS[verdict].tone, value: counts[verdict] })),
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
}

function RecentDays(): ReactNode {
  return (
    <Loaded query={useApi<ApiReply<"countVerdicts">>(`/verdicts?days=${DAYS}`)}>
      {({ days }) => <ByDay days={days} />}
    </Loaded>
  );
}

function ByRun({ runs }: { runs: RunSummary[] }): ReactNode {
  const bars = runs.toReversed().map(
    (run): Bar => ({
      key: run.id,
      title: dotted(sentenceCase(run.verdict), run.branch, describeCounts(run), dateTime(run.startedAt)),
      parts: [{ tone: VERDICT_LOOKS[run.verdict].tone, value: run.durationMs }],
      run: run.id,
    }),
  );
  return <BarChart bars={bars} legend={LEGEND} formatValue={duration} span={`Durations of ${lastRuns(runs.length)}`} />;
}

export function Verdicts(): ReactNode {
  const [by, setBy] = useFilter("by");
  const runs = useRecentRuns();
  if (!runs?.length) return null;
  const options = [
    ["", "By run"],
    ["day", "By day"],
  ] as const;
  return (
    <Card title="Verdicts over time" tools={<Segments label="Bars" options={options} value={by} onChange={setBy} />}>
      {by === "day" ? <RecentDays /> : <ByRun runs={runs} />}
    </Card>
  );
}
