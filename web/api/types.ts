import type { ApiReply } from "../../src/server/types.ts";

export type { ApiReply };

export type Me = ApiReply<"getMe">;
export type Role = Me["role"];
export type RunSummary = ApiReply<"listRuns">["runs"][number];
export type Verdict = RunSummary["verdict"];
export type Run = ApiReply<"getRun">;
export type Test = ApiReply<"listRunTests">["tests"][number];
export type SessionSummary = ApiReply<"listSessions">["sessions"][number];
export type Session = ApiReply<"getSession">;
export type SessionEvent = ApiReply<"listSessionEvents">["events"][number];
export type Job = ApiReply<"listJobs">["jobs"][number];
export type Worker = ApiReply<"listWorkers">["workers"][number];
export type Schedule = ApiReply<"listSchedules">["schedules"][number];
export type ClusterSummary = ApiReply<"listClusters">["clusters"][number];
export type BranchStanding = ApiReply<"getStanding">["branches"][number];
export type Cluster = ApiReply<"getCluster">;
export type CampaignSummary = ApiReply<"listCampaigns">["campaigns"][number];
export type Campaign = ApiReply<"getCampaign">;
export type RevertPreview = ApiReply<"previewRevert">;
export type Quarantine = ApiReply<"listQuarantines">["quarantines"][number];
