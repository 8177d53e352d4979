import { useEffect, useState } from "react";
import { request } from "./client.ts";
import { refresh } from "./queries.ts";

const RECONNECT_MS = 2000;

let isRefreshing = false;
let unheeded = new Set<string>();

/** One round at a time, so that a stream of changes cannot keep cancelling a slow answer. */
async function catchUp(topics: string[]): Promise<void> {
  for (const topic of topics) unheeded.add(topic);
  if (isRefreshing) return;
  isRefreshing = true;
  while (unheeded.size > 0) {
    const changed = unheeded;
    unheeded = new Set();
    await refresh(changed);
  }
  isRefreshing = false;
}

/** Read with `fetch`, since an `EventSource` cannot carry a token. Each `data` line tells of a change. */
async function listen(signal: AbortSignal, onOpen: () => void): Promise<void> {
  const { body } = await request("/events", { signal });
  if (!body) return;
  onOpen();
  let unfinished = "";
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) catchUp(JSON.parse(line.slice("data:".length)).topics);
  }
}

async function stayConnected(signal: AbortSignal, report: (isConnected: boolean) => void): Promise<void> {
  while (!signal.aborted) {
    await listen(signal, () => report(true)).catch(() => {});
    if (signal.aborted) return;
    report(false);
    // If the token was revoked, this is how the page finds out.
    catchUp(["members"]);
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}

/** Keeps what is on the screen current, and says whether it can. */
export function useLive(): boolean {
  const [isConnected, setConnected] = useState(true);
  useEffect(() => {
    let connection: AbortController | undefined;
    // A browser allows six connections to a host, so a hidden tab gives up its own.
    const follow = (): void => {
      connection?.abort();
      connection = new AbortController();
      if (!document.hidden) stayConnected(connection.signal, setConnected);
    };
    follow();
    document.addEventListener("visibilitychange", follow);
    return () => {
      document.removeEventListener("visibilitychange", follow);
      connection?.abort();
    };
  }, []);
  return isConnected;
}
