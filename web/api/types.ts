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
export type ClusterSummary = Reply<"listClusters">["clusters"][number];
export type Cluster = Reply<"getCluster">;
export type CampaignSummary = Reply<"listCampaigns">["campaigns"][number];
export type Campaign = Reply<"getCampaign">;
export type RevertPreview = Reply<"previewRevert">;
export type Quarantine = Reply<"listQuarantines">["quarantines"][number];
