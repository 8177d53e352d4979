import type { ReactNode } from "react";
import { Icon, type IconName } from "./icon.tsx";

export type Tone = "green" | "red" | "amber" | "violet" | "blue" | "grey";

/** How a state is drawn. Colour is never the only sign of it. */
export interface Look {
  tone: Tone;
  icon?: IconName;
}

export function Badge({ tone, icon, children }: Look & { children: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {icon && <Icon name={icon} />}
      {children}
    </span>
  );
}

/** A few lines, with an icon in their margin. */
export function Marked({ tone, icon, children }: Required<Look> & { children: ReactNode }): ReactNode {
  return (
    <div className="marked" data-tone={tone}>
      <Icon name={icon} />
      <div>{children}</div>
    </div>
  );
}
