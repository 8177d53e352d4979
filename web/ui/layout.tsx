import { Link, type LinkProps } from "@tanstack/react-router";
import { Fragment, type ReactNode, useEffect } from "react";
import type { Tone } from "./badge.tsx";
import { count as formatCount } from "./format.ts";
import { Icon } from "./icon.tsx";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Fairgreen`;
  }, [title]);
}

export interface PageProps {
  title: string;
  /** The list that this page belongs to. */
  parent?: { to: LinkProps["to"]; title: string };
  badge?: ReactNode;
  summary?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, badge, summary, actions, children }: PageProps): ReactNode {
  useTitle(title);
  return (
    <>
      <div className="page-head">
        <div>
          {parent && (
            <Link className="crumb" to={parent.to} activeOptions={{ exact: true }}>
              <Icon name="back" />
              {parent.title}
            </Link>
          )}
          <div className="row">
            <h1>{title}</h1>
            <span role="status">{badge}</span>
          </div>
          {summary && <div className="muted">{summary}</div>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </>
  );
}

interface CardProps {
  title: string;
  count?: number;
  tools?: ReactNode;
  /** For a table or a list, which reaches the card's edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, count, tools, flush = false, children }: CardProps): ReactNode {
  return (
    <section className="card" aria-label={title}>
      <div className="card-head row apart">
        <h2>
          {title} {count !== undefined && <span className="count">{formatCount(count)}</span>}
        </h2>
        {tools && <div className="row">{tools}</div>}
      </div>
      {flush ? children : <div className="padded stack">{children}</div>}
    </section>
  );
}

/** A name, and a quieter word about it that moves below where both do not fit. */
export function Noted({ note, children }: { note: ReactNode; children: ReactNode }): ReactNode {
  return (
    <p className="noted">
      {children} <span className="muted small">{note}</span>
    </p>
  );
}

export function Columns({ side, children }: { side: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="columns">
      <div className="stack">{children}</div>
      <div className="stack">{side}</div>
    </div>
  );
}

/** A fact with no value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

export function Stats({ stats }: { stats: { name: string; value: ReactNode; tone?: Tone | false }[] }): ReactNode {
  return (
    <dl className="card stats">
      {stats.map(({ name, value, tone }) => (
        <div key={name} data-tone={tone || undefined}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
