import { type Document, isCollection, isMap, isNode, isPair, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { messageOf, Refusal } from "../base/refusal.ts";
import { CONFIG_FILE } from "./file-name.ts";
import { type ConfigProblem, describeIssue, unknownKey } from "./problems.ts";
import { type Config, configSchema } from "./schema.ts";

export const MAX_CONFIG_LENGTH = 256 * 1024;
const SECTIONS = [
  "store",
  "suites",
  "contract",
  "rules",
  "gate",
  "gate.rules",
  "hooks",
  "agent",
  "agent.fix",
  "agent.heal",
  "agent.outside",
  "schedules",
  "delivery",
  "worker",
];

interface ParseOptions {
  /** Which copy of the file this is, for messages. */
  label?: string;
  /** If given, `rules` may name no other. */
  ruleIds?: readonly string[];
}

/** Where the last key of the path that exists begins. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  for (let depth = path.length; depth > 0; depth--) {
    const parent = depth > 1 ? document.getIn(path.slice(0, depth - 1), true) : document.contents;
    const key = String(path[depth - 1]);
    const node = isMap(parent)
      ? parent.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === key)?.key
      : document.getIn(path.slice(0, depth), true);
    if (isNode(node) && node.range) return node.range[0];
  }
  return 0;
}

/** A heading whose keys are all commented out reads as null, and means an empty section. */
function dropEmptySections(document: Document): void {
  for (const path of SECTIONS.map((name) => name.split("."))) {
    const node = document.getIn(path, true);
    if (isScalar(node) && node.value === null) document.deleteIn(path);
  }
}

/** Arguments and variables are text. As numbers, 3.10 would reach the runner as 3.1, and 007 as 7. */
function keepWordsAsTyped(document: Document): void {
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || (key.value !== "args" && key.value !== "env") || !isCollection(value)) return;
      for (const item of value.items) {
        const word = isPair(item) ? item.value : item;
        if (isScalar(word) && word.value !== null && String(word.value) !== word.source) word.value = word.source;
      }
    },
  });
}

export function parseConfig(text: string, { label = CONFIG_FILE, ruleIds }: ParseOptions = {}): Config {
  const refuse = (lines: string[]): Refusal =>
    new Refusal("CONFIG_INVALID", {
      problem: lines.join("\n"),
      remedy: `Correct ${CONFIG_FILE}; nothing was run. Every key is described in docs/config.md.`,
    });
  if (text.length > MAX_CONFIG_LENGTH) throw refuse([`${label} is over the limit of 256 KB.`]);
  if (text.includes("\0")) throw refuse([`${label} is not UTF-8 text. Save it as UTF-8.`]);

  const lines = text.split(/\r\n?|\n/);
  // Text copied from a web page has these, and YAML takes them for part of a key.
  const pasted = lines.findIndex((line) => /^[ -]*(\w+:)?\u00a0/.test(line));
  if (pasted >= 0) throw refuse([`${label}:${pasted + 1}: this line has a no-break space. Type a plain one.`]);

  const lineCounter = new LineCounter();
  const document = parseDocument(lines.join("\n"), { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${label}:${lineCounter.linePos(offset).line}`;
  const [syntaxError] = document.errors;
  if (syntaxError) throw refuse([`${at(syntaxError.pos[0])}: ${syntaxError.message}.`]);
  // YAML takes such a word for a tag, and drops it.
  const tag = document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (tag) throw refuse([`${at(tag.pos[0])}: a value that starts with ! needs quotes.`]);

  let value: unknown;
  try {
    dropEmptySections(document);
    keepWordsAsTyped(document);
    value = document.toJS() ?? {};
  } catch (error) {
    throw refuse([`${label}: ${messageOf(error)}. A pattern that starts with * needs quotes.`]);
  }

  const parsed = configSchema.safeParse(value, { reportInput: true });
  const problems: ConfigProblem[] = parsed.error?.issues.flatMap((issue) => describeIssue(issue)) ?? [];
  const ownIds = Object.keys(parsed.data?.gate.rules ?? {});
  const knownIds = ruleIds && [...ruleIds, ...ownIds];
  for (const id of Object.keys(parsed.data?.rules ?? {})) {
    if (knownIds && !knownIds.includes(id)) problems.push(unknownKey(["rules"], id, knownIds));
  }
  for (const id of ownIds.filter((own) => ruleIds?.includes(own))) {
    problems.push({ path: ["gate", "rules", id], text: `"${id}" is the id of a built-in rule. Choose another.` });
  }
  if (parsed.data && problems.length === 0) return parsed.data;
  throw refuse(problems.map(({ path, text }) => `${at(offsetOf(document, path))}: ${text}`));
}
