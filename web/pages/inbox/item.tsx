import type { ReactNode } from "react";
import { post } from "../../api/client.ts";
import { Only } from "../../shell/me.tsx";
import { type Look, Marked } from "../../ui/badge.tsx";
import { DismissButton } from "../../ui/dismiss.tsx";
import { Card } from "../../ui/layout.tsx";
import { Time } from "../../ui/time.tsx";

interface ItemProps extends Required<Look> {
  at?: string;
  box?: ReactNode;
  aside: ReactNode;
  children: ReactNode;
}

export function Item({ at, box, aside, children, ...look }: ItemProps): ReactNode {
  return (
    <li className="item">
      {box}
      <Marked {...look}>{children}</Marked>
      <div className="row item-aside">
        {aside}
        <span className="muted small">{at && <Time at={at} />}</span>
      </div>
    </li>
  );
}

export function Group({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ReactNode;
  children: ReactNode[];
}): ReactNode {
  if (children.length === 0) return null;
  return (
    <Card title={title} count={children.length} tools={tools} flush>
      <ul className="divided">{children}</ul>
    </Card>
  );
}

const CONSEQUENCES = {
  cluster: "Its tests still count as failing. It comes back here when they fail again.",
  run: "Its verdict stands. Another run with such a verdict comes here again.",
  session: "The fix is kept on its session's page.",
  campaign: "The heal stays on its branch.",
};

export function Dismiss({
  kind,
  id,
  title,
}: {
  kind: keyof typeof CONSEQUENCES;
  id: string;
  title: string;
}): ReactNode {
  return (
    <Only from="reviewer">
      <DismissButton title={title} act={(fields) => post("/inbox/dismiss", { ...fields, kind, id })}>
        {CONSEQUENCES[kind]}
      </DismissButton>
    </Only>
  );
}
