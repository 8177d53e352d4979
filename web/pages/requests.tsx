import type { ReactNode } from "react";
import { post } from "../api/client.ts";
import { useApi } from "../api/queries.ts";
import type { ApiReply } from "../api/types.ts";
import { Only } from "../shell/me.tsx";
import { INBOX } from "../shell/places.ts";
import { DialogButton } from "../ui/actions.tsx";
import { capitalized, plural } from "../ui/format.ts";
import { Card, Facts, Noted, Page } from "../ui/layout.tsx";
import { List } from "../ui/list.tsx";
import { EmptyCard, LoadedPage } from "../ui/states.tsx";
import { Output, Prose } from "../ui/text.tsx";

type Requests = ApiReply<"getReview">;

const TITLE = "Changes that an agent asks for";

function Answers({ digest, files }: Requests): ReactNode {
  const what = `The changes to ${plural(files.length, "file")}`;
  const answer = (given: string) => (): Promise<unknown> => post("/review", { answer: given, digest });
  return (
    // Another change closes the dialog, so that no answer is given to what was not shown.
    <Only key={digest} from="reviewer" to="answer">
      <DialogButton
        button={{ icon: "undo", children: "Undo" }}
        title="Undo these changes?"
        submit="Undo"
        look="danger"
        act={answer("undo")}
        done="Undone."
      >
        <p>{what} are taken back. A copy of each file is saved first.</p>
      </DialogButton>
      <DialogButton
        button={{ look: "primary", icon: "check", children: "Approve" }}
        title="Approve these changes?"
        submit="Approve"
        act={answer("approve")}
        done="Approved."
      >
        <p>{what} become the tests that the agent is held to.</p>
      </DialogButton>
    </Only>
  );
}

function RequestedFile({ path, reason, edits }: Requests["files"][number]): ReactNode {
  const code = (text: string | null): ReactNode => text && <Output>{text}</Output>;
  return (
    <Card title={path} count={edits.length}>
      <Prose muted>
        {reason === null ? "It changed during the agent's turn, with no reason given." : `The agent says: ${reason}`}
      </Prose>
      <List items={edits} className="stack">
        {({ line, what, before, after }) => (
          <div className="stack tight">
            <Noted note={`line ${line}`}>
              <strong>{capitalized(what)}</strong>
            </Noted>
            <Facts facts={{ Before: code(before), After: code(after) }} />
          </div>
        )}
      </List>
    </Card>
  );
}

export function RequestsPage(): ReactNode {
  return (
    <LoadedPage title={TITLE} parent={INBOX} query={useApi<Requests>("/review")}>
      {(requests) => (
        <Page title={TITLE} parent={INBOX} actions={requests.digest && <Answers {...requests} />}>
          {requests.files.map((file) => (
            <RequestedFile key={file.path} {...file} />
          ))}
          {requests.files.length === 0 && (
            <EmptyCard
              icon="check"
              title="Nothing waits"
              next="When an agent in this working tree has to change a test, it asks here."
            />
          )}
        </Page>
      )}
    </LoadedPage>
  );
}
