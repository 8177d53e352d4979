import type { ReactNode } from "react";
import type { Tone } from "./badge.tsx";

const HEIGHT = 84;
const MIN_BAR_HEIGHT = 3;
/** With fewer bars than this, they keep their width and the oldest places stay empty. */
const MIN_SLOTS = 30;

export interface Bar {
  key: string;
  /** Shown on hover. */
  title: string;
  /** Stacked from the bottom. */
  parts: { tone: Tone; value: number }[];
  open?(): void;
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
  const top = Math.max(0, ...bars.map(({ parts }) => sum(parts)));
  const slots = Math.max(bars.length, MIN_SLOTS);
  const heightOf = (value: number): number => (top > 0 ? (value / top) * HEIGHT : 0);
  return (
    <div className="chart">
      <span>{formatValue(top)}</span>
      <svg role="img" aria-label={span} height={HEIGHT}>
        <line x2="100%" />
        {bars.map(({ key, title, parts, open }, slot) => (
          <g key={key} onPointerUp={open} className={open && "opens"}>
            <title>{title}</title>
            {[...parts.entries()].map(([level, { tone, value }]) => {
              const height = Math.max(heightOf(value), MIN_BAR_HEIGHT);
              return (
                <rect
                  key={level}
                  className="mark"
                  data-tone={tone}
                  x={`${((slots - bars.length + slot + 0.14) / slots) * 100}%`}
                  width={`${72 / slots}%`}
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
