import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { Button } from "./controls.tsx";
import { Notice } from "./states.tsx";
import { Prose } from "./text.tsx";

const SHOWN_MS = 5000;

/** A `note` tells of an outcome that was not the one asked for. */
type Toast = { done: string } | { note: string } | Error;

const ShowToast = createContext<(toast: Toast) => void>(() => {});

export function useToast(): (toast: Toast) => void {
  return use(ShowToast);
}

function Shown({ toast, dismiss }: { toast: Toast; dismiss(): void }): ReactNode {
  if ("done" in toast) {
    return (
      <Notice tone="green" icon="check">
        {toast.done}
      </Notice>
    );
  }
  return (
    <Notice tone={"note" in toast ? "amber" : "red"} icon="alert">
      <Prose>{"note" in toast ? toast.note : toast.message}</Prose>
      <div>
        <Button onClick={dismiss}>Close</Button>
      </div>
    </Notice>
  );
}

/** A confirmation goes by itself. Anything else stays until it has been read. */
export function Toasts({ children }: { children: ReactNode }): ReactNode {
  const [toast, show] = useState<Toast | null>(null);
  useEffect(() => {
    if (!toast || !("done" in toast)) return;
    const timer = setTimeout(() => show(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <ShowToast value={show}>
      {children}
      <div className="toasts" role="status">
        {toast && <Shown toast={toast} dismiss={() => show(null)} />}
      </div>
    </ShowToast>
  );
}
