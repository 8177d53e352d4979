import type { ReactNode } from "react";
import { request } from "../api/client.ts";
import { useEvidence } from "../api/queries.ts";
import { ActionButton } from "./actions.tsx";
import { Loaded } from "./states.tsx";
import { Output } from "./text.tsx";

const MAX_SHOWN_CHARACTERS = 200_000;

/** A blob's address has the page's origin. Whatever a test put in the file, it must never open as a document. */
export async function inertBlob(response: Response, type: string): Promise<Blob> {
  return new Blob([await response.arrayBuffer()], { type });
}

interface DownloadProps {
  /** Of the saved file. */
  name: string;
  path: string;
  children?: string;
}

export function Download({ name, path, children = name }: DownloadProps): ReactNode {
  async function save(): Promise<void> {
    const href = URL.createObjectURL(await inertBlob(await request(path), "application/octet-stream"));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  }
  return (
    <ActionButton icon="download" act={save}>
      {children}
    </ActionButton>
  );
}

interface TextFileProps extends Omit<DownloadProps, "children"> {
  /** Draws a text that is short enough to be shown whole. */
  children?(text: string): ReactNode;
}

export function TextFile({ name, path, children }: TextFileProps): ReactNode {
  const file = useEvidence(path, (response) => response.text());
  function draw(text: string): ReactNode {
    if (text.length <= MAX_SHOWN_CHARACTERS) return children?.(text) ?? <Output>{text || "Empty."}</Output>;
    return (
      <>
        <p className="muted">Only the end is shown. The download has all of it.</p>
        <Output>{text.slice(-MAX_SHOWN_CHARACTERS)}</Output>
      </>
    );
  }
  return (
    <>
      <Loaded query={file}>{draw}</Loaded>
      <div>
        <Download name={name} path={path} />
      </div>
    </>
  );
}
