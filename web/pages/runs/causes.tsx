import type { ReactNode } from "react";
import type { Run } from "../../api/types.ts";
import { dotted, plural } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { RecordLink, RunHealsLink } from "../../ui/links.tsx";
import { List } from "../../ui/list.tsx";
import { Disclosure } from "../../ui/text.tsx";
import { placeOf, TestEvidence } from "./failure.tsx";

const MAX_OPEN_CAUSES = 5;

/** One failure stands for each cause. */
export function Causes({ run }: { run: Run }): ReactNode {
  if (run.clusters.length === 0) return null;
  return (
    <Card title="Causes" count={run.causes} tools={<RunHealsLink run={run.id} />} flush>
      <List items={run.clusters} className="divided">
        {({ id, title, failures }, position) => {
          const test = run.failures.find(({ cluster }) => cluster === id);
          return (
            <div className="padded stack tight">
              <p className="row apart">
                <RecordLink to="clusters" id={id} main>
                  {title}
                </RecordLink>
                <span className="muted small">{plural(failures, "test")}</span>
              </p>
              {test && (
                <Disclosure
                  summary={dotted(test.name !== title && test.name, placeOf(test)) || "Evidence"}
                  startsOpen={position < MAX_OPEN_CAUSES}
                >
                  <TestEvidence run={run.id} test={test} />
                </Disclosure>
              )}
            </div>
          );
        }}
      </List>
    </Card>
  );
}
