import { parse } from "smol-toml";
import { attempt } from "./attempt.ts";

/** Parsed settings, in which any key may be looked up at any depth. */
export type Table = { [key: string]: Table | undefined };

/** TOML has integers of 64 bits. A file that holds one must not pass for broken, which would hide a change in it. */
export function parseToml(text: string): Table {
  return parse(text, { integersAsBigInt: "asNeeded" }) as Table;
}

/** For another tool's settings. A file that is missing or broken sets nothing, and that tool will say so. */
export function tableIn(text: string | null): Table {
  return attempt(() => parseToml(text ?? ""), {});
}
