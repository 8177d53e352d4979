import { createContext, type ReactNode, use } from "react";
import type { Me, Role } from "../api/types.ts";
import { Icon } from "../ui/icon.tsx";

const RANKS: Record<Role, number> = { viewer: 0, developer: 1, reviewer: 2, admin: 3 };

export const SignedIn = createContext<Me | null>(null);

export function useMe(): Me {
  const me = use(SignedIn);
  if (!me) throw new Error("A page was drawn before anyone signed in.");
  return me;
}

/** Only decides what to offer. The server checks the role itself. */
export function useRole(needed: Role): boolean {
  return RANKS[useMe().role] >= RANKS[needed];
}

interface OnlyProps {
  from: Role;
  /** As in "to approve a heal". Without it, a lower role is shown nothing. */
  to?: string;
  children: ReactNode;
}

export function Only({ from, to, children }: OnlyProps): ReactNode {
  const { role } = useMe();
  if (useRole(from)) return children;
  return (
    to && (
      <p className="locked">
        <Icon name="lock" />
        You need the {from} role to {to}. Yours is {role}.
      </p>
    )
  );
}
