import { type ReactNode, useState } from "react";
import { post, send } from "../../api/client.ts";
import { useApi } from "../../api/queries.ts";
import type { ApiReply, Role } from "../../api/types.ts";
import { Only, useMe, useRole } from "../../shell/me.tsx";
import { DialogButton } from "../../ui/actions.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Choices, Field } from "../../ui/controls.tsx";
import { sentenceCase } from "../../ui/format.ts";
import { Card, Page } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { type NewSecret, ShownOnce, Tokens } from "./tokens.tsx";

type Member = ApiReply<"listMembers">["members"][number];

const ROLES: { value: Role; hint: string }[] = [
  { value: "viewer", hint: "Reads everything." },
  { value: "developer", hint: "Also runs tests and starts fixes." },
  { value: "reviewer", hint: "Also triages, decides on heals and accepts suspects." },
  { value: "admin", hint: "Also manages members and their tokens." },
];

function MemberActions({ member: { id, name, role } }: { member: Member }): ReactNode {
  return (
    <div className="row">
      <DialogButton
        button={{ children: "Change role", "aria-label": `Change role of ${name}` }}
        title={`The role of ${name}`}
        submit="Save"
        act={(fields) => send("PATCH", `/members/${id}`, fields)}
        done="The role is changed."
      >
        <Choices label="Role" name="role" options={ROLES} chosen={role} />
      </DialogButton>
      <DialogButton
        button={{ children: "Remove", "aria-label": `Remove ${name}` }}
        title={`Remove ${name}?`}
        submit="Remove"
        look="danger"
        act={() => send("DELETE", `/members/${id}`)}
        done="The member is removed."
      >
        <p>Their tokens stop working at once. What they decided stays in the audit log.</p>
      </DialogButton>
    </div>
  );
}

function MemberTable({ members }: { members: Member[] }): ReactNode {
  const me = useMe();
  const columns: Column<Member>[] = [
    {
      name: "Name",
      kind: "main",
      cell: ({ id, name }) => (
        <>
          <strong>{name}</strong> {id === me.member && <span className="muted">(you)</span>}
        </>
      ),
    },
    {
      name: "Role",
      cell: ({ role }) => <Badge tone={role === "viewer" ? "grey" : "blue"}>{sentenceCase(role)}</Badge>,
    },
    { name: "Added", named: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
  ];
  if (useRole("admin")) {
    columns.push({ name: "Actions", kind: "actions", cell: (member) => <MemberActions member={member} /> });
  }
  if (members.length > 0) return <Table rows={members} columns={columns} keyOf={({ id }) => id} />;
  return (
    <Empty
      icon="members"
      title="Only you so far"
      next="The link that `fairgreen serve` prints signs you in as admin. Add a member for each other person, and one for CI."
    />
  );
}

export function MembersPage(): ReactNode {
  const members = useApi<ApiReply<"listMembers">>("/members");
  const [secret, setSecret] = useState<NewSecret | null>(null);
  const add = (
    <Only from="admin" to="manage members">
      <DialogButton
        button={{ look: "primary", children: "Add member" }}
        title="Add a member"
        submit="Add"
        act={async (fields) => {
          const { name, token } = await post<ApiReply<"addMember">>("/members", fields);
          setSecret({ member: name, token });
        }}
      >
        <Field label="Name" hint="As the audit log will show it.">
          {(control) => <input {...control} name="name" autoComplete="off" required />}
        </Field>
        <Choices label="Role" name="role" options={ROLES} chosen="viewer" />
      </DialogButton>
    </Only>
  );
  return (
    <Page title="Members" summary="Who can sign in, and what each may do." actions={add}>
      <Card title="People" count={members.data?.members.length} flush>
        <Loaded query={members}>{(reply) => <MemberTable members={reply.members} />}</Loaded>
      </Card>
      <Tokens members={members.data?.members ?? []} onMade={setSecret} />
      {secret && <ShownOnce secret={secret} onClose={() => setSecret(null)} />}
    </Page>
  );
}
