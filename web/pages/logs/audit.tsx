import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { withQuery } from "../../api/client.ts";
import { useList } from "../../api/queries.ts";
import type { ApiReply } from "../../api/types.ts";
import { useFilter } from "../../ui/address.ts";
import { useSearchBox } from "../../ui/controls.tsx";
import { Download } from "../../ui/evidence.tsx";
import { dateTime, person, sentenceCase } from "../../ui/format.ts";
import { Card, Noted, Page } from "../../ui/layout.tsx";
import { RecordLink, type RecordPage, TestLink } from "../../ui/links.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, PagedTable } from "../../ui/table.tsx";

type Entry = ApiReply<"listAudit">["entries"][number];

/** The actions whose subject is the id of something with a page. */
const PAGES: [RegExp, RecordPage][] = [
  [/^heal |^dismiss heal/, "heals"],
  [/triage |^dismiss cluster/, "clusters"],
  [/^stop session| fix$/, "sessions"],
  [/ job$/, "jobs"],
  [/^dismiss run/, "runs"],
];

const ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
/** An acceptance is of a change, and names its run after the reason. */
const RUN_IN_REASON = / \(run ([0-9a-f-]{36})\)$/;

const ACTIONS = [
  ["", "Every action"],
  ["triage", "Labels"],
  ["heal", "Heals"],
  ["accept", "Accepted findings"],
  ["quarantine", "Quarantines"],
  ["release", "Releases"],
  ["dismiss", "Dismissals"],
  ["apply", "Applied fixes"],
  ["thaw", "Thaws"],
  ["take back", "Taken back"],
] as const;

function Subject({ action, subject, reason }: Entry): ReactNode {
  const [, page] = PAGES.find(([pattern]) => pattern.test(action)) ?? [];
  if (page && ID.test(subject)) return <RecordLink to={page} id={subject} />;
  const run = RUN_IN_REASON.exec(reason ?? "")?.[1];
  if (run) return <RecordLink to="runs" id={run} />;
  if (/ (member|role|token)$/.test(action)) return <Link to="/members">{subject}</Link>;
  const [, suite, id] = (/(quarantine|release)$/.test(action) && /^(.+?): (.+)$/s.exec(subject)) || [];
  if (suite && id) return <TestLink test={{ suite, id, name: id }} />;
  return <code className="muted">{subject.replace(/^([0-9a-f]{8})[0-9a-f]{24,}$/, "$1")}</code>;
}

const COLUMNS: Column<Entry>[] = [
  { name: "When", cell: ({ at }) => <time dateTime={at}>{dateTime(at)}</time> },
  {
    name: "Who",
    kind: "text",
    cell: ({ actor }) => <Noted note={actor.slice(person(actor).length)}>{person(actor)}</Noted>,
  },
  {
    name: "What",
    kind: "main",
    cell: (entry) => (
      <>
        <p className="noted">
          <strong>{sentenceCase(entry.action)}</strong> <Subject {...entry} />
        </p>
        {entry.reason && <p className="prose">{entry.reason.replace(RUN_IN_REASON, "")}</p>}
      </>
    ),
  },
];

export function AuditPage(): ReactNode {
  const [search, searchBox] = useSearchBox("Search the audit log");
  const [action, setAction] = useFilter("action");
  const [since, setSince] = useFilter("since");
  const [actor, setActor] = useFilter("actor");
  const filter = { search, action, since, actor };
  const list = useList(withQuery("/audit", filter), ({ entries }: ApiReply<"listAudit">) => entries);
  const empty = Object.values(filter).some(Boolean) ? (
    <Empty icon="list" title="No entry matches" next="Clear the search and the filters to see the others." />
  ) : (
    <Empty
      icon="list"
      title="Nothing has been decided yet"
      next="Label a cluster, approve a heal or add a member, and it is recorded here."
    />
  );
  const actors = [...new Set([actor, ...(list.data ?? []).map((entry) => entry.actor)])].filter(Boolean).sort();
  const tools = (
    <>
      {searchBox}
      <select className="input" aria-label="Action" value={action} onChange={({ target }) => setAction(target.value)}>
        {ACTIONS.map(([value, words]) => (
          <option key={value} value={value}>
            {words}
          </option>
        ))}
      </select>
      <select className="input" aria-label="Person" value={actor} onChange={({ target }) => setActor(target.value)}>
        <option value="">Everyone</option>
        {actors.map((name) => (
          <option key={name} value={name}>
            {person(name)}
          </option>
        ))}
      </select>
      <label className="row small muted">
        Since
        <input
          className="input"
          type="date"
          max="9999-12-31"
          defaultValue={since}
          onChange={({ target }) => setSince(target.value)}
        />
      </label>
    </>
  );
  const download = (
    <Download name="audit.csv" path={withQuery("/audit/export", filter)}>
      Export as CSV
    </Download>
  );
  return (
    <Page title="Audit log" summary="Who decided what, and why. Entries are only ever added." actions={download}>
      <Card title="Decisions" tools={tools} flush>
        <PagedTable list={list} columns={COLUMNS} keyOf={({ id }) => id} empty={empty} />
      </Card>
    </Page>
  );
}
