import { type ReactNode, useEffect, useState } from "react";
import { request } from "../api/client.ts";
import { useEvidence } from "../api/queries.ts";
import { ActionButton } from "./actions.tsx";
import { Loaded } from "./states.tsx";
import { Output } from "./text.tsx";

const MAX_SHOWN_CHARACTERS = 200_000;

/** A blob's address has the page's origin. Whatever a test put in the file, it must never open as a document. */
async function inertBlob(response: Response, type: string): Promise<Blob> {
  return new Blob([await response.arrayBuffer()], { type });
}

function Image({ blob, caption }: { blob: Blob; caption: string }): ReactNode {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const created = URL.createObjectURL(blob);
    setUrl(created);
    return () => URL.revokeObjectURL(created);
  }, [blob]);
  return (
    <a href={url} target="_blank" rel="noreferrer" title="Open at full size">
      <img src={url} alt={caption} />
    </a>
  );
}

/** `path` is in the API. A browser tells the formats of images apart by their bytes. */
export function Picture({ caption, path }: { caption: string; path: string }): ReactNode {
  const image = useEvidence(path, (response) => inertBlob(response, "image/png"));
  return (
    <figure>
      <figcaption>{caption}</figcaption>
      <Loaded query={image}>{(blob) => <Image blob={blob} caption={caption} />}</Loaded>
    </figure>
  );
}

export function Download({
  name,
  path,
  children = name,
}: {
  name: string;
  path: string;
  children?: string;
}): ReactNode {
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

export function TextFile({ path, children }: { path: string; children?(text: string): ReactNode }): ReactNode {
  const file = useEvidence(path, (response) => response.text());
  return (
    <Loaded query={file}>
      {(text) =>
        text.length > MAX_SHOWN_CHARACTERS ? (
          <>
            <p className="muted">Only the end is shown. Download the file for all of it.</p>
            <Output>{text.slice(-MAX_SHOWN_CHARACTERS)}</Output>
          </>
        ) : (
          (children?.(text) ?? <Output>{text || "Empty."}</Output>)
        )
      }
    </Loaded>
  );
}
