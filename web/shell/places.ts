import type { LinkProps } from "@tanstack/react-router";
import type { IconName } from "../ui/icon.tsx";

interface Place {
  to: LinkProps["to"];
  title: string;
  icon: IconName;
  /** Pressed after `g`. */
  key: string;
}

export const INBOX: Place = { to: "/", title: "Inbox", icon: "inbox", key: "i" };
export const RUNS: Place = { to: "/runs", title: "Runs", icon: "runs", key: "r" };
export const TESTS: Place = { to: "/tests", title: "Tests", icon: "check", key: "t" };
export const CLUSTERS: Place = { to: "/clusters", title: "Clusters", icon: "cluster", key: "c" };
export const SESSIONS: Place = { to: "/sessions", title: "Fix sessions", icon: "fix", key: "f" };
export const HEALS: Place = { to: "/heals", title: "Heals", icon: "heal", key: "h" };
export const WORKERS: Place = { to: "/workers", title: "Workers", icon: "workers", key: "w" };

export const MENU: Record<string, Place[]> = {
  Work: [INBOX, RUNS, TESTS, CLUSTERS, SESSIONS, HEALS],
  Logs: [
    { to: "/ai", title: "AI log", icon: "spend", key: "l" },
    { to: "/audit", title: "Audit log", icon: "list", key: "a" },
  ],
  Team: [
    { to: "/schedules", title: "Schedules", icon: "clock", key: "s" },
    WORKERS,
    { to: "/members", title: "Members", icon: "members", key: "m" },
  ],
};
