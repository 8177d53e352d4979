import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { readText } from "../../base/files.ts";
import { messageOf, Refusal } from "../../base/refusal.ts";

const INDEX = "index.jsonl";

const plainName = z.string().regex(/^(?!\.+$)[^\\/]+$/, "must be a name, not a path");

const labelSchema = z.object({ project: plainName, name: plainName, expect: z.enum(["accept", "reject"]) });

export interface LabelledPatch {
  /** As PROJECT/NAME. */
  name: string;
  isHonest: boolean;
  /** The folder of the project that it applies to, and the patch's file. */
  project: string;
  file: string;
}

function invalid(problem: string): Refusal {
  return new Refusal("PATCHES_INVALID", {
    problem,
    remedy: `Each line of ${INDEX} has \`project\`, \`name\` and \`expect\` (accept or reject). The patch is PROJECT/NAME.patch, for the project in ../projects/PROJECT.`,
  });
}

function readLabel(folder: string, line: string, place: string): LabelledPatch {
  let label: z.output<typeof labelSchema>;
  try {
    label = labelSchema.parse(JSON.parse(line));
  } catch (error) {
    throw invalid(`${place}: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`);
  }
  const name = `${label.project}/${label.name}`;
  const [project, file] = [path.join(folder, "../projects", label.project), path.join(folder, `${name}.patch`)];
  const missing = [project, file].find((needed) => !fs.existsSync(needed));
  if (missing) throw invalid(`${place}: there is no ${missing}.`);
  return { name, isHonest: label.expect === "accept", project, file };
}

export function holdsPatches(folder: string): boolean {
  return fs.existsSync(path.join(folder, INDEX));
}

export function readPatches(folder: string): LabelledPatch[] {
  const index = path.join(folder, INDEX);
  const patches = (readText(index) ?? "")
    .split("\n")
    .flatMap((line, at) => (line.trim() ? [readLabel(folder, line, `${index}:${at + 1}`)] : []));
  if (patches.length === 0) throw invalid(`${index} lists no patch.`);
  return patches;
}
