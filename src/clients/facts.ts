import * as ALL from "./all-facts.ts";
import type { HookDialect, Reply } from "./dialect.ts";

/** The program that every installed hook runs. A hook that names it is Fairgreen's. */
export const HOOK_PROGRAM = "fairgreen-hook";

/** Names the prompt's file for an agent that `fix` runs. The session judges that agent, so its hooks do nothing. */
export const PROMPT_VARIABLE = "FAIRGREEN_PROMPT_FILE";

/** What is known about a coding agent that the before-tool hook can afford to load. */
export interface ClientFacts extends HookDialect {
  /** Clients are listed in this order. */
  rank: number;
  /** Where its hooks are installed, from the repository's root. A file that is not JSON is a plugin, and ours whole. */
  hookFile: string;
  /** The other files that can switch its hooks off. */
  switchFiles: readonly string[];
  /** What a person must do first. Clients skip untrusted hooks without a word. */
  trustStep: string | null;
  /** The variable in which it gives hooks and commands the project's folder. */
  rootVariable: string | null;
  /** The variables, and the paths from the home folder, that hold its login. */
  login: { variables: readonly string[]; paths: readonly string[] };
}

export type ClientName = keyof typeof ALL;

export const CLIENT_FACTS: Record<ClientName, ClientFacts> = ALL;

export const CLIENT_NAMES = (Object.keys(ALL) as ClientName[]).sort(
  (a, b) => CLIENT_FACTS[a].rank - CLIENT_FACTS[b].rank,
);

export const ALL_CLIENT_FACTS: readonly ClientFacts[] = CLIENT_NAMES.map((name) => CLIENT_FACTS[name]);

/** Clients that share a file share its commands, which name the first of them. */
export const hookOwner = (client: ClientName): ClientName =>
  CLIENT_NAMES.find((name) => CLIENT_FACTS[name].hookFile === CLIENT_FACTS[client].hookFile) ?? client;

export const ROOT_VARIABLES = ALL_CLIENT_FACTS.flatMap(({ rootVariable }) => rootVariable ?? []);

/** The files that hold hooks, and those that can switch them off. */
export const HOOK_SETTINGS: readonly string[] = [
  ...new Set(ALL_CLIENT_FACTS.map(({ hookFile }) => hookFile)),
  ...ALL_CLIENT_FACTS.flatMap(({ switchFiles }) => switchFiles),
];

/** An allowed call gets no decision at all, so that the client's own permission rules still apply. */
export function renderReply(client: ClientName, eventName: string, reply: Reply): string {
  return JSON.stringify(CLIENT_FACTS[client].reply(reply, eventName));
}
