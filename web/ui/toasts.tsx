import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { Button } from "./controls.tsx";
import { Notice } from "./states.tsx";
import { Prose } from "./text.tsx";

const SHOWN_MS = 5000;

type Toast = { done: string } | Error;

const ShowToast = createContext<(toast: Toast) => void>(() => {});

export function useToast(): (toast: Toast) => void {
  return use(ShowToast);
}

/** A confirmation goes by itself. An error stays until it has been read. */
export function Toasts({ children }: { children: ReactNode }): ReactNode {
  const [toast, show] = useState<Toast | null>(null);
  useEffect(() => {
    if (toast instanceof Error) return;
    const timer = setTimeout(() => show(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <ShowToast value={show}>
      {children}
      <div className="toasts" role="status">
        {toast instanceof Error ? (
          <Notice tone="red" icon="alert">
            <Prose>{toast.message}</Prose>
            <div>
              <Button onClick={() => show(null)}>Dismiss</Button>
            </div>
          </Notice>
        ) : (
          toast && (
            <Notice tone="green" icon="check">
              {toast.done}
            </Notice>
          )
        )}
      </div>
    </ShowToast>
  );
}
