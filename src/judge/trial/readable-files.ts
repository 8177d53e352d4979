import fs from "node:fs";
import path from "node:path";
import { attempt } from "../../base/attempt.ts";
import type { JudgeContext } from "../context.ts";
import { pathsNamedBy, settledSuite } from "./policy.ts";

/** What is gone or may not be read, no test can print. */
function filesAt(place: string): string[] {
  const stats = attempt(() => fs.statSync(place));
  if (!stats?.isDirectory()) return stats ? [place] : [];
  const entries = attempt(() => fs.readdirSync(place, { withFileTypes: true }), []);
  return entries.filter((entry) => entry.isFile()).map(({ name }) => path.join(place, name));
}

/** The files outside the project that config shows to trial code, and those at the top of such folders. From the root. */
export function readableFiles(context: JudgeContext): string[] {
  const { root } = context.repo;
  const suites = context.trial ? context.contract.suites.map((suite) => settledSuite(suite, context, process.env)) : [];
  return suites.flatMap((suite) => pathsNamedBy(suite, root).flatMap(filesAt)).map((file) => path.relative(root, file));
}
