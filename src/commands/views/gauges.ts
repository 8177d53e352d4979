import { listWorkers } from "../../jobs/views.ts";
import { countJobs } from "../../store/jobs.ts";
import { costByDay } from "../../store/spending/log.ts";
import type { Store } from "../../store/store.ts";
import { verdictsByDay } from "./runs.ts";

/** A figure for each value of its label. */
export interface GaugeReading {
  name: string;
  help: string;
  label: string;
  values: Record<string, number>;
}

/** They come from the database, so every server of a project gives the same. */
export async function readGauges(store: Store): Promise<GaugeReading[]> {
  const [{ day, ...verdicts } = { day: "" }] = await verdictsByDay(store, 1);
  const spend = Object.fromEntries((await costByDay(store, { since: day })).map(({ model, usd }) => [model, usd]));
  const workers = { working: 0, draining: 0, lost: 0 };
  for (const { state } of await listWorkers(store)) workers[state]++;
  return [
    { name: "jobs", help: "Jobs that are not done", label: "state", values: await countJobs(store) },
    { name: "workers", help: "Workers", label: "state", values: workers },
    { name: "runs_today", help: "Runs since midnight UTC", label: "verdict", values: verdicts },
    { name: "spent_today_usd", help: "Dollars spent since midnight UTC", label: "model", values: spend },
  ];
}
