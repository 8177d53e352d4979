import { type ReactNode, useEffect, useState } from "react";
import { request } from "../api/client.ts";
import { useEvidence } from "../api/queries.ts";
import { ActionButton } from "./actions.tsx";
import { Segments } from "./controls.tsx";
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

interface PictureProps {
  caption: string;
  /** In the API. */
  path: string;
}

/** A browser tells the formats of images apart by their bytes. */
function Picture({ caption, path }: PictureProps): ReactNode {
  const image = useEvidence(path, (response) => inertBlob(response, "image/png"));
  return (
    <figure>
      <figcaption>{caption}</figcaption>
      <Loaded query={image}>{(blob) => <Image blob={blob} caption={caption} />}</Loaded>
    </figure>
  );
}

/** Side by side, or one at a time in the same place, where flipping between them shows what moved. */
export function Pictures({ pictures }: { pictures: PictureProps[] }): ReactNode {
  const [alone, setAlone] = useState<number | null>(null);
  if (pictures.length === 0) return null;
  const options = [[null, "Side by side"] as const, ...pictures.map(({ caption }, place) => [place, caption] as const)];
  return (
    <div className="stack tight">
      {pictures.length > 1 && (
        <div>
          <Segments label="Images" options={options} value={alone} onChange={setAlone} />
        </div>
      )}
      <div className="pictures">
        {[...pictures.entries()].map(
          ([place, picture]) => (alone === null || alone === place) && <Picture key={place} {...picture} />,
        )}
      </div>
    </div>
  );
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
