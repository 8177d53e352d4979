import type { Reply } from "../../src/server/types.ts";

export type { Reply };

export type Me = Reply<"getMe">;
export type Role = Me["role"];
export type RunSummary = Reply<"listRuns">["runs"][number];
export type Verdict = RunSummary["verdict"];
export type Run = Reply<"getRun">;
export type Test = Reply<"listRunTests">["tests"][number];
export type SessionSummary = Reply<"listSessions">["sessions"][number];
export type Session = Reply<"getSession">;
export type SessionEvent = Reply<"listSessionEvents">["events"][number];
export type Job = Reply<"listJobs">["jobs"][number];
export type Worker = Reply<"listWorkers">["workers"][number];
export type Schedule = Reply<"listSchedules">["schedules"][number];

export type { CampaignView as Campaign, RevertPreview } from "../../src/app/heal/views.ts";
export type { ClusterSummary, ClusterView as Cluster } from "../../src/app/triage/views.ts";
export type { CampaignSummary } from "../../src/heal/campaign.ts";
export type { Quarantine } from "../../src/triage/quarantine.ts";
