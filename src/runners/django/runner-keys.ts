import type { Build, TestKeys } from "../runner.ts";

const MAY_HOLD_KEYS = /TEST_RUNNER|Runner\b|test_labels/;
const TOKEN = /("""|''')[\s\S]*?\1|(["'])(?:\\.|(?!\2).)*\2|#.*|\\\n|\n[ \t]*|\w+|\S/g;

const SETS_RUNNER = /^(?!def |class )(?:[^(]*[ .:=])?(?:TEST_RUNNER(?::[^=]+)?|\w+(?:\(\))?\["TEST_RUNNER"\])\+?=(?!=)/;
/** Django's own runner, the usual packages' and any class that takes its place. */
const IS_RUNNER = /^class \w+\([^)]*(Discover|TestSuite|XMLTest)Runner\b|def run_tests\(self,test_labels\b/;

interface Statement {
  indent: number;
  text: string;
}

/** Python's logical lines, without what a formatter may change and without docstrings. */
function statementsOf(source: string): Statement[] {
  const statements: Statement[] = [];
  let depth = 0;
  for (const [token] of `\n${source.replaceAll("\r", "")}`.matchAll(TOKEN)) {
    const last = statements.at(-1);
    if (token.startsWith("\n") && depth <= 0) statements.push({ indent: token.length, text: "" });
    if (!last || /^(#|\\?\n|"""|''')/.test(token)) continue;
    depth += Number(/^[([{]$/.test(token)) - Number(/^[)\]}]$/.test(token));
    if (/^[)\]}]$/.test(token)) last.text = last.text.replace(/,$/, "");
    last.text += (/\w$/.test(last.text) && /^\w/.test(token) ? " " : "") + token.replace(/^'(.*)'$/, '"$1"');
  }
  return statements.filter(({ text }) => text !== "");
}

function runnerKeys(source: string): TestKeys {
  const statements = MAY_HOLD_KEYS.test(source) ? statementsOf(source) : [];
  const settings = statements.flatMap(({ text }) => (SETS_RUNNER.test(text) ? text.replace(/[()]/g, "") : []));
  const keys: TestKeys = { TEST_RUNNER: settings.length > 0 ? settings : undefined };
  for (const [at, { indent, text }] of statements.entries()) {
    const name = /^class (\w+)/.exec(text)?.[1];
    if (!name) continue;
    const end = statements.findIndex((other, index) => index > at && other.indent <= indent);
    const whole = statements.slice(at, end < 0 ? undefined : end);
    const levels = [...new Set(whole.map((each) => each.indent))];
    const lines = whole.map((each) => " ".repeat(levels.indexOf(each.indent)) + each.text).join("\n");
    const key = `The test runner ${name}`;
    if (IS_RUNNER.test(lines)) keys[key] = [keys[key], lines];
  }
  return keys;
}

/** Any module may be a part of the settings, or hold the runner. The rest of it stays source. */
export const RUNNER_CHOICE: Build = { files: ["**/*.py"], keys: runnerKeys, output: [], isSource: true };
