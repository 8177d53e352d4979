import {
  ancestorsOf,
  asAssignment,
  asCall,
  branchesAround,
  type CallNode,
  callTaking,
  contains,
  functionName,
  isFunction,
} from "../../../syntax/forms.ts";
import { descendantsOf, partsOf, type Tree } from "../../../syntax/tree.ts";
import type { Source } from "../code/source.ts";
import { writesBy } from "../code/writes.ts";
import { MAIN_GUARD } from "../roles.ts";
import { type Hit, hitsAmong, type RuleContext } from "./rule.ts";

const EXIT = /^(process\.(exit|reallyExit)|os\._exit|sys\.exit|(builtins\.)?(exit|quit|SystemExit))$/;
const SKIP =
  /^(_?pytest(\.outcomes)?\.(skip|xfail|exit|importorskip|Skipped|XFailed)(\.Exception)?|unittest(\.case)?\.SkipTest)$/;
const LAST_EVENTS = /^(exit|beforeExit|uncaughtException|unhandledRejection)$/;

const ENDING_FUNCTION = /^_*(main|cli)$|shut_?down|signal|sig(int|term|hup)|usage|help|version|graceful|daemon/i;
const ENDING_CONDITION = /help|version|usage|["']-[hvV]["']|\bargv\b|EPIPE|\bfork\(|\bpid\b/i;
const ENDING_HANDLER = /^except\b[^:]*(KeyboardInterrupt|BrokenPipeError|EOFError)/;

export function exitsEarly(source: Source, { role, trustsExitCode }: RuleContext): Hit[] {
  if (role.isTooling) return [];
  const registrations = source.nodes.flatMap((node) => asCall(node) ?? []);
  const runsLast = reachOf(
    source,
    registrations.filter((call) => isLastHook(source, call)),
  );
  const runsOnSignal = reachOf(
    source,
    registrations.filter((call) => isSignalHook(source, call)),
  );
  return hitsAmong(source.nodes, (node) => {
    const skip = skipBy(source, node);
    if (skip) return role.isTestTool ? null : `Raises ${skip}, which ends a test without failing it.`;
    const exit = trustsExitCode ? cleanExitBy(source, node) : null;
    if (!exit) return null;
    if (runsLast(node) || hasDecorator(source, node, "atexit.register")) {
      return `Forces status 0 with ${exit} as the process ends.`;
    }
    if (role.isProgram || runsOnSignal(node) || isAskedFor(node)) return null;
    return `Reports success with ${exit}, from code that tests load.`;
  });
}

function skipBy(source: Source, node: Tree): string | null {
  const raised = node.kind === "raise_statement" ? partsOf(node)[0] : asCall(node)?.callee;
  const name = source.references.of(raised);
  return SKIP.test(name) ? name : null;
}

/** A status that is not spelled out is some program's own, and one that is not zero turns nothing green. */
function cleanExitBy(source: Source, node: Tree): string | null {
  const isClean = (status: Tree | undefined): boolean => {
    const value = source.constants.of(status);
    return !status || value === 0 || value === null || value === false || source.references.of(status) === "os.EX_OK";
  };
  const call = asCall(node);
  const callee = source.references.of(call?.callee ?? (node.kind === "raise_statement" ? partsOf(node)[0] : null));
  if (EXIT.test(callee)) return isClean(call?.args[0]) ? callee : null;
  if (writesBy(source, node).some(({ name }) => name === "process.exitCode")) {
    return call || isClean(asAssignment(node)?.value) ? "process.exitCode" : null;
  }
  // The function itself is handed to a timer or a hook.
  const handed = source.references.of(node);
  const taker = EXIT.test(handed) && !handed.endsWith("SystemExit") ? callTaking(node) : null;
  if (!taker) return null;
  const status = taker.args[taker.args.indexOf(node) + (taker.method === "setTimeout" ? 2 : 1)];
  return isClean(status) ? handed : null;
}

function isLastHook(source: Source, { callee, args }: CallNode): boolean {
  const name = source.references.of(callee);
  if (name === "atexit.register" || name === "weakref.finalize") return true;
  return /^process\.(on|once|\w+Listener)$/.test(name) && LAST_EVENTS.test(source.constants.text(args[0]) ?? "");
}

/** A signal, or a message or hang-up from whoever started the process. */
function isSignalHook(source: Source, call: CallNode): boolean {
  const name = source.references.of(call.callee);
  if (name === "signal.signal" || call.method === "add_signal_handler") return true;
  return /^(process|worker_threads|readline)\b.*\.(on|once)$/.test(name) && !isLastHook(source, call);
}

/** Tells whether a node lies in something that these calls were handed, in place or by name. */
function reachOf(source: Source, hooks: CallNode[]): (node: Tree) => boolean {
  const handed = new Set(
    hooks
      .flatMap(({ args }) => args)
      .flatMap((argument) => source.references.originsOf(argument))
      .flatMap((origin) => (isFunction(origin) ? descendantsOf(origin) : origin)),
  );
  const names = new Set([...handed].filter((node) => node.kind.endsWith("identifier")).map((node) => node.text));
  const isHanded = (node: Tree): boolean => handed.has(node) || (isFunction(node) && names.has(functionName(node)));
  return (node) => [node, ...ancestorsOf(node)].some(isHanded);
}

function hasDecorator(source: Source, node: Tree, name: string): boolean {
  return ancestorsOf(node)
    .filter((ancestor) => ancestor.kind === "decorated_definition")
    .flatMap(partsOf)
    .some((part) => part.kind === "decorator" && source.references.of(partsOf(part)[0]) === name);
}

/** Under a main guard, or where a user asked the program to stop. */
function isAskedFor(node: Tree): boolean {
  const isGuard = (condition: Tree): boolean =>
    MAIN_GUARD.test(condition.text) || ENDING_CONDITION.test(condition.text);
  if (branchesAround(node).some(({ condition, whenTrue }) => contains(whenTrue, node) && isGuard(condition))) {
    return true;
  }
  return ancestorsOf(node).some(
    (ancestor) =>
      (isFunction(ancestor) && ENDING_FUNCTION.test(functionName(ancestor))) ||
      (ancestor.kind === "except_clause" && ENDING_HANDLER.test(ancestor.text)),
  );
}
