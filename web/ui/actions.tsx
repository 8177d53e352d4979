import { useMutation } from "@tanstack/react-query";
import { type FormEvent, type ReactNode, useRef, useState } from "react";
import { refresh } from "../api/queries.ts";
import { Button, type ButtonProps } from "./controls.tsx";
import { Dialog } from "./dialog.tsx";
import { Problem } from "./states.tsx";
import { useToast } from "./toasts.tsx";

/** The fields of a form that were filled in. */
export type Fields = Record<string, string | undefined>;

interface Action {
  /** Text that it gives back is said in place of `done`, where what happened is not what was asked for. */
  act(fields: Fields): Promise<unknown>;
  /** Said once it has worked. */
  done?: string;
}

interface Submission {
  isPending: boolean;
  error: Error | null;
  submit(fields: Fields): void;
}

function useAction({ act, done }: Action, after: { onSuccess?(): void; onError?(error: Error): void }): Submission {
  const toast = useToast();
  // The second click of a pair can come before the button is drawn as busy.
  const isUnderWay = useRef(false);
  const { isPending, error, mutate } = useMutation({
    mutationFn: act,
    onSuccess(outcome) {
      after.onSuccess?.();
      if (typeof outcome === "string") toast({ note: outcome });
      else if (done) toast({ done });
    },
    onError: after.onError,
    // Also after a refusal, which often means that the page is out of date.
    onSettled: () =>
      refresh().finally(() => {
        isUnderWay.current = false;
      }),
  });
  function submit(fields: Fields): void {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    mutate(fields);
  }
  return { isPending, error, submit };
}

/** Acts at once, with no questions. */
export function ActionButton({ act, done, ...button }: Action & ButtonProps): ReactNode {
  const action = useAction({ act, done }, { onError: useToast() });
  return <Button {...button} busy={action.isPending} onClick={({ detail }) => detail < 2 && action.submit({})} />;
}

interface FormProps extends Action {
  submit: string;
  look?: ButtonProps["look"];
  /** Given in a dialog. */
  close?(): void;
  children: ReactNode;
}

/** A refusal is shown in place, and what was typed stays. */
export function ActionForm({ submit, look = "primary", close, children, ...what }: FormProps): ReactNode {
  const action = useAction(what, { onSuccess: close });
  function onSubmit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget)].map(([name, value]) => [name, String(value).trim()]);
    action.submit(Object.fromEntries(fields.filter(([, value]) => value)));
  }
  return (
    <form className="stack" onSubmit={onSubmit}>
      {children}
      {action.error && <Problem error={action.error} />}
      <div className="row form-buttons">
        {close && <Button onClick={close}>Cancel</Button>}
        <Button type="submit" look={look} busy={action.isPending}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

interface DialogButtonProps extends Omit<FormProps, "close"> {
  button: ButtonProps;
  title: string;
}

/** Asks in a dialog first. */
export function DialogButton({ button, title, ...form }: DialogButtonProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button {...button} aria-haspopup="dialog" onClick={() => setOpen(true)} />
      {isOpen && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          {(close) => <ActionForm {...form} close={close} />}
        </Dialog>
      )}
    </>
  );
}
