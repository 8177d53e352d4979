import { type ReactNode, useState } from "react";
import { Button } from "./controls.tsx";

/** A message of ours, whose `commands` are set as code. Everything stays text. */
export function Prose({ children, muted = false }: { children: string; muted?: boolean }): ReactNode {
  const parts = [...children.split(/`([^`\n]+)`/).entries()];
  return (
    <p className={muted ? "prose muted" : "prose"}>
      {parts.map(([position, part]) => (position % 2 ? <code key={position}>{part}</code> : part))}
    </p>
  );
}

export function Output({ children }: { children: string }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and Safari gives the keyboard no other way in.
    <pre className="output" tabIndex={0}>
      {children}
    </pre>
  );
}

interface DisclosureProps {
  summary: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}

/** Its content is neither fetched nor drawn until it is opened. */
export function Disclosure({ summary, startsOpen = false, children }: DisclosureProps): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="muted small">{summary}</summary>
      {open && <div className="stack tight disclosed">{children}</div>}
    </details>
  );
}

export function Copyable({ children }: { children: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = (): Promise<void> => navigator.clipboard.writeText(children).then(() => setCopied(true));
  return (
    <div className="copyable">
      <code>{children}</code>
      {isSecureContext && (
        <Button
          look="quiet"
          icon={copied ? "check" : "copy"}
          aria-label={copied ? "Copied" : "Copy"}
          onClick={copy}
          onBlur={() => setCopied(false)}
        />
      )}
    </div>
  );
}
