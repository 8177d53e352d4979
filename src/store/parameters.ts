/** Test output can hold a NUL, which PostgreSQL refuses in text and SQLite takes for its end. */
export function storable(parameter: unknown): unknown {
  return typeof parameter === "string" ? parameter.replaceAll("\0", "\ufffd") : parameter;
}
