import { Outlet, useLocation } from "@tanstack/react-router";
import { type ReactNode, useEffect, useRef } from "react";
import { ApiError } from "../api/client.ts";
import { useLive } from "../api/live.ts";
import { useApi } from "../api/queries.ts";
import { useToken } from "../api/token.ts";
import type { Me } from "../api/types.ts";
import { Button } from "../ui/controls.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { SignedIn } from "./me.tsx";
import { Sidebar } from "./sidebar.tsx";
import { Doorway, SignIn } from "./sign-in.tsx";

function Frame(): ReactNode {
  const isLive = useLive();
  const main = useRef<HTMLElement>(null);
  const { pathname } = useLocation();
  const shown = useRef(pathname);
  // A new page takes the focus, as it would if the browser had loaded it.
  useEffect(() => {
    if (shown.current !== pathname) main.current?.focus({ preventScroll: true });
    shown.current = pathname;
  }, [pathname]);
  return (
    <div className="shell">
      <div className="skip">
        <Button onClick={() => main.current?.focus()}>Skip to the page</Button>
      </div>
      <Sidebar />
      <main ref={main} className="content" tabIndex={-1}>
        {!isLive && (
          <div role="alert">
            <Notice tone="amber" icon="alert">
              The server cannot be reached, so this page may be out of date. It reconnects by itself.
            </Notice>
          </div>
        )}
        <Outlet />
      </main>
    </div>
  );
}

function WithToken(): ReactNode {
  const me = useApi<Me>("/me");
  if (me.error instanceof ApiError && me.error.status === 401) return <SignIn wasRefused />;
  if (!me.data) {
    return (
      me.error && (
        <Doorway>
          <h1>No answer</h1>
          <Loaded query={me}>{() => null}</Loaded>
        </Doorway>
      )
    );
  }
  return (
    <SignedIn value={me.data}>
      <Frame />
    </SignedIn>
  );
}

/** Signing in happens at whatever address was asked for, so a link from a message leads on to its page. */
export function Shell(): ReactNode {
  const token = useToken();
  return <Toasts>{token === null ? <SignIn wasRefused={false} /> : <WithToken key={token} />}</Toasts>;
}
