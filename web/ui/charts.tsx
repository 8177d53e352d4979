import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Tone } from "./badge.tsx";

const HEIGHT = 84;
const MIN_BAR_HEIGHT = 3;
/** The share of each slot that its bar leaves free. */
const GAP = 0.28;
/** With fewer bars than this, they keep their width and the oldest places stay empty. */
const MIN_SLOTS = 30;

export interface Bar {
  key: string;
  /** Shown on hover. */
  title: string;
  /** Stacked from the bottom. */
  parts: { tone: Tone; value: number }[];
  /** The run that a click opens. */
  run?: string;
}

interface BarChartProps {
  /** Oldest first. */
  bars: Bar[];
  formatValue(value: number): string;
  legend: readonly { name: string; tone: Tone }[];
  /** What the horizontal axis spans. */
  span: string;
}

const sum = (parts: Bar["parts"]): number => parts.reduce((total, { value }) => total + value, 0);

/** Every page that draws one also lists the same figures in a table, which is the way in by keyboard. */
export function BarChart({ bars, formatValue, legend, span }: BarChartProps): ReactNode {
  const navigate = useNavigate();
  const top = Math.max(0, ...bars.map(({ parts }) => sum(parts)));
  const slots = Math.max(bars.length, MIN_SLOTS);
  const heightOf = (value: number): number => (top > 0 ? (value / top) * HEIGHT : 0);
  const across = (slot: number): string => `${(slot / slots) * 100}%`;
  const firstSlot = slots - bars.length;
  return (
    <div className="chart">
      <span>{formatValue(top)}</span>
      <svg role="img" aria-label={span} height={HEIGHT}>
        <line x2="100%" />
        {bars.map(({ key, title, parts, run }, place) => (
          <g
            key={key}
            className={run && "opens"}
            onPointerUp={({ button }) => run && button === 0 && navigate({ to: `/runs/${run}` })}
          >
            <title>{title}</title>
            {/* A low bar alone would be too small to point at. */}
            <rect x={across(firstSlot + place)} width={across(1)} height={HEIGHT} fill="transparent" />
            {[...parts.entries()].map(([level, { tone, value }]) => {
              if (value === 0 && parts.length > 1) return null;
              const height = Math.max(heightOf(value), MIN_BAR_HEIGHT);
              return (
                <rect
                  key={level}
                  className="mark"
                  data-tone={tone}
                  x={across(firstSlot + place + GAP / 2)}
                  width={across(1 - GAP)}
                  y={HEIGHT - heightOf(sum(parts.slice(0, level))) - height}
                  height={height}
                  rx={1.5}
                />
              );
            })}
          </g>
        ))}
      </svg>
      <div className="row apart">
        <ul className="row legend">
          {legend.map(({ name, tone }) => (
            <li key={name} data-tone={tone}>
              {name}
            </li>
          ))}
        </ul>
        <span>{span}</span>
      </div>
    </div>
  );
}

export function Meter({ share, tone, label }: { share: number; tone: Tone; label: string }): ReactNode {
  const width = share > 0 ? Math.min(Math.max(share * 100, 1), 100) : 0;
  return (
    <svg className="meter" role="img" aria-label={label}>
      <rect className="mark" data-tone={tone} width={`${width}%`} height="100%" rx={3} />
    </svg>
  );
}
