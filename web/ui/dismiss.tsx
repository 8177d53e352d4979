import type { ReactNode } from "react";
import { DialogButton, type Fields } from "./actions.tsx";
import { ReasonField } from "./controls.tsx";

interface DismissProps {
  /** Of what is dismissed. */
  title: string;
  act(fields: Fields): Promise<unknown>;
  /** What follows from it. */
  children: string;
}

export function DismissButton({ title, act, children }: DismissProps): ReactNode {
  return (
    <DialogButton
      button={{ look: "quiet", "aria-label": `Dismiss: ${title}`, children: "Dismiss" }}
      title="Take this out of the inbox?"
      submit="Dismiss"
      act={act}
      done="Dismissed."
    >
      <p>
        <strong>{title}</strong>
      </p>
      <p>{children}</p>
      <ReasonField />
    </DialogButton>
  );
}
