import type { ReactNode } from "react";
import type { BranchStanding } from "../../api/types.ts";
import { count, dotted, plural } from "../../ui/format.ts";
import { Card, Noted } from "../../ui/layout.tsx";
import { RecordLink } from "../../ui/links.tsx";
import { VerdictBadge } from "../../ui/looks.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Disclosure } from "../../ui/text.tsx";
import { Time } from "../../ui/time.tsx";
import { remarksOn } from "../runs/summary.tsx";

const SHOWN = 5;

const COLUMNS: Column<BranchStanding>[] = [
  { name: "Verdict", cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
  {
    name: "Branch",
    kind: "main",
    cell: ({ branch, run }) => (
      <Noted note={dotted(run.subject, remarksOn(run))}>
        <RecordLink to="runs" id={run.id}>
          {branch ?? "No branch"}
        </RecordLink>
      </Noted>
    ),
  },
  {
    name: "Tests",
    cell: ({ failing, quarantined }) =>
      dotted(failing > 0 && `${count(failing)} failing`, quarantined > 0 && `${count(quarantined)} in quarantine`),
  },
  { name: "Ran", cell: ({ run }) => <Time at={run.startedAt} /> },
];

export function Branches({ branches }: { branches: BranchStanding[] }): ReactNode {
  if (branches.length === 0) return null;
  const table = (rows: BranchStanding[]): ReactNode => (
    <Table rows={rows} columns={COLUMNS} keyOf={({ branch }) => branch ?? ""} />
  );
  return (
    <Card title="Branches" tools={<span className="muted small">By the latest result of each test</span>} flush>
      {table(branches.slice(0, SHOWN))}
      {branches.length > SHOWN && (
        <div className="padded">
          <Disclosure summary={plural(branches.length - SHOWN, "older one")}>{table(branches.slice(SHOWN))}</Disclosure>
        </div>
      )}
    </Card>
  );
}
