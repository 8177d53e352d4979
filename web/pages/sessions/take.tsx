import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { post } from "../../api/client.ts";
import type { Job, Session } from "../../api/types.ts";
import { Only, useMe } from "../../shell/me.tsx";
import { ActionButton } from "../../ui/actions.tsx";
import { Download } from "../../ui/evidence.tsx";
import { person, shortId } from "../../ui/format.ts";
import { Card } from "../../ui/layout.tsx";
import { Copyable } from "../../ui/text.tsx";
import { Time } from "../../ui/time.tsx";

function ApplyButton({ id }: { id: string }): ReactNode {
  const navigate = useNavigate();
  async function apply(): Promise<void> {
    const job = await post<Job>(`/sessions/${id}/apply`);
    await navigate({ to: `/jobs/${job.id}`, search: { follow: "run" } });
  }
  return (
    <Only from="developer" to="apply a fix">
      <ActionButton look="primary" icon="check" act={apply}>
        Apply to my files
      </ActionButton>
    </Only>
  );
}

/** How to take the fixes of a session that wrote no working tree. */
export function TakeFix({ session: { id, state, queued, issues, applied } }: { session: Session }): ReactNode {
  const isOwnCheckout = useMe().healsGoTo === "checkout";
  if (!queued || state === "running" || !issues.some(({ patch }) => patch)) return null;
  const hasBranch = issues.some(({ delivery }) => delivery);
  return (
    <Card title="Take this fix">
      {applied && (
        <p>
          {person(applied.actor)} applied it <Time at={applied.at} />.
        </p>
      )}
      {isOwnCheckout ? (
        !applied && (
          <p className="muted">It is judged again on your files as they are now, and written only if it holds.</p>
        )
      ) : (
        <div className="stack tight">
          <p className="muted">In your clone, this {hasBranch ? "makes its branch" : "writes it into your files"}:</p>
          <Copyable>{`fairgreen sessions ${hasBranch ? "fetch" : "apply"} ${shortId(id)}`}</Copyable>
        </div>
      )}
      <div className="row">
        {isOwnCheckout && !applied && <ApplyButton id={id} />}
        <Download name={`fix-${shortId(id)}.patch`} path={`/sessions/${id}/patch`}>
          Download the patch
        </Download>
      </div>
    </Card>
  );
}
