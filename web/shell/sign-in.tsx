import type { ReactNode } from "react";
import { type ApiError, request } from "../api/client.ts";
import { keepToken, tokenInLink } from "../api/token.ts";
import { ActionForm, type Fields } from "../ui/actions.tsx";
import { Field } from "../ui/controls.tsx";
import { useTitle } from "../ui/layout.tsx";
import { Notice } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";
import { Logo } from "./logo.tsx";

const NOT_A_TOKEN =
  "This server does not know that token. Check that you pasted all of it, and that it was not revoked.";

async function signIn({ token: pasted = "" }: Fields): Promise<void> {
  const token = tokenInLink(pasted) ?? pasted;
  if (!/^[\w-]+$/.test(token)) throw new Error(NOT_A_TOKEN);
  await request("/me", {}, token).catch((error: ApiError) => {
    throw error.status === 401 ? new Error(NOT_A_TOKEN) : error;
  });
  keepToken(token);
}

export function Doorway({ children }: { children: ReactNode }): ReactNode {
  return (
    <main className="doorway">
      <div className="brand">
        <Logo />
      </div>
      <div className="card padded stack">{children}</div>
    </main>
  );
}

export function SignIn({ wasRefused }: { wasRefused: boolean }): ReactNode {
  useTitle("Sign in");
  return (
    <Doorway>
      <h1>Sign in</h1>
      {wasRefused && (
        <Notice tone="amber">Your token no longer works. It was revoked, or the server has restarted.</Notice>
      )}
      <Prose muted>
        {
          "On your own machine, open the link that `fairgreen serve` printed. On a team's server, use the personal token that an admin made for you."
        }
      </Prose>
      <ActionForm submit="Sign in" act={signIn}>
        <Field label="Token">
          {(control) => <input {...control} name="token" type="password" autoComplete="current-password" required />}
        </Field>
      </ActionForm>
    </Doorway>
  );
}
