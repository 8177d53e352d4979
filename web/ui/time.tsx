import { type ReactNode, useSyncExternalStore } from "react";
import { dateTime, fromNow } from "./format.ts";

const TICK_MS = 15_000;

const listeners = new Set<() => void>();
setInterval(() => {
  for (const listener of listeners) listener();
}, TICK_MS);

function onTick(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function Time({ at }: { at: string }): ReactNode {
  const words = useSyncExternalStore(onTick, () => fromNow(at, Date.now()));
  return (
    <time dateTime={at} title={dateTime(at)}>
      {words}
    </time>
  );
}
