import { useNavigate, useSearch } from "@tanstack/react-router";

/** A filter lives in the address, so that a filtered list can be linked to. Empty means no filter. */
export function useFilter(name: string): [value: string, set: (value: string) => void] {
  const search: Record<string, string | undefined> = useSearch({ strict: false });
  const navigate = useNavigate();
  function set(value: string): void {
    navigate({ to: ".", search: { ...search, [name]: value || undefined }, replace: true, resetScroll: false });
  }
  return [search[name] ?? "", set];
}
