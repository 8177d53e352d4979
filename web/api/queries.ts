import {
  QueryClient,
  type QueryFilters,
  type UseInfiniteQueryResult,
  type UseQueryResult,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import { useState } from "react";
import { ApiError, request, withQuery } from "./client.ts";
import type { Run } from "./types.ts";

const RETRIES = 2;

/** Evidence never changes, so it is fetched once. */
type Kind = "live" | "evidence";

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: ({ queryKey: [kind] }) => (kind === "evidence" ? Number.POSITIVE_INFINITY : 0),
      // The server is often on this machine, where the browser's idea of being offline does not apply.
      networkMode: "always",
      retry: (failures, error) => failures < RETRIES && error instanceof ApiError && error.status >= 500,
    },
    mutations: { networkMode: "always" },
  },
});

/** The topics of change that can outdate an answer, by the first part of its path. Any topic can outdate the rest. */
const TOPICS: Record<string, string[]> = {
  ai: ["ai"],
  audit: ["audit"],
  jobs: ["jobs"],
  me: ["members"],
  members: ["members"],
  schedules: ["jobs"],
  standing: ["runs"],
  suites: ["runs"],
  tests: ["runs"],
  tokens: ["members"],
  verdicts: ["runs"],
  workers: ["jobs"],
};

/** Fetches again what these topics can have changed, or else everything. */
export async function refresh(changed?: ReadonlySet<string>): Promise<void> {
  const outdated: QueryFilters = {
    queryKey: ["live"],
    predicate({ queryKey: [, path] }) {
      const topics = TOPICS[String(path).split(/[/?]/)[1] ?? ""];
      return !changed || !topics || topics.some((topic) => changed.has(topic));
    },
  };
  // A first fetch that is under way may predate the change, and the library would settle for its answer.
  await queryClient.cancelQueries(outdated);
  await queryClient.invalidateQueries(outdated);
}

export async function get<Reply>(path: string, signal: AbortSignal): Promise<Reply> {
  return (await request(path, { signal })).json();
}

export interface Loadable<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch(): unknown;
}

/** The library forgets an error while it asks again, which would make the page flicker at each change. */
export function useSteady<Data>(query: Loadable<Data> & Pick<UseQueryResult, "errorUpdateCount">): Loadable<Data> {
  const { data, error, errorUpdateCount, refetch } = query;
  const [lastError, setLastError] = useState(error);
  if (error && error !== lastError) setLastError(error);
  return { data, refetch, error: error ?? (data === undefined && errorUpdateCount > 0 ? lastError : null) };
}

export function useApi<Reply>(path: string): Loadable<Reply> {
  return useSteady(useQuery({ queryKey: ["live", path], queryFn: ({ signal }) => get<Reply>(path, signal) }));
}

/** A list that the server gives a page at a time. `itemsOf` picks it from a page. */
export function useList<Reply extends { next: string | null }, Item>(
  path: string,
  itemsOf: (reply: Reply) => Item[],
  kind: Kind = "live",
): UseInfiniteQueryResult<Item[]> {
  return useInfiniteQuery({
    queryKey: [kind, path, "pages"],
    queryFn: ({ pageParam, signal }) => get<Reply>(withQuery(path, { cursor: pageParam }), signal),
    initialPageParam: "",
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(itemsOf),
  });
}

export function useEvidence<Content>(path: string, read: (response: Response) => Promise<Content>): Loadable<Content> {
  return useQuery({
    queryKey: ["evidence", path],
    queryFn: async ({ signal }) => read(await request(path, { signal })),
  });
}

/** A run's verdict and failures never change, and can be large, so they are not fetched again. */
export function useRunRecord(id: string): Pick<Run, "verdict" | "failures"> | undefined {
  return useEvidence<Run>(`/runs/${id}`, (response) => response.json()).data;
}
