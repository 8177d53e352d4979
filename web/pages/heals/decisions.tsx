import type { ReactNode } from "react";
import { post } from "../../api/client.ts";
import { useApi } from "../../api/queries.ts";
import type { Campaign, RevertPreview } from "../../api/types.ts";
import { Only, useMe } from "../../shell/me.tsx";
import { DialogButton } from "../../ui/actions.tsx";
import { Choice, ReasonField } from "../../ui/controls.tsx";
import { Patch } from "../../ui/diff.tsx";
import { plural } from "../../ui/format.ts";
import { Loaded, Notice } from "../../ui/states.tsx";
import { proofsOf } from "./proofs.tsx";

/** What happened instead, if a decision did not lead where it was meant to. */
export function unlessIn(
  meant: Campaign["state"][],
  { state, stateName, reason, isReverting }: Pick<Campaign, "state" | "stateName" | "reason" | "isReverting">,
): string | undefined {
  if (isReverting) return "The revert has begun. A job takes the heal back from its branch.";
  return meant.includes(state) ? undefined : `That did not happen. The heal's state is "${stateName}". ${reason ?? ""}`;
}

function Approve({ campaign: { id, state, proposal, review, isDraft } }: { campaign: Campaign }): ReactNode {
  const { healsGoTo } = useMe();
  const doubts = review ? proofsOf(review).filter(({ tone }) => tone !== "green") : [];
  const isAgain = state === "awaiting-decision";
  const fate = healsGoTo === "branch" ? "goes to a branch" : "is written";
  const what = `The change to ${plural(proposal?.files.length ?? 0, "file")} ${fate}, and a verify run starts.`;
  return (
    <DialogButton
      button={{ look: "primary", icon: "check", children: isAgain ? "Approve again" : "Approve" }}
      title="Approve this heal?"
      submit="Approve"
      act={async (fields) => unlessIn(["verifying", "verified"], await post(`/campaigns/${id}/approve`, fields))}
      done="Approved. The verify run is queued."
    >
      <p>{isAgain ? "The heal stays applied, and is verified once more." : what} You can revert it at any time.</p>
      {isDraft && <p>This also labels the cause maintenance: you say that the test is out of date.</p>}
      {doubts.length > 0 && (
        <Notice tone="amber" icon="alert">
          {doubts.map(({ claim }) => (
            <p key={claim}>{claim}.</p>
          ))}
        </Notice>
      )}
      <ReasonField />
    </DialogButton>
  );
}

export function Reject({ id }: { id: string }): ReactNode {
  return (
    <DialogButton
      button={{ icon: "cross", children: "Reject" }}
      title="Reject this heal?"
      submit="Reject"
      look="danger"
      act={({ reason = "" }) => post(`/campaigns/${id}/reject`, { reason })}
      done="Rejected."
    >
      <p>The heal ends, and no file is written.</p>
      <ReasonField required />
    </DialogButton>
  );
}

function LaterEdits({ preview: { files, needsForce } }: { preview: RevertPreview }): ReactNode {
  if (!needsForce) return <p>Nothing has been edited since, so nothing of yours is overwritten.</p>;
  const edited = files.filter(({ hasLaterEdits }) => hasLaterEdits);
  return (
    // Agreeing to these edits is not agreeing to any that come after.
    <div className="stack" key={edited.map(({ diff }) => diff).join()}>
      <Notice tone="amber" icon="alert">
        {plural(edited.length, "file")} changed after the heal. A revert overwrites these later edits.
      </Notice>
      {edited.map(({ path, diff }) => (diff ? <Patch key={path} patch={diff} /> : <code key={path}>{path}</code>))}
      <Choice
        type="checkbox"
        name="force"
        label="Overwrite these edits"
        hint="A copy of each file is saved first."
        required
      />
    </div>
  );
}

function Preview({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useApi<RevertPreview>(`/campaigns/${id}/revert`)}>{(data) => <LaterEdits preview={data} />}</Loaded>
  );
}

function Revert({ campaign: { id, delivery } }: { campaign: Campaign }): ReactNode {
  return (
    <DialogButton
      button={{ icon: "undo", children: "Revert" }}
      title="Revert this heal?"
      submit="Revert"
      look="danger"
      act={async ({ reason, force }) =>
        unlessIn(["reverted"], await post(`/campaigns/${id}/revert`, { reason, force: force !== undefined }))
      }
      done="Reverted."
    >
      {delivery?.to === "branch" ? (
        <p>The heal is taken back from its branch. If that was merged, revert the commit in git too.</p>
      ) : (
        <>
          <p>Each file gets back the bytes that it had before the heal.</p>
          <Preview id={id} />
        </>
      )}
      <ReasonField />
    </DialogButton>
  );
}

export function Decisions({ campaign }: { campaign: Campaign }): ReactNode {
  const { id, actions } = campaign;
  if (actions.length === 0) return null;
  return (
    <Only from="reviewer" to={`${actions.join(" or ")} a heal`}>
      {actions.includes("reject") && <Reject id={id} />}
      {actions.includes("revert") && <Revert campaign={campaign} />}
      {actions.includes("approve") && campaign.state !== "verifying" && <Approve campaign={campaign} />}
    </Only>
  );
}
