import type { Route } from "../route.ts";
import { CAMPAIGN_ROUTES } from "./campaigns.ts";
import { CLUSTER_ROUTES } from "./clusters.ts";
import { INBOX_ROUTES } from "./inbox.ts";
import { JOB_ROUTES } from "./jobs.ts";
import { LOG_ROUTES } from "./logs.ts";
import { MEMBER_ROUTES } from "./members.ts";
import { IMPORT_ROUTES, RUN_ROUTES } from "./runs.ts";
import { SERVICE_ROUTES } from "./service.ts";
import { SESSION_ROUTES } from "./sessions.ts";

/** By operation id. */
export const OPERATIONS = {
  ...INBOX_ROUTES,
  ...RUN_ROUTES,
  ...SESSION_ROUTES,
  ...LOG_ROUTES,
  ...MEMBER_ROUTES,
  ...IMPORT_ROUTES,
  ...CLUSTER_ROUTES,
  ...CAMPAIGN_ROUTES,
  ...JOB_ROUTES,
  ...SERVICE_ROUTES,
};

export const ROUTES: readonly Route[] = Object.values(OPERATIONS);
