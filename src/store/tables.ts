import type { HealTables } from "./schema/heal.ts";
import type { JobsTables } from "./schema/jobs.ts";
import type { MembersTables } from "./schema/members.ts";
import type { RecordsTables } from "./schema/records.ts";
import type { SightingsTables } from "./schema/sightings.ts";
import type { StandingTables } from "./schema/standing.ts";
import type { TeamTables } from "./schema/team.ts";

export interface Tables
  extends RecordsTables,
    HealTables,
    JobsTables,
    MembersTables,
    SightingsTables,
    StandingTables,
    TeamTables {}
