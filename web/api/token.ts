import { useSyncExternalStore } from "react";

const KEY = "fairgreen.token";

export function readToken(): string | null {
  return localStorage.getItem(KEY);
}

/** Null signs out. Other tabs hear of it from the browser; this one has to be told. */
export function keepToken(token: string | null): void {
  if (token === null) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, token);
  dispatchEvent(new StorageEvent("storage", { key: KEY }));
}

function onChange(listener: () => void): () => void {
  addEventListener("storage", listener);
  return () => removeEventListener("storage", listener);
}

export function useToken(): string | null {
  return useSyncExternalStore(onChange, readToken);
}

export function tokenInLink(link: string): string | null {
  return new URLSearchParams(link.split("#")[1]).get("token");
}

/** Call it before anything is drawn, so that `forget` runs before a page is drawn for the next person. */
export function whenTokenChanges(forget: () => void): void {
  addEventListener("storage", ({ key }) => (key === KEY || key === null) && forget());
}

/** The link that `serve` prints holds a token. It must not stay in the address bar or the history. */
export function takeTokenFromAddress(): void {
  const token = tokenInLink(location.href);
  if (token === null) return;
  history.replaceState(history.state, "", location.pathname + location.search);
  keepToken(token);
}
