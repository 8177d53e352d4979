import type { ReactNode } from "react";
import { ApiError } from "../api/client.ts";
import type { Loadable } from "../api/queries.ts";
import type { Look } from "./badge.tsx";
import { Button } from "./controls.tsx";
import { Icon, type IconName } from "./icon.tsx";
import { Page, type PageProps } from "./layout.tsx";
import { Copyable, Prose } from "./text.tsx";

export function Notice({ tone, icon = "info", children }: Look & { children: ReactNode }): ReactNode {
  return (
    <div className="notice" data-tone={tone}>
      <Icon name={icon} />
      <div>{children}</div>
    </div>
  );
}

export function Problem({ error, retry }: { error: Error; retry?(): void }): ReactNode {
  return (
    <div role="alert">
      <Notice tone="red" icon="alert">
        <Prose>{error.message}</Prose>
        {retry && (
          <div>
            <Button onClick={() => retry()}>Try again</Button>
          </div>
        )}
      </Notice>
    </div>
  );
}

interface EmptyProps {
  icon: IconName;
  title: string;
  /** What to do next. */
  next: string;
  command?: string;
  children?: ReactNode;
}

export function Empty({ icon, title, next, command, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      <Prose muted>{next}</Prose>
      {command && <Copyable>{command}</Copyable>}
      {children}
    </div>
  );
}

/** For a page that has nothing else. */
export function EmptyCard(empty: EmptyProps): ReactNode {
  return (
    <div className="card">
      <Empty {...empty} />
    </div>
  );
}

function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-busy="true">
      <span className="unseen">Loading</span>
      <i />
      <i />
      <i />
    </div>
  );
}

interface LoadedProps<Data> {
  query: Loadable<Data>;
  children(data: Data): ReactNode;
}

/** What was loaded once stays on the screen when a later fetch fails. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: LoadedProps<Data>): ReactNode {
  if (data !== undefined) return children(data);
  if (!error) return <Loading />;
  const mayPass = !(error instanceof ApiError) || error.status === 0 || error.status >= 500;
  return (
    <div className="padded">
      <Problem error={error} retry={mayPass ? refetch : undefined} />
    </div>
  );
}

/** For a page whose heading comes from what it loads. `title` stands in until then. */
export function LoadedPage<Data>({
  title,
  parent,
  ...loaded
}: LoadedProps<Data> & Pick<PageProps, "title" | "parent">): ReactNode {
  if (loaded.query.data !== undefined) return loaded.children(loaded.query.data);
  return (
    <Page title={title} parent={parent}>
      <div className="card">
        <Loaded {...loaded} />
      </div>
    </Page>
  );
}
