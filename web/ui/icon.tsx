import type { ReactNode } from "react";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5z";

const PATHS = {
  alert: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01",
  back: "M10 4L6 8l4 4",
  branch: "M4.5 2v8.5M4.5 10.5a1.75 1.75 0 1 0 .01 0M11.5 3a1.75 1.75 0 1 0 .01 0M11.5 6.5c0 2.5-4 2-7 3.5",
  busy: "M8 2a6 6 0 1 1-6 6",
  check: "M3 8.5l3.5 3.5L13 4.5",
  clock: `${RING}M8 4.75V8l2.25 1.5`,
  cluster: "M8 2a2.25 2.25 0 1 0 .01 0M4 9a2.25 2.25 0 1 0 .01 0M12 9a2.25 2.25 0 1 0 .01 0",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  cross: "M4 4l8 8M12 4l-8 8",
  dash: "M4 8h8",
  download: "M8 2v8M4.5 7L8 10.5L11.5 7M2.5 13.5h11",
  file: "M3.5 1.75h5.5l3.5 3.5v9h-9zM9 1.75v3.5h3.5",
  fix: "M9 1.5L3 9h4.5L7 14.5L13 7H8.5z",
  heal: "M6 2h4v4h4v4h-4v4H6v-4H2V6h4z",
  inbox: "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.75h3l1-1.75H14",
  info: `${RING}M8 7.5V11M8 5v.01`,
  keyboard: "M1.5 4h13v8h-13zM5.5 9.5h5M4.5 6.5v.01M8 6.5v.01M11.5 6.5v.01",
  list: "M5.5 4H14M5.5 8H14M5.5 12H14M2.25 4v.01M2.25 8v.01M2.25 12v.01",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  members:
    "M6 2.5a2.5 2.5 0 1 0 .01 0M1.5 13.5c0-4.5 9-4.5 9 0M10.75 2.75a2.5 2.5 0 0 1 0 4.5M12.5 10.5c1.25.6 2 1.6 2 3",
  menu: "M2 4h12M2 8h12M2 12h12",
  pin: "M5 2h6M6 2v4L4 9.5h8L10 6V2M8 9.5V14",
  play: "M4.5 2.75v10.5L13 8z",
  question: "M5.25 5.75a2.75 2.75 0 1 1 4 2.45C8.4 8.65 8 9.1 8 10M8 13v.01",
  runs: "M1.5 8h3l2-5l3 10l2-5h3",
  shield: "M8 1.75l5.25 2V8c0 3-2.25 5.25-5.25 6.25C5 13.25 2.75 11 2.75 8V3.75z",
  "sign-out": "M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3l-3 3",
  spend: "M3 13.5v-4M8 13.5v-11M13 13.5v-7",
  stop: "M4 4h8v8H4z",
  turn: "M2 3h12v8H7.5L4.5 13.5V11H2z",
  undo: "M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  workers: "M2 2.5h12V7H2zM2 9h12v4.5H2zM4.5 4.75v.01M4.5 11.25v.01",
} as const;

export type IconName = keyof typeof PATHS;

/** Decoration only: the words beside it carry the meaning. */
export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" data-name={name} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
