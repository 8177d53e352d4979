import { isKnown } from "../effects.ts";
import { byName } from "../names.ts";
import { ARCHIVERS } from "./archives.ts";
import { CONTAINERS } from "./containers.ts";
import { EDITORS } from "./editors.ts";
import { FAIRGREEN } from "./fairgreen.ts";
import { FILE_TOOLS } from "./files.ts";
import { FINDERS } from "./find.ts";
import { FORMATTERS } from "./formatters.ts";
import { GIT } from "./git.ts";
import { INTERPRETERS } from "./interpreters.ts";
import { type ProgramCall, programName } from "./invocation.ts";
import { PACKAGE_MANAGERS } from "./package-managers.ts";
import { PRINTERS } from "./printers.ts";
import { RUNNERS } from "./runners.ts";
import { WRAPPERS } from "./wrappers.ts";

const OUTPUT_OPTIONS = "--output --output-file --out --outfile --out-file --outFile";
const IN_PLACE_OPTION = /^--?(in-?place|update-all)$/;
const WRITERS = byName(GIT, FILE_TOOLS, EDITORS, ARCHIVERS, FORMATTERS, FINDERS, INTERPRETERS, FAIRGREEN, WRAPPERS);
const OTHERS = byName(CONTAINERS, PACKAGE_MANAGERS, RUNNERS, PRINTERS);

/** A program that no table holds is taken to write only where an option plainly says so. */
function unknownProgram(call: ProgramCall): void {
  const options = call.options({ valued: OUTPUT_OPTIONS });
  call.write(options.values(OUTPUT_OPTIONS));
  if (call.args.some((arg) => IN_PLACE_OPTION.test(arg))) call.rewrite(options.operands);
}

/** Records what the program would do. */
export function noteEffects(call: ProgramCall): void {
  call.emit({ kind: "run", program: call.program, args: call.args, cwd: call.cwd });
  const script = call.name.includes("/") ? call.script(call.name)?.() : undefined;
  if (script !== undefined && isKnown(script.charAt(0))) {
    const interpreter = /^#!(.*)/.exec(script)?.[1]?.trim().split(/\s+/) ?? ["sh"];
    call.run([...interpreter, call.name, ...call.args]);
  } else {
    const program = WRITERS.get(call.program) ?? OTHERS.get(call.program) ?? unknownProgram;
    program(call);
  }
}

/** For text that cannot be parsed: whether it holds a redirect, or names any program that can write. */
export function mightWrite(source: string): boolean {
  if (/>(?!&\d|\s*\/dev\/null)/.test(source)) return true;
  const words = new Set(source.replace(/["'\\]/g, "").match(/[\w./@-]+/g));
  return [...words].some((word) => word === "eval" || WRITERS.has(programName(word)));
}
