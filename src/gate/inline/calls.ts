import { isKnown, UNKNOWN } from "../effects.ts";
import type { Invocation } from "../programs/invocation.ts";
import { isAmong } from "../programs/options.ts";
import { flatText, inside, isMark, type Language, splitAt, type Token, tokenize } from "./tokens.ts";
import { type Context, chainValue, evaluate } from "./values.ts";

/** A call in an inline program. */
interface Site {
  name: string;
  /** The paths that it acts on, in order. A path object's own comes first. */
  paths: string[][];
  args: Token[][];
}

/** An expression longer than this is no path. */
const MAX_EXPRESSION = 60;
const FILE_MODULES = "os fs fsp promises fse shutil File FileUtils IO Deno Bun";
const ENDS_EXPRESSION = "or and if unless for do die";

/** A path of which nothing is known is left to the check after the call. */
function named(paths: string[] = []): string[] {
  return paths.filter((file) => /[^\uFFFF/]/.test(file));
}

function open({ paths, args }: Site, { call, language }: Context): void {
  if (language === "perl") {
    for (const spec of paths[1] ?? []) {
      const [mode] = /^\s*(\+?>>?|\+<)\s*/.exec(spec) ?? [];
      if (mode) call.write(named(paths[2] ?? [spec.slice(mode.length)]));
    }
    return;
  }
  const isMode = (text: string): boolean => /^(?=.*[wax+])[rwaxbts+]{1,3}$/.test(text);
  const writes = paths.slice(1).flat().some(isMode) || /O_(WRONLY|RDWR|TRUNC)/.test(flatText(args.flat()));
  if (writes) call.write(named(paths[0]));
}

function remove({ name, paths, args }: Site, { call }: Context): void {
  const sweeps = /tree|^rm_r|^removeSync|^emptyDir/.test(name) || flatText(args.flat()).includes("recursive");
  const files = named(name === "unlink" || name === "delete" ? paths.flat() : paths[0]);
  call.remove(sweeps ? files.filter((file) => isKnown(file.charAt(0))) : files, sweeps ? "swept" : "named");
}

function transfer(...command: string[]): (site: Site, context: Context) => void {
  return ({ paths: [sources = [], targets = []] }, { call }) => {
    if (command[0] === "mv") call.remove(named(sources), "moved");
    for (const target of named(targets)) call.run([...command, "--", sources[0] ?? UNKNOWN, target]);
  };
}

function spawn({ paths, args }: Site, context: Context): void {
  const folder = args.find((arg) => arg[0]?.text === "cwd");
  const cwd = folder && evaluate(folder, context)[0];
  const wordLists = args.filter((arg) => arg[0]?.text !== "{" && !isMark(arg[1], "=", ":"));
  const words = wordLists.flatMap((arg) => evaluate(arg, context)).filter((word, at) => at === 0 || word !== UNKNOWN);
  if (wordLists.some((arg) => inside(arg[0], "[")) || !/\s/.test(words[0] ?? "")) context.call.run(words, { cwd });
  else for (const script of paths[0] ?? []) context.call.runScript(script, { cwd });
}

const write = ({ paths }: Site, { call }: Context): void => call.write(named(paths[0]));

/** A name that ends in `?` is common on other objects, so it counts only on a file module. */
const SINKS: Record<string, (site: Site, context: Context) => void> = {
  "open openSync fopen new?": open,
  "write? binwrite writeFile writeFileSync appendFile appendFileSync createWriteStream outputFileSync": write,
  "writeTextFile writeTextFileSync write_text write_bytes file_put_contents write_file": write,
  "truncate truncateSync chmod chmodSync": write,
  "input FileInput": (site, context) => flatText(site.args.flat()).includes("inplace") && write(site, context),
  "unlink unlinkSync remove? removeSync delete? rm rmSync rmdirSync rm_f rm_r rm_rf rmtree remove_tree": remove,
  "copy copy2 copyfile copyFile copyFileSync cp symlink symlinkSync": transfer("cp"),
  "copytree cpSync copySync cp_r": transfer("cp", "-T"),
  "rename renameSync move moveSync mv replace?": transfer("mv"),
  "system popen Popen run call check_call check_output getoutput shell_exec": spawn,
  "exec execSync execFile execFileSync spawn spawnSync": spawn,
  chdir: ({ paths }, context) => Object.assign(context, { call: context.call.movedTo(paths[0]?.[0] ?? UNKNOWN) }),
};

/** The tokens from `start` to the end of the expression. */
function expressionFrom(tokens: Token[], start: number, stopAtComma: boolean): Token[] {
  const rest = tokens.slice(start, start + MAX_EXPRESSION);
  const end = rest.findIndex(
    (token) =>
      isMark(token, ";", "\n", "|", "&", ...(stopAtComma ? [",", ":"] : [])) ||
      (token.kind === "name" && isAmong(ENDS_EXPRESSION, token.text)) ||
      inside(token, "{") !== undefined,
  );
  return end === -1 ? rest : rest.slice(0, end);
}

/** The chain before the dot that precedes `at`. */
function receiverOf(tokens: Token[], at: number): Token[] {
  if (!isMark(tokens[at - 1], ".")) return [];
  let start = at - 2;
  while (start > at - MAX_EXPRESSION) {
    const before = tokens[start - 1];
    if (isMark(before, ".")) start -= 2;
    else if (tokens[start]?.kind === "group" && before?.kind === "name" && !isAmong("with in await", before.text))
      start -= 1;
    else break;
  }
  return tokens.slice(Math.max(0, start), at - 1);
}

function readCall(tokens: Token[], at: number, name: string, context: Context): void {
  const receiver = receiverOf(tokens, at);
  const owner =
    receiver.at(-1)?.text === "(" ? flatText(receiver).replace(/.*[ :]/s, "") : (receiver.at(-1)?.text ?? "");
  const names = Object.keys(SINKS).find(
    (key) => isAmong(key, name) || (isAmong(FILE_MODULES, owner) && isAmong(key, `${name}?`)),
  );
  if (names === undefined || tokens[at - 1]?.text === "def") return;
  const needsBrackets = context.language === "python" || context.language === "javascript";
  const written = inside(tokens[at + 1], "(") ?? (needsBrackets ? undefined : expressionFrom(tokens, at + 1, false));
  if (written === undefined) return;
  const args = splitAt(written, ",");
  const own = isAmong(FILE_MODULES, owner) ? undefined : chainValue(receiver, context);
  // A regex's `exec` runs no command.
  if (SINKS[names] === spawn && (own || (isMark(tokens[at - 1], ".") && receiver[0]?.kind === "mark"))) return;
  const paths = args.map((arg) => evaluate(arg, context));
  SINKS[names]?.({ name, paths: own ? [own, ...paths] : paths, args }, context);
}

function readBinding(tokens: Token[], at: number, name: string, context: Context): void {
  const next = tokens[at + 1];
  const isLoop =
    next?.kind === "name" && isAmong("in of", next.text) && isAmong("for const let var", tokens[at - 1]?.text ?? "");
  if (isLoop || (isMark(next, "=") && !isMark(tokens[at - 1], "."))) {
    context.variables.set(name, evaluate(expressionFrom(tokens, at + 2, true), context));
  } else if (isAmong("forEach map each", name) && next?.kind === "group") {
    const parameter = /[\w$]+/.exec(flatText(next.tokens.slice(0, 3)).replace(/^(async|function) /, ""))?.[0];
    if (parameter) context.variables.set(parameter, chainValue(receiverOf(tokens, at), context) ?? [UNKNOWN]);
  }
}

function readTokens(tokens: Token[], context: Context): void {
  for (const [at, token] of tokens.entries()) {
    if (token.kind === "group") readTokens(token.tokens, context);
    else if (token.kind === "name") {
      readCall(tokens, at, token.text, context);
      readBinding(tokens, at, token.text, context);
    } else if (token.kind === "string" && token.quote === "`" && isAmong("perl ruby php", context.language)) {
      context.call.runScript(token.text);
    }
  }
}

/** Finds the calls that write, remove or run something, and the paths that plain assignments give them. */
export function readInlineCode(call: Invocation, program: { language: Language; code: string; args: string[] }): void {
  const { language, code, args } = program;
  call.scope.trace.spend(1, code.length);
  const endings = [...code.matchAll(/\bends_?with\??\(["']([\w.]+)["']\)/gi)].map((match) => match[1] ?? "");
  const variables = new Map([["__dirname", [call.cwd]]]);
  readTokens(tokenize(code, language), { call, language, variables, args, endings });
}
