import { type ReactNode, useState } from "react";
import { Button } from "./controls.tsx";

const GIST_LENGTH = 150;

function withCode(text: string): ReactNode {
  const parts = [...text.split(/`([^`\n]+)`/).entries()];
  return parts.map(([position, part]) => (position % 2 ? <code key={position}>{part}</code> : part));
}

/** A message whose `commands` are set as code. Everything stays text. */
export function Prose({ children, muted = false }: { children: string; muted?: boolean }): ReactNode {
  return <p className={muted ? "prose muted" : "prose"}>{withCode(children)}</p>;
}

/** The first sentences of a message that goes on to advise an agent. */
export function Gist({ children }: { children: string }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const end = children.lastIndexOf(". ", GIST_LENGTH) + 1;
  if (end === 0 || children.length < 1.5 * GIST_LENGTH) return <Prose>{children}</Prose>;
  return (
    <p className="prose">
      {withCode(isWhole ? children : children.slice(0, end))}{" "}
      <button type="button" className="unfold" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
        {isWhole ? "Less" : "More"}
      </button>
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
