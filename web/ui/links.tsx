import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { shortId } from "./format.ts";
import { Icon } from "./icon.tsx";

const NOUNS = { runs: "Run", sessions: "Session", clusters: "Cluster", heals: "Heal", jobs: "Job" } as const;

export type RecordPage = keyof typeof NOUNS;

interface RecordLinkProps {
  to: RecordPage;
  id: string;
  /** The link that a row is about. */
  main?: boolean;
  asButton?: boolean;
  children?: ReactNode;
}

export function RecordLink({ to, id, main = false, asButton = false, children }: RecordLinkProps): ReactNode {
  return (
    <Link to={`/${to}/$id`} params={{ id }} className={main ? "row-link" : asButton ? "button" : undefined}>
      {children ?? `${NOUNS[to]} ${shortId(id)}`}
    </Link>
  );
}

export function RunHealsLink({ run }: { run: string }): ReactNode {
  return (
    <Link to="/runs/$id/heals" params={{ id: run }}>
      Review the heals of this run
    </Link>
  );
}

interface TestLinkProps {
  test: { suite: string; id: string; name: string };
  main?: boolean;
}

export function TestLink({ test, main = false }: TestLinkProps): ReactNode {
  return (
    <Link to="/tests" search={{ suite: test.suite, test: test.id }} className={main ? "row-link" : undefined}>
      {test.name}
    </Link>
  );
}

/** Where a fix or a heal was delivered. `url` is its pull request's. */
export function Branch({ branch, url }: { branch: string; url: string | null }): ReactNode {
  return (
    <span className="row">
      <span className="branch">
        <Icon name="branch" />
        <code>{branch}</code>
      </span>
      {url && /^https?:/.test(url) && (
        <a href={url} target="_blank" rel="noreferrer">
          Pull request
        </a>
      )}
    </span>
  );
}
