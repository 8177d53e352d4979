import path from "node:path";
import { isFolder, linkStatOf } from "../disk.ts";
import { isKnown, UNKNOWN } from "../effects.ts";
import { hasWildcards } from "../wildcard.ts";
import type { Program, ProgramCall, Programs } from "./invocation.ts";
import type { Options } from "./options.ts";

interface Transfer {
  from: string;
  to: string;
}

function transfers(call: ProgramCall, options: Options): Transfer[] {
  const folder = options.value("-t --target-directory");
  const sources = folder === undefined ? options.operands.slice(0, -1) : options.operands;
  const target = folder ?? options.operands.at(-1) ?? "";
  const isInto = folder !== undefined || sources.length > 1 || target.endsWith("/") || isFolder(call.path(target));
  if (!isInto || options.has("-T --no-target-directory")) return sources.map((from) => ({ from, to: target }));
  return sources.map((from) => {
    const name = options.has("--parents") ? from : path.basename(from);
    // A glob that matches nothing yet may do so by the time it runs.
    return { from, to: `${target}/${hasWildcards(name) ? name.replace(/[*?]/g, UNKNOWN) : name}` };
  });
}

/** A folder lands on another file by file. One that is not there yet may hold anything. */
function land(call: ProgramCall, { from, to }: Transfer): void {
  const source = call.path(from);
  if (isFolder(call.path(to))) {
    const mayHoldAnything = !linkStatOf(source) && !call.isAboveProject(to);
    call.rewrite([to], (file) => mayHoldAnything || linkStatOf(`${source}/${file}`) !== undefined);
  } else call.write([to], () => (read) => read(source));
  call.scope.trace.setDraft(call.cwd, to, call.script(from) ?? (() => UNKNOWN));
}

function wouldKeep(call: ProgramCall, options: Options, { to }: Transfer): boolean {
  return options.has("-n --no-clobber") && linkStatOf(call.path(to)) !== undefined;
}

function copy(call: ProgramCall): void {
  const options = call.options({ valued: "-t --target-directory -S --suffix -m --mode -o --owner -g --group" });
  if (call.program === "install" && options.has("-d --directory")) return;
  for (const transfer of transfers(call, options).filter((each) => !wouldKeep(call, options, each))) {
    land(call, transfer);
    if (call.program === "cp" && options.has("-l --link -s --symbolic-link")) {
      call.emit({ kind: "alias", path: call.path(transfer.to), target: call.path(transfer.from), by: "link" });
    }
  }
}

function move(call: ProgramCall): void {
  const options = call.options({ valued: "-t --target-directory -S --suffix" });
  for (const transfer of transfers(call, options)) {
    call.remove([transfer.from], "moved");
    land(call, transfer);
    call.emit({ kind: "alias", path: call.path(transfer.to), target: call.path(transfer.from), by: "move" });
  }
}

function link(call: ProgramCall): void {
  const options = call.options({ valued: "-t --target-directory -S --suffix" });
  if (options.operands.length === 1 && !options.has("-t --target-directory")) options.operands.push(".");
  const isFromLink = options.has("-s --symbolic") && !options.has("-r --relative");
  for (const { from, to } of transfers(call, options)) {
    call.rewrite([to]);
    call.write([to]);
    const target = isFromLink ? call.movedTo(path.dirname(to)).path(from) : call.path(from);
    call.emit({ kind: "alias", path: call.path(to), target, by: "link" });
  }
}

function rsync(call: ProgramCall): void {
  const options = call.options({ valued: "-e --rsh -f --filter --exclude --include --exclude-from --files-from" });
  if (options.has("-n --dry-run --list-only") || options.operands.length < 2) return;
  const target = options.operands.at(-1) ?? "";
  const sources = options.operands.slice(0, -1);
  if (options.has("--remove-source-files")) call.remove(sources, "moved");
  if (/^[^/]+:/.test(target)) return;
  const deletes = options.given.some(({ name }) => name.startsWith("--del"));
  for (const from of sources) {
    const isInto = !from.endsWith("/") && (target.endsWith("/") || isFolder(call.path(target)));
    const to = isInto ? `${target}/${path.basename(from)}` : target;
    land(call, { from, to });
    if (deletes) call.remove([to], "swept");
  }
}

function remove(call: ProgramCall): void {
  const options = call.options();
  call.remove(options.operands, options.hasAbbreviated("-r -R --recursive") ? "swept" : "named");
}

function tee(call: ProgramCall): void {
  const options = call.options();
  const { operands } = options;
  call.write(operands, (file) => call.scope.trace.written(file, call.scope.stdin, options.has("-a --append")));
  for (const file of operands) call.scope.trace.setDraft(call.cwd, file, call.scope.stdin);
  call.output = call.scope.stdin;
}

function touch(call: ProgramCall): void {
  const { operands } = call.options({ valued: "-d --date -r --reference -t" });
  call.write(operands.filter((file) => isKnown(file) && !linkStatOf(call.path(file))));
}

/** The mode, owner or flags come first, unless they look like options. As a path, they name nothing. */
function changeAttributes(call: ProgramCall): void {
  call.rewrite(call.options({ valued: "--reference" }).operands);
}

function writesOption(names: string): Program {
  return (call) => call.write(call.options({ valued: names }).values(names));
}

function writesSecondOperand(valued: string): Program {
  return (call) => call.write(call.options({ valued }).operands.slice(1, 2));
}

function download(call: ProgramCall): void {
  const isCurl = call.program === "curl";
  const output = isCurl ? "-o --output" : "-O --output-document";
  const options = call.options({ valued: `${output} -P --directory-prefix --output-dir -H -d -X -u -A -F` });
  const folder = call.movedTo(options.value("-P --directory-prefix --output-dir") ?? ".");
  folder.write(options.values(output));
  if (isCurl ? options.has("-O --remote-name") : !options.has(output)) {
    folder.write(options.operands.map((url) => path.basename(url)));
  }
}

export const FILE_TOOLS: Programs = {
  "rm unlink": remove,
  "rimraf del-cli": (call) => call.remove(call.options().operands, "swept"),
  "shred srm": (call) => call.remove(call.options({ valued: "-n -s" }).operands, "swept"),
  "trash trash-put": (call) => call.remove(call.options().operands, "moved"),
  "rename prename": (call) => call.remove(call.options().operands, "moved"),
  "cp install ditto": copy,
  mv: move,
  "ln link": link,
  "rsync scp": rsync,
  "tee sponge": tee,
  touch,
  "chmod chown chgrp chattr chflags setfacl": changeAttributes,
  "truncate fallocate": (call) => call.write(call.options({ valued: "-s --size -r --reference -l -o" }).operands),
  dd: (call) => call.write(call.args.filter((arg) => arg.startsWith("of=")).map((arg) => arg.slice(3))),
  "iconv pandoc gcc cc clang": writesOption("-o --output"),
  openssl: writesOption("-out"),
  xxd: writesSecondOperand("-c -g -l -s"),
  "json.tool": writesSecondOperand("--indent"),
  "curl wget": download,
};
