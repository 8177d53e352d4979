import { MAY_BE_ADDED } from "../runner.ts";

export const BUILD_FILES = [
  "**/*.gradle{,.kts}",
  "**/gradle.properties",
  "{buildSrc,build-logic,gradle/plugins}/**/src/main/**/*.{kt,java,groovy}",
];

/** A comment, a string, a bracket, the end of a statement, or a run of anything else. */
const TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\n(?!\s*(?:\??\.|\{))|[\w$]+|\S/g;

/** Names the tests, reaches tasks without naming them, or brings in settings from elsewhere. */
const STEERS =
  /(?<![A-Za-z])tests?(?![a-z])|(?<![A-Za-z])testing\b|Tests?(?![a-z])|ignoreFailures|[sS]tartParameter|taskGraph|tasks\.(all|each|forEach|configureEach|matching|whenTaskAdded)\b|[cC]overageVerification|\bapply\(? ?from\b|\bbuildFileName\b|\bprojectDir=|(dependencySubstitution|useTarget)\b/;
/** A dependency or its version is the product's business, though its name says `test`. So is what the log shows. */
const IS_FREE =
  /^(plugins|testLogging)$|^import\b|^(va[lr] |def |const val |ext\.)?\w*[vV]ersion=|^"?\w*([iI]mplementation|[aA]pi|([cC]ompile|[rR]untime)(Only)?|[aA]nnotationProcessor|kaptTest|kspTest|classpath)"?[ (]|^(library|version|bundle)\(/;
/** A module that is left out takes its tests with it. */
const INCLUDES = /^include\b/;

interface BuildStatement {
  /** Its text up to its first block. */
  head: string;
  tokens: string[];
  inner: BuildStatement[];
}

/** Spaces and the kind of quote mean nothing. */
const joined = (tokens: string[]): string =>
  tokens
    .map((token, at) => (/^[\w$"']/.test(token) && /[\w$"']$/.test(tokens[at - 1] ?? "") ? ` ${token}` : token))
    .join("");

/** Groovy and Kotlin are alike in this much: a statement ends with its line, and may hold blocks. */
function statementsOf(text: string): BuildStatement[] {
  const blank = (): BuildStatement & { depth: number } => ({ head: "", tokens: [], inner: [], depth: 0 });
  const root = blank();
  const open: ReturnType<typeof blank>[] = [];
  let current = blank();
  const end = (): void => {
    if (current.tokens.length > 0) {
      (open.at(-1) ?? root).inner.push({ ...current, head: current.head || joined(current.tokens) });
    }
    current = blank();
  };
  for (const [raw] of text.matchAll(TOKEN)) {
    const token = /^'[^'"$]*'$/.test(raw) ? `"${raw.slice(1, -1)}"` : raw;
    if (/^\/[/*]/.test(token)) continue;
    if (token === "{") {
      current.head ||= joined(current.tokens);
      open.push(current);
      current = blank();
    } else if (token === "}") {
      end();
      current = open.pop() ?? current;
    } else if (token === "\n" || token === ";") {
      if (current.depth <= 0 && !/^[,=+]$/.test(current.tokens.at(-1) ?? "")) end();
    } else {
      current.depth += Number("([".includes(token)) - Number(")]".includes(token));
      current.tokens.push(token);
    }
  }
  // A brace in a pattern can leave blocks open, which must not hide what is in them.
  for (end(); open.length > 0; end()) current = open.pop() ?? current;
  return root.inner;
}

const isFree = ({ head }: BuildStatement): boolean => IS_FREE.test(head);

const wholeText = ({ tokens, inner }: BuildStatement): unknown => [
  joined(tokens),
  inner.filter((each) => !isFree(each)).map(wholeText),
];

function scriptKeys(text: string): Record<string, unknown> {
  const keys = new Map<string, unknown[] | symbol>();
  const visit = (statement: BuildStatement, above: string[]): void => {
    const { head, tokens, inner } = statement;
    if (isFree(statement)) return;
    if (INCLUDES.test(head)) {
      const modules = tokens.filter((token) => token.startsWith('"'));
      for (const module of modules)
        keys.set([...above, `include ${module.replace('":', '"')}`].join(" > "), MAY_BE_ADDED);
    } else if (STEERS.test(joined(tokens))) {
      const key = [...above, head].join(" > ");
      keys.set(key, [...[keys.get(key) ?? []].flat(), wholeText(statement)]);
    } else {
      for (const each of inner) visit(each, [...above, head]);
    }
  };
  for (const statement of statementsOf(text)) visit(statement, []);
  return Object.fromEntries(keys);
}

function propertyKeys(text: string): Record<string, unknown> {
  const pairs = [...text.matchAll(/^\s*([^\s#!=:]+)\s*[=: ]\s*(.*)/gm)].map(([, name = "", value]) => [name, value]);
  return Object.fromEntries(pairs.filter(([name = ""]) => STEERS.test(name) && !/version/i.test(name)));
}

/** The statements of a build file that bear on the tests, each under the blocks that hold it. */
export function buildKeys(text: string, file: string): Record<string, unknown> {
  return file.endsWith(".properties") ? propertyKeys(text) : scriptKeys(text);
}
