import { isKnown } from "../effects.ts";
import { afterSed } from "../new-text.ts";
import { patchEffects } from "../patch.ts";
import type { Program, ProgramCall, Programs } from "./invocation.ts";

function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1] ?? "");
}

function sed(call: ProgramCall): void {
  const scriptOptions = "-e --expression -f --file";
  const options = call.options({ valued: `${scriptOptions} -l`, attached: "-i -I" });
  // BSD's `-i ''` leaves an empty operand.
  const operands = options.operands.filter(Boolean);
  const scripts = options.has(scriptOptions) ? options.values("-e --expression") : operands.splice(0, 1);
  const isPlain = !options.has("-n --quiet --silent -f --file");
  if (options.hasAbbreviated("-i -I --in-place"))
    call.write(operands, (file) => afterSed(file, isPlain ? scripts : []));
  else call.write(scripts.flatMap((script) => captures(script, /(?:^|[;{\d$/|#])[gpI ]{0,4}w +([^\s;}]+)$/gm)));
}

function awk(call: ProgramCall): void {
  const options = call.options({ valued: "-i --include -f --file -e --source -v -F" });
  const operands = [...options.operands];
  const [script = ""] = options.has("-f --file -e --source") ? options.values("-e --source") : operands.splice(0, 1);
  const isInPlace = options.values("-i --include").some((library) => library.startsWith("inplace"));
  if (isInPlace || /\bprint[^;}]{0,200}> *FILENAME\b(?! *")/.test(script)) call.write(operands);
  // Inside brackets, `>` compares.
  const targets = captures(script.replace(/\([^()]{0,200}\)/g, " "), /\bprint[^;}]{0,200}?>>? *("[^"]+"|\w+)/g);
  const variables = new Map(options.values("-v").map((setting) => setting.split("=", 2) as [string, string]));
  call.write(targets.map((target) => (target.startsWith('"') ? target.slice(1, -1) : (variables.get(target) ?? ""))));
  for (const command of captures(script, /\bsystem\("([^"]+)"\)/g)) call.runScript(command);
}

/** `ed`, `ex` and Vim write only if told to. Commands that cannot be read are taken to do so. */
function lineEditor(call: ProgramCall): void {
  const options = call.options({ valued: "-c --cmd -S -u -i -p" });
  const typed = call.args.filter((arg) => arg.startsWith("+")).map((arg) => arg.slice(1));
  const commands = [...options.values("-c --cmd"), ...typed, call.scope.stdin()].join("\n").replaceAll("|", "\n");
  const saves = /^[\d,$%: ]{0,20}(w|wq|wa|wqa|x|xa|write|update|exit)!? *$|ZZ|argdo|bufdo/im.test(commands);
  if (saves || commands.trim() === "" || !isKnown(commands) || options.has("-S")) call.write(options.operands);
  call.write(captures(commands, /^[\d,$%: ]{0,20}(?:wq?|write|sav|saveas)!? +(\S+)$/gim));
}

export function applyPatch(call: ProgramCall, patch: string, strip?: number): void {
  const isReversed = call.args.some((arg) => /^(-\w*R|--rev)/.test(arg));
  for (const effect of patchEffects(patch, call.cwd, strip))
    call.emit(isReversed && effect.kind === "write" ? { ...effect, text: undefined } : effect);
}

function patch(outer: ProgramCall): void {
  const options = outer.options({ valued: "-p --strip -i --input -d --directory -o --output -r -F -z -B" });
  if (options.has("--dry-run -C --check")) return;
  const call = outer.movedTo(options.value("-d --directory") ?? ".");
  const target = options.value("-o --output") ?? options.operands[0];
  if (target !== undefined) {
    call.write([target]);
    return;
  }
  const strip = options.value("-p --strip");
  const text = call.input(options.values("-i --input"))();
  if (options.has("-R --reverse") && !options.has("-i --input") && !isKnown(text)) {
    call.forbid("discard-changes", "`patch -R` would take back changes that the gate cannot see.");
  }
  applyPatch(call, text, strip === undefined ? undefined : Number(strip));
}

function inPlaceWith(flags: string): Program {
  return (call) => {
    const options = call.options();
    if (options.has(flags)) call.write(options.operands);
  };
}

export const EDITORS: Programs = {
  "sed gsed": sed,
  "awk gawk mawk nawk": awk,
  "ed red ex vi vim nvim": lineEditor,
  "nano pico emacs dos2unix unix2dos recode": (call) => call.write(call.options().operands),
  sd: (call) => call.write(call.options().has("-p --preview") ? [] : call.options().operands.slice(2)),
  "yq tomlq": inPlaceWith("-i --inplace --in-place"),
  json: (call) => call.write(call.options().has("-I --in-place") ? call.options({ valued: "-f" }).values("-f") : []),
  "patch gpatch": patch,
  "apply_patch applypatch": (call) => applyPatch(call, call.args[0] ?? call.scope.stdin()),
};
