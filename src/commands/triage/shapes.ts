import { z } from "zod";
import { CampaignSummary, State } from "../../heal/shapes.ts";
import { TestName } from "../../store/shapes.ts";
import { CLUSTER_LABELS } from "../../store/triage/cluster-label.ts";

const text = z.string();

export const Label = z.enum(CLUSTER_LABELS);

export const ClusterSummary = z
  .object({
    id: text,
    title: text,
    /** `resolved`: its tests have run since it was last seen, without this failure. */
    status: z.enum(["failing", "resolved"]),
    /** A person's. It lapses when the cluster comes back after a pass. */
    label: Label.nullable(),
    labelledBy: text.nullable(),
    labelledAt: text.nullable(),
    suggestion: z.object({ label: Label, evidence: text }).nullable(),
    branches: z.array(text.nullable()).describe("Where it fails now"),
    /** How many tests fail for it now, or did when it was last seen; and the first of them. */
    failures: z.int(),
    tests: z.array(TestName),
    /** The first test's error. */
    message: text,
    /** In how many runs it was seen. */
    runs: z.int(),
    firstRunId: text,
    lastRunId: text,
    firstSeenAt: text,
    lastSeenAt: text,
    campaign: z.object({ id: text, state: State }).nullable(),
  })
  .meta({ id: "ClusterSummary" });
export type ClusterSummary = z.infer<typeof ClusterSummary>;

export const Cluster = z
  .object({
    ...ClusterSummary.shape,
    labelReason: text.nullable(),
    /** The latest runs that ran its tests, newest first. A pass that took a retry counts as failed. */
    history: z.array(z.object({ runId: text, at: text, failed: z.int(), passed: z.int() })),
    /** Every campaign that one of its tests was in, newest first. */
    campaigns: z.array(CampaignSummary),
  })
  .meta({ id: "Cluster" });
export type ClusterView = z.infer<typeof Cluster>;
