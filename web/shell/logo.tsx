import type { ReactNode } from "react";

/** The page's own icon, whose name changes with each build. */
const ICON_URL = document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href;

export function Logo({ project }: { project?: string }): ReactNode {
  return (
    <>
      <img src={ICON_URL} alt="" width={26} height={26} />
      <span>
        <strong>Fairgreen</strong>
        {project && <span className="muted small">{project}</span>}
      </span>
    </>
  );
}
