// The things that Playwright offers no option for.
import type { FullConfig } from "@playwright/test/reporter";

/** The only sign that Playwright found a server running is in this debug log. */
export const SERVER_LOG = "pw:webserver";

/** Keeps that log out of the output, and its switch away from the workers and the server. */
export function watchServerLog(onServerFound: () => void): void {
  const others = (process.env.DEBUG ?? "").split(",").filter((name) => name !== SERVER_LOG);
  if (others.length > 0) process.env.DEBUG = others.join(",");
  else delete process.env.DEBUG;

  const print = process.stderr.write.bind(process.stderr) as (...args: unknown[]) => boolean;
  process.stderr.write = (text: unknown, ...rest: unknown[]): boolean => {
    if (typeof text !== "string" || !text.slice(0, 60).includes(SERVER_LOG)) return print(text, ...rest);
    if (text.includes("WebServer is already available")) onServerFound();
    return true;
  };
}

interface InternalConfig {
  configCLIOverrides?: { use?: object; updateSnapshots?: string };
}

/** Workers get the command line's overrides as they start. If a release moves those, the config's settings hold. */
function overridesOf(config: FullConfig): InternalConfig["configCLIOverrides"] {
  return Object.getOwnPropertySymbols(config)
    .map((key) => (Reflect.get(config, key) as InternalConfig | undefined)?.configCLIOverrides)
    .find(Boolean);
}

/** For the releases whose command line cannot ask for it. */
export function keepSnapshotsByDefault(config: FullConfig): void {
  const overrides = overridesOf(config);
  if (overrides) overrides.updateSnapshots ??= "none";
}

/** Has failures leave a screenshot and a trace where no project says otherwise. */
export function keepEvidenceByDefault(config: FullConfig): void {
  const overrides = overridesOf(config);
  if (!overrides) return;
  const { projects } = config;
  // Tracing slows a page down, and repeats are there to see it at its own speed.
  const wantsTrace = projects.every(({ use, repeatEach }) => use.trace === undefined && repeatEach === 1);
  overrides.use = {
    ...overrides.use,
    ...(projects.every(({ use }) => use.screenshot === undefined) ? { screenshot: "only-on-failure" } : {}),
    ...(wantsTrace ? { trace: "retain-on-failure" } : {}),
  };
}
