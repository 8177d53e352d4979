import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { post } from "../../api/client.ts";
import { useApi } from "../../api/queries.ts";
import type { ApiReply, Job, Run } from "../../api/types.ts";
import { Only, useMe } from "../../shell/me.tsx";
import { DialogButton, type Fields } from "../../ui/actions.tsx";
import { Choices, Field } from "../../ui/controls.tsx";
import { RecordLink } from "../../ui/links.tsx";

const FIXERS = [
  {
    value: "",
    label: "Rules, then the model",
    hint: "The model is used if one is set up, within the session's budget.",
  },
  { value: "rules", label: "Rules only", hint: "Calls no model and costs nothing." },
];

function SuiteField(): ReactNode {
  const suites = useApi<ApiReply<"listSuites">>("/suites").data?.suites ?? [];
  return (
    <Field label="Suite">
      {(control) => (
        <select {...control} name="suite">
          <option value="">Every suite</option>
          {suites.map((suite) => (
            <option key={suite}>{suite}</option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function RunButton(): ReactNode {
  const navigate = useNavigate();
  const { teamMode } = useMe();
  async function start(fields: Fields): Promise<void> {
    const { id } = await post<Job>("/runs", fields);
    await navigate({ to: `/jobs/${id}`, search: { follow: "run" } });
  }
  return (
    <Only from="developer" to="run tests">
      <DialogButton
        button={{ look: "primary", icon: "play", children: "Run tests" }}
        title="Run the tests"
        submit="Run"
        act={start}
      >
        <SuiteField />
        <Field
          label="Branch (optional)"
          hint={`Without one, ${teamMode ? "the default branch" : "a copy of the working tree"} is run.`}
        >
          {(control) => <input {...control} name="branch" autoComplete="off" spellCheck={false} />}
        </Field>
      </DialogButton>
    </Only>
  );
}

/** Where a session is at work on the run, or its fix waits, that comes first. */
export function FixButton({ run }: { run: string }): ReactNode {
  const open = useApi<Run>(`/runs/${run}`).data?.openSession;
  if (open === undefined) return null;
  return open ? <OpenFix run={run} session={open} /> : <StartFix run={run} />;
}

function OpenFix({ run, session }: { run: string; session: string }): ReactNode {
  const sessions = useApi<ApiReply<"listSessions">>(`/sessions?run=${run}`).data?.sessions;
  const open = sessions?.find(({ id }) => id === session);
  const hasLeftSome = open && open.state !== "running" && open.issues.fixed < open.issues.total;
  return (
    <>
      {hasLeftSome && <StartFix run={run} isAgain />}
      <RecordLink to="sessions" id={session} asButton>
        Open the fix
      </RecordLink>
    </>
  );
}

function StartFix({ run, isAgain = false }: { run: string; isAgain?: boolean }): ReactNode {
  const navigate = useNavigate();
  async function start({ fixer, hint }: Fields): Promise<void> {
    const { session } = await post<Job>("/sessions", { run, fixer, hint });
    await navigate({ to: `/sessions/${session}` });
  }
  return (
    <Only from="developer" to="start a fix">
      <DialogButton
        button={isAgain ? { icon: "fix", children: "Fix again" } : { look: "primary", icon: "fix", children: "Fix" }}
        title="Fix this run"
        submit="Start fixing"
        act={start}
      >
        <p>A fix changes source only, and the judge decides. No working tree is touched until you take it.</p>
        <Choices label="Fixers" name="fixer" options={FIXERS} chosen="" />
        <Field label="Hint (optional)" hint="What you know of the fault. Only the model reads it.">
          {(control) => <input {...control} name="hint" autoComplete="off" />}
        </Field>
      </DialogButton>
    </Only>
  );
}
