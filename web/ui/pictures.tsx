import { type ReactNode, useEffect, useState } from "react";
import { useEvidence } from "../api/queries.ts";
import { Segments } from "./controls.tsx";
import { inertBlob } from "./evidence.tsx";
import { Loaded } from "./states.tsx";

interface Picture {
  caption: string;
  /** In the API. */
  path: string;
  /** The two sides of a comparison, which the slider lays over each other. */
  side?: "before" | "after";
}

const ZOOMS = [
  [0, "Fit"],
  [1, "100%"],
  [2, "200%"],
  [4, "400%"],
] as const;

function Image({ blob, caption, zoom }: { blob: Blob; caption: string; zoom: number }): ReactNode {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const created = URL.createObjectURL(blob);
    setUrl(created);
    return () => URL.revokeObjectURL(created);
  }, [blob]);
  const [width, setWidth] = useState(0);
  const style = zoom > 0 ? { width: width * zoom, maxWidth: "none" } : undefined;
  return (
    <img src={url} alt={caption} style={style} onLoad={({ currentTarget }) => setWidth(currentTarget.naturalWidth)} />
  );
}

/** A browser tells the formats of images apart by their bytes. */
function Fetched({ picture: { caption, path }, zoom }: { picture: Picture; zoom: number }): ReactNode {
  const image = useEvidence(path, (response) => inertBlob(response, "image/png"));
  return <Loaded query={image}>{(blob) => <Image blob={blob} caption={caption} zoom={zoom} />}</Loaded>;
}

function Frame({ zoom, children }: { zoom: number; children: ReactNode }): ReactNode {
  return (
    <div className="picture" data-zoomed={zoom > 0} tabIndex={zoom > 0 ? 0 : undefined}>
      {children}
    </div>
  );
}

function Slider({ before, after, zoom }: { before: Picture; after: Picture; zoom: number }): ReactNode {
  const [edge, setEdge] = useState(50);
  return (
    <figure>
      <figcaption className="slider">
        {before.caption}
        <input
          type="range"
          aria-label={`Slide between ${before.caption} and ${after.caption}`}
          value={edge}
          onChange={({ target }) => setEdge(Number(target.value))}
        />
        {after.caption}
      </figcaption>
      <Frame zoom={zoom}>
        <div className="layers">
          <div style={{ clipPath: `inset(0 ${100 - edge}% 0 0)` }}>
            <Fetched picture={before} zoom={zoom} />
          </div>
          <div style={{ clipPath: `inset(0 0 0 ${edge}%)` }}>
            <Fetched picture={after} zoom={zoom} />
          </div>
          <i style={{ left: `${edge}%` }} />
        </div>
      </Frame>
    </figure>
  );
}

/** One at a time at full width, where flipping between them shows what moved. A comparison starts with its slider. */
export function Pictures({ pictures }: { pictures: Picture[] }): ReactNode {
  const [before, after] = ["before", "after"].map((wanted) => pictures.find(({ side }) => side === wanted));
  const [view, setView] = useState<number | "slider" | "all">(before && after ? "slider" : 0);
  const [zoom, setZoom] = useState<number>(0);
  if (pictures.length === 0) return null;
  const views = [
    ...(before && after ? [["slider", "Slider"] as const] : []),
    ...pictures.map(({ caption }, place) => [place, caption] as const),
    ["all", "Side by side"] as const,
  ];
  return (
    <div className="stack tight">
      <div className="row apart">
        {pictures.length > 1 && (
          <Segments<typeof view> label="Images" options={views} value={view} onChange={setView} />
        )}
        <Segments<number> label="Zoom" options={ZOOMS} value={zoom} onChange={setZoom} />
      </div>
      <div className="pictures">
        {view === "slider" && before && after && <Slider before={before} after={after} zoom={zoom} />}
        {[...pictures.entries()].map(
          ([place, picture]) =>
            (view === "all" || view === place) && (
              <figure key={place}>
                <figcaption>{picture.caption}</figcaption>
                <Frame zoom={zoom}>
                  <Fetched picture={picture} zoom={zoom} />
                </Frame>
              </figure>
            ),
        )}
      </div>
    </div>
  );
}
