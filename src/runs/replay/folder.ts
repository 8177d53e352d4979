import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import * as z from "zod";
import { lstat, readJsonLines, readText, sha256OfFile } from "../../base/files.ts";
import { listSome } from "../../base/lists.ts";
import { messageOf, Refusal } from "../../base/refusal.ts";
import { configSchema } from "../../config/schema.ts";
import { requireKnownVersion } from "../../store/versioned.ts";
import { EVIDENCE, RUN_RECORD_VERSION } from "../run-record.ts";
import { partsOfPatch } from "./patch-parts.ts";
import type { Patches } from "./shared-trees.ts";

/** These reach git's command line. */
const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);

const recordSchema = z.object({
  id: z.uuid(),
  verdict: z.enum(["green", "red", "breach", "suspect", "inconclusive"]),
  isolation: z.string(),
  tree: objectId,
  contract: z.object({ tree: objectId }),
  pullRequest: z.object({ base: objectId, approval: z.string(), digest: z.string().nullable() }).optional(),
  findings: z.array(z.object({ rule: z.string(), path: z.string().nullable() })),
  checks: z.array(z.object({ name: z.string(), state: z.string() })).default([]),
});

const recipeSchema = z.object({
  /** The commit whose tree is `trees.base`; null before the first commit. */
  commit: objectId.nullable(),
  trees: z.object({ base: objectId, contract: objectId, judged: objectId }),
  /** Files that held a secret. The trees have them as the commit does. */
  withheld: z.array(z.string()),
  config: configSchema,
  frozenPaths: z.array(z.string()),
  suites: z.array(z.string()),
  /** By suite, for a partial run. */
  parts: z.record(z.string(), z.object({ files: z.array(z.string()), name: z.string().nullable() })).optional(),
  options: z.object({
    deep: z.boolean(),
    partial: z.boolean(),
    accepted: z.boolean(),
    admitsAdditions: z.boolean().optional(),
  }),
  /** The ignored files that the tests had, by name only. */
  carried: z.array(z.string()),
  tools: z.record(z.string(), z.string()),
});

/** What it takes to judge a run again in another clone. The config is as it applied, without its `agent` section. */
export type Recipe = Omit<z.output<typeof recipeSchema>, "config"> & { config: object };

const testSchema = z.object({
  suite: z.string(),
  id: z.string(),
  file: z.string().nullable(),
  status: z.enum(["passed", "failed", "skipped"]),
  quarantinedUntil: z.string().optional(),
});

export type ClaimedTest = z.output<typeof testSchema>;

/** A run's folder whose checksums hold. All in it is still only its maker's word. */
export interface RunFolder {
  record: z.output<typeof recordSchema>;
  recipe: z.output<typeof recipeSchema>;
  tests: ClaimedTest[];
  patches: Patches;
  /** Only an export has one. */
  bundle: string | null;
  hashes: Record<string, string>;
}

export function edited(problem: string): Refusal {
  return new Refusal("RECORD_EDITED", {
    problem: `This folder is not as it was recorded: ${problem}.`,
    remedy: "Ask its maker for a fresh copy. Nothing was run.",
  });
}

async function checkedHashes(folder: string): Promise<Record<string, string>> {
  const list = readText(path.join(folder, EVIDENCE.checksums));
  if (list === null) {
    throw new Refusal("NOT_A_RUN_FOLDER", {
      problem: `${folder} is not a run's folder: it has no ${EVIDENCE.checksums}.`,
      remedy: "`fairgreen report ID` prints a run's folder, and `fairgreen report ID --export DIR` copies it.",
    });
  }
  const listed = new Map(
    [...list.matchAll(/^([0-9a-f]{64}) [ *](.+)$/gm)].map(([, hash = "", name = ""]) => [name, hash]),
  );
  // Only files that lie in the folder are read, whatever the list names.
  const present = globSync("**", { cwd: folder, followSymbolicLinks: false, ignore: [EVIDENCE.checksums] });
  const hashes: Record<string, string> = {};
  for (const name of present) hashes[name] = await sha256OfFile(path.join(folder, name));
  const wrong = [...new Set([...listed.keys(), ...present])].filter((name) => listed.get(name) !== hashes[name]);
  if (wrong.length > 0) throw edited(`${listSome(wrong)} changed, went missing or was added`);
  return hashes;
}

async function readParts(folder: string, hashes: Record<string, string>): Promise<RunFolder> {
  const fileOf = (name: string): string => {
    if (!hashes[name] || !lstat(path.join(folder, name))?.isFile()) throw edited(`${name} is missing`);
    return path.join(folder, name);
  };
  const readPatch = (name: string): Buffer =>
    Buffer.concat(partsOfPatch(name, hashes).map((part) => fs.readFileSync(fileOf(part))));
  const record = JSON.parse(fs.readFileSync(fileOf(EVIDENCE.record), "utf8"));
  requireKnownVersion("This run", Number(record.version), RUN_RECORD_VERSION);
  if (record.source === "import") {
    throw new Refusal("NOT_REPLAYABLE", {
      problem: "This run was imported, so it has no contract and no commands to run again.",
      remedy: "`fairgreen fix RUN` reproduces an imported run's failures here.",
    });
  }
  const tests: ClaimedTest[] = [];
  for await (const test of readJsonLines(fs.createReadStream(fileOf(EVIDENCE.tests))))
    tests.push(testSchema.parse(test));
  return {
    record: recordSchema.parse(record),
    recipe: recipeSchema.parse(JSON.parse(fs.readFileSync(fileOf(EVIDENCE.recipe), "utf8"))),
    patches: {
      contract: readPatch(EVIDENCE.contractPatch),
      judged: readPatch(EVIDENCE.patch),
    },
    bundle: hashes[EVIDENCE.bundle] ? fileOf(EVIDENCE.bundle) : null,
    tests,
    hashes,
  };
}

export async function readRunFolder(folder: string): Promise<RunFolder> {
  const parts = await readParts(folder, await checkedHashes(folder)).catch((error: unknown) => {
    if (error instanceof z.ZodError) throw edited(z.prettifyError(error));
    throw error instanceof SyntaxError ? edited(messageOf(error)) : error;
  });
  const { record, recipe } = parts;
  const namesSameTrees = record.tree === recipe.trees.judged && record.contract.tree === recipe.trees.contract;
  if (!namesSameTrees && recipe.withheld.length === 0) throw edited("its record and its recipe name different trees");
  return parts;
}
