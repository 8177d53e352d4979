import { createRootRoute, createRoute, createRouter, Link, Navigate, useParams } from "@tanstack/react-router";
import type { ComponentType, ReactNode } from "react";
import { type Query, withQuery } from "./api/client.ts";
import { ClusterPage } from "./pages/clusters/cluster.tsx";
import { ClustersPage } from "./pages/clusters/clusters.tsx";
import { HealPage } from "./pages/heals/heal.tsx";
import { HealsPage } from "./pages/heals/heals.tsx";
import { RunHealsPage } from "./pages/heals/run-heals.tsx";
import { InboxPage } from "./pages/inbox/inbox.tsx";
import { AiLogPage } from "./pages/logs/ai.tsx";
import { AuditPage } from "./pages/logs/audit.tsx";
import { RequestsPage } from "./pages/requests.tsx";
import { RunPage } from "./pages/runs/run.tsx";
import { RunsPage } from "./pages/runs/runs.tsx";
import { TestPage } from "./pages/runs/test.tsx";
import { SessionPage } from "./pages/sessions/session.tsx";
import { SessionsPage } from "./pages/sessions/sessions.tsx";
import { JobPage } from "./pages/team/job.tsx";
import { MembersPage } from "./pages/team/members.tsx";
import { SchedulesPage } from "./pages/team/schedules.tsx";
import { WorkersPage } from "./pages/team/workers.tsx";
import { Shell } from "./shell/shell.tsx";
import { Page } from "./ui/layout.tsx";
import { EmptyCard, Problem } from "./ui/states.tsx";

/** Hands a page the id in its address, ready for a path of the API. Another id starts the page afresh. */
function withId(Record: ComponentType<{ id: string }>): () => ReactNode {
  return function RecordPage() {
    const { id = "" }: { id?: string } = useParams({ strict: false });
    return <Record key={id} id={encodeURIComponent(id)} />;
  };
}

const PAGES = {
  "/": InboxPage,
  "/review": RequestsPage,
  "/runs": RunsPage,
  "/runs/$id": withId(RunPage),
  "/runs/$id/heals": withId(RunHealsPage),
  "/tests": TestPage,
  "/clusters": ClustersPage,
  "/clusters/$id": withId(ClusterPage),
  "/sessions": SessionsPage,
  "/sessions/$id": withId(SessionPage),
  "/heals": HealsPage,
  "/heals/$id": withId(HealPage),
  "/ai": AiLogPage,
  "/audit": AuditPage,
  "/schedules": SchedulesPage,
  "/workers": WorkersPage,
  "/jobs/$id": withId(JobPage),
  "/members": MembersPage,
  // The shell shows the form, so this is drawn only once someone has signed in.
  "/sign-in": () => <Navigate to="/" replace />,
};

function NoSuchPage(): ReactNode {
  return (
    <Page title="No such page">
      <EmptyCard icon="question" title="Nothing has this address" next="The link may be cut short or mistyped.">
        <Link to="/">Go to the inbox</Link>
      </EmptyCard>
    </Page>
  );
}

function BrokenPage({ error }: { error: unknown }): ReactNode {
  return (
    <Page title="This page could not be drawn">
      <Problem
        error={new Error(`${error}. Reloading helps if the server was upgraded.`)}
        retry={() => location.reload()}
      />
    </Page>
  );
}

export function makeRouter(): ReturnType<typeof createRouter> {
  const root = createRootRoute({ component: Shell, notFoundComponent: NoSuchPage });
  const pages = Object.entries(PAGES).map(([path, component]) =>
    createRoute({ getParentRoute: () => root, path, component }),
  );
  return createRouter({
    routeTree: root.addChildren(pages),
    defaultErrorComponent: BrokenPage,
    // The default reads values as JSON, which would turn a test named "1" into a number.
    parseSearch: (search) => Object.fromEntries(new URLSearchParams(search)),
    stringifySearch: (search) => withQuery("", search as Query),
  });
}
