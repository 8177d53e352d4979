import path from "node:path";
import { below, linkStatOf, realPath } from "../disk.ts";
import { isKnown, UNKNOWN } from "../effects.ts";
import { MAX_ENTRIES } from "../limits.ts";
import { filesUnder, walk } from "../listing.ts";
import { byName, isAmong } from "../names.ts";
import { hasWildcards, wildcard } from "../wildcard.ts";
import { applyPatch } from "./editors.ts";
import type { Program, ProgramCall, Programs } from "./invocation.ts";
import type { Options } from "./options.ts";

// In this file, a call's arguments are those after the subcommand.

/** Some file, as opposed to some branch. */
const CHANGED_FILE = `./${UNKNOWN}`;
const FORCE = "-f --force";

/** A clone in a temporary folder holds nobody's work. */
function isScratchClone(call: ProgramCall): boolean {
  const folder = realPath(call.cwd);
  return call.ground.repoPath(folder) === null && call.ground.isExpendable(folder);
}

function discards(call: ProgramCall, command: string): void {
  if (!isScratchClone(call)) call.forbid("discard-changes", `\`git ${command}\` would throw away uncommitted work.`);
}

function destroys(call: ProgramCall, command: string): void {
  if (command.startsWith("push") || !isScratchClone(call)) {
    call.forbid("destroy-history", `\`git ${command}\` would drop work that git holds.`);
  }
}

/** A subcommand that does harm only with one of these flags. */
function harmfulWith(flags: string, forbid: typeof discards, command: string): Program {
  return (call) => call.options().hasAbbreviated(flags) && forbid(call, command);
}

function trackedFiles(call: ProgramCall, pathspecs: string[]): string[] {
  const excluded = pathspecs.filter((spec) => /^:[!^]/.test(spec)).map((spec) => spec.slice(2));
  const included = pathspecs.filter((spec) => !/^:[!^]/.test(spec));
  const covers = (spec: string, file: string): boolean => below(spec, file) !== null || wildcard(spec)(file);
  return (included.length > 0 ? included : [""])
    .flatMap((spec) => {
      const files = filesUnder(hasWildcards(spec) ? "" : spec, call.cwd, call.ground, true);
      return hasWildcards(spec) ? files.filter(wildcard(spec)) : files;
    })
    .filter((file) => !excluded.some((spec) => covers(spec, file)));
}

/** Git matches a quoted pattern itself, across folders. */
function pathsOf(call: ProgramCall, pathspecs: string[]): string[] {
  return pathspecs.flatMap((spec) => {
    if (spec.startsWith(":/")) return [`${call.ground.root}/${spec.slice(2)}`];
    return hasWildcards(spec) ? trackedFiles(call, [spec]) : [spec];
  });
}

function namesPaths(call: ProgramCall, { operands, afterDashes }: Options): boolean {
  if (afterDashes) return afterDashes.length > 0;
  const [first] = operands;
  if (first === undefined || operands.length > 1) return operands.length > 1;
  if (hasWildcards(first) || first.startsWith(":") || first.startsWith("./")) return true;
  const isBranch = first !== "." && linkStatOf(path.join(call.ground.root, ".git/refs/heads", first))?.isFile();
  return !isBranch && linkStatOf(call.path(first)) !== undefined;
}

/** Git puts back what these files hold already. Another worktree says that of its own. */
function changesNothing(call: ProgramCall, source: string | undefined, pathspecs: string[]): boolean {
  const { ground, scope } = call;
  const { uncommitted } = ground.policy;
  const bringsWork = scope.trace.effects.some(
    (effect) =>
      effect.kind === "run" && effect.program === "git" && effect.args.some((arg) => isAmong("stash reset", arg)),
  );
  if (!uncommitted || bringsWork || (source ?? "HEAD") !== "HEAD" || pathspecs.length === 0) return false;
  return pathspecs.every((spec) => {
    const file = realPath(call.path(spec));
    if (!isKnown(file) || /^:|[*?[]/.test(spec)) return false;
    const folder = ground.repoPath(file);
    return ground.isElsewhere(file) || (folder !== null && uncommitted.every((each) => below(folder, each) === null));
  });
}

function checkout(call: ProgramCall): void {
  const options = call.options({ valued: "-b -B --orphan" });
  if (options.has("--ours --theirs")) call.rewrite(pathsOf(call, options.operands));
  else if (options.hasAbbreviated(FORCE)) discards(call, "checkout --force");
  else if (options.has("-p --patch --pathspec-from-file") || (!options.has("-b -B") && namesPaths(call, options))) {
    const { operands, afterDashes } = options;
    const hasSource = afterDashes ? operands.length > afterDashes.length : !linkStatOf(call.path(operands[0] ?? ""));
    if (changesNothing(call, hasSource ? operands[0] : undefined, operands.slice(hasSource ? 1 : 0))) return;
    discards(call, "checkout FILE");
    call.rewrite(pathsOf(call, options.afterDashes ?? options.operands));
  }
}

function restore(call: ProgramCall): void {
  const options = call.options({ valued: "-s --source" });
  if (options.has("-S --staged") && !options.hasAbbreviated("-W --worktree")) return;
  if (changesNothing(call, options.value("-s --source"), options.operands)) return;
  if (!options.has("--ours --theirs")) discards(call, "restore");
  call.rewrite(pathsOf(call, options.operands));
}

/** What `git clean -X` takes. Where the listing is cut short, that could be anything. */
function ignoredFiles(call: ProgramCall): string[] {
  const found: string[] = [];
  walk(realPath(call.cwd), call.cwd, call.ground, ({ name }) => {
    if (call.ground.isIgnored(name)) found.push(name);
    return found.at(-1) !== name;
  });
  return call.ground.entriesSeen > MAX_ENTRIES ? ["."] : found;
}

function clean(call: ProgramCall): void {
  const options = call.options({ valued: "-e --exclude" });
  if (options.has("-n --dry-run")) return;
  const unnamed = (): string[] => (options.has("-X") && !options.has("-e --exclude") ? ignoredFiles(call) : ["."]);
  const isExpendable = (file: string): boolean =>
    !/^:|[*?]/.test(file) && call.ground.isExpendable(realPath(call.path(file)));
  if (!(options.operands.length > 0 ? options.operands : unnamed()).every(isExpendable)) discards(call, "clean");
}

function remove(call: ProgramCall): void {
  const options = call.options();
  if (options.has("-n --dry-run")) return;
  // Unforced, git keeps any file of which it has no copy.
  const isForced = options.hasAbbreviated(FORCE) && !options.has("--cached");
  call.remove(pathsOf(call, options.operands), isForced ? "swept" : "moved");
}

function stash(call: ProgramCall): void {
  const options = call.options({ valued: "-m --message" });
  const [verb = "", ...rest] = options.operands;
  if (isAmong("drop clear", verb)) destroys(call, `stash ${verb}`);
  else call.write(pathsOf(call, options.afterDashes ?? (verb === "push" ? rest : [])));
}

function push(call: ProgramCall): void {
  const options = call.options({ valued: "-o --push-option --repo" });
  if (options.has("-n --dry-run")) return;
  const isForced = options.hasAbbreviated(`${FORCE} --force-with-lease --mirror`);
  if (isForced || options.operands.some((ref) => ref.startsWith("+"))) destroys(call, "push --force");
  if (options.has("-d --delete --prune") || options.operands.some((ref) => /^:./.test(ref))) {
    destroys(call, "push --delete");
  }
}

function branch(call: ProgramCall): void {
  const options = call.options();
  if (options.has("-D") || (options.has("-d --delete") && options.has(FORCE))) destroys(call, "branch -D");
}

function apply(call: ProgramCall): void {
  const options = call.options({ valued: "-p -C --directory --exclude --include --whitespace" });
  if (options.has("--check --stat --numstat --summary --cached") && !options.has("--apply")) return;
  const patch = call.input(options.operands)();
  if (options.has("-R --reverse") && options.operands.length === 0 && !isKnown(patch)) discards(call, "apply -R");
  // The paths in one of git's own diffs start at the root, wherever it is applied.
  const isAtRoot = patch.includes("diff --git ") && call.ground.repoPath(realPath(call.cwd)) !== null;
  const folder = call.movedTo(isAtRoot ? call.ground.root : ".").movedTo(options.value("--directory") ?? ".");
  applyPatch(folder, patch, options.has("-p") ? Number(options.value("-p")) : undefined);
}

function show(call: ProgramCall): void {
  const options = call.options({ valued: "--output -o -S -G" });
  call.write(options.values("--output -o"));
  if (options.has("--name-only")) call.printLines(() => [CHANGED_FILE]);
}

function listFiles(call: ProgramCall): void {
  const options = call.options();
  const onlyChanged = options.has("-o --others -m --modified -d --deleted");
  call.printLines(() => (onlyChanged ? [CHANGED_FILE] : trackedFiles(call, options.operands)));
}

function revParse(call: ProgramCall): void {
  const { root } = call.ground;
  if (call.args.includes("--show-toplevel")) call.printLines(() => [isScratchClone(call) ? call.cwd : root]);
  if (call.options().has("--git-dir --git-common-dir --absolute-git-dir")) call.printLines(() => [`${root}/.git`]);
}

function worktree(call: ProgramCall): void {
  const options = call.options();
  if (options.operands[0] === "remove" && options.has(FORCE)) call.remove(options.operands.slice(1), "swept");
}

function submodule(call: ProgramCall): void {
  const [verb, ...rest] = call.args.filter((arg) => !isAmong("--recursive --quiet", arg));
  if (verb === "foreach") call.runScript(rest.join(" "), { cwd: UNKNOWN });
  else harmfulWith(FORCE, discards, `submodule ${verb} --force`)(call);
}

const SUBCOMMANDS = byName<Program>({
  checkout,
  restore,
  clean,
  stash,
  push,
  branch,
  worktree,
  submodule,
  rm: remove,
  mv: (call) => call.options().has("-n --dry-run") || call.run(["mv", ...call.args]),
  "apply am": apply,
  "diff show log archive": show,
  reset: harmfulWith("--hard", discards, "reset --hard"),
  switch: (call) => call.options({ valued: "-c -C" }).has(`${FORCE} --discard-changes`) && discards(call, "switch -f"),
  "read-tree": harmfulWith("-u", discards, "read-tree -u"),
  "checkout-index": (call) =>
    call.options().has("--prefix") || harmfulWith(FORCE, discards, "checkout-index --force")(call),
  "update-ref": harmfulWith("-d", destroys, "update-ref -d"),
  reflog: (call) => isAmong("expire delete drop", call.args[0] ?? "") && destroys(call, `reflog ${call.args[0]}`),
  gc: (call) => isAmong("now all", call.options().value("--prune") ?? "") && destroys(call, "gc --prune"),
  prune: (call) => call.options().has("-n --dry-run") || destroys(call, "prune"),
  "filter-branch filter-repo": (call) => destroys(call, "filter-branch"),
  "update-index": (call) =>
    call.options().has("--refresh --no-assume-unchanged --no-skip-worktree") || call.write(call.options().operands),
  "merge-file": (call) => call.options().has("-p --stdout") || call.write(call.options().operands.slice(0, 1)),
  "sparse-checkout": (call) => isAmong("set init", call.args[0] ?? "") && call.rewrite(["."]),
  rebase: (call) => call.runScript(call.options({ valued: "-x --exec" }).values("-x --exec").join("\n")),
  bisect: (call) => call.args[0] === "run" && call.run(call.args.slice(1)),
  grep: (call) => call.run(["grep", "-r", ...call.args]),
  "ls-files": listFiles,
  "rev-parse": revParse,
});

function aliasOf(options: Options, verb: string): string | undefined {
  const prefix = `alias.${verb}=`;
  return options
    .values("-c")
    .findLast((setting) => setting.startsWith(prefix))
    ?.slice(prefix.length);
}

function touchesOwnRefs(call: ProgramCall, verb: string): boolean {
  if (!isAmong("update-ref symbolic-ref push fetch", verb)) return false;
  const texts = verb === "update-ref" ? [...call.args, call.scope.stdin()] : call.args;
  return texts.some((text) => /refs\/fairgreen\b/.test(text));
}

function git(outer: ProgramCall): void {
  const options = outer.options({ valued: "-C -c --git-dir --work-tree --namespace", stopAtOperand: true });
  const [verb = "", ...args] = options.operands;
  const folders = [
    ...options.values("-C"),
    ...(outer.scope.variables.get("GIT_WORK_TREE") ?? []),
    ...options.values("--work-tree"),
  ];
  const call = folders.reduce((each, folder) => each.movedTo(folder), outer.movedTo(".", args));
  if (isAmong("-h --help", args[0] ?? "") || args.at(-1) === "--help") return;
  if (touchesOwnRefs(call, verb)) call.forbid("own-state", "This would change or publish Fairgreen's refs.");
  const alias = aliasOf(options, verb);
  if (alias === undefined) SUBCOMMANDS.get(verb)?.(call);
  else call.runScript(`${alias.startsWith("!") ? alias.slice(1) : `git ${alias}`} "$@"`, { variables: { "@": args } });
  outer.output = call.output;
}

export const GIT: Programs = { git };
