import type { ReactNode } from "react";
import type { Cluster } from "../../api/types.ts";
import { dotted } from "../../ui/format.ts";
import { Card, Noted } from "../../ui/layout.tsx";
import { TestLink } from "../../ui/links.tsx";
import { List } from "../../ui/list.tsx";

export function TestsCard({ tests, total = tests.length }: Pick<Cluster, "tests"> & { total?: number }): ReactNode {
  return (
    <Card title="Tests" count={total}>
      <List items={tests} className="stack tight">
        {(test) => (
          <Noted note={dotted(test.suite, test.file)}>
            <TestLink test={test} />
          </Noted>
        )}
      </List>
      {total > tests.length && <p className="muted">The run lists the other {total - tests.length}.</p>}
    </Card>
  );
}
