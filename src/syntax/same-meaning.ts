import { languageOf } from "../languages/languages.ts";
import { readTree } from "./read-tree.ts";
import { shapeOf } from "./shape.ts";
import { descendantsOf } from "./tree.ts";

/** True only when the texts surely mean the same, and differ by what a formatter does. Doubt is false. */
export function isPureReformat(file: string, before: string, after: string): boolean {
  const [old = "", now = ""] = [before, after].map((raw) => raw.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n"));
  // Most edits add or drop a name, which costs far less to see than the meaning of a whole file.
  if (countNames(file, old) !== countNames(file, now)) return false;
  const meaning = meaningOf(file, old);
  return meaning !== null && meaning === meaningOf(file, now);
}

function countNames(file: string, text: string): number {
  const tree = readTree(file, text);
  return tree ? descendantsOf(tree).filter(({ kind }) => kind === "identifier").length : 0;
}

function meaningOf(file: string, text: string): string | null {
  if (file.endsWith(".json")) return jsonMeaning(text);
  const language = languageOf(file);
  // The languages end a line, and so a comment, at these; the grammars do not always.
  if (!language || /[\r\u2028\u2029]/.test(text)) return null;
  const tree = readTree(file, text);
  return tree && shapeOf(tree, text, language.style);
}

/** By token, because a parsed value forgets what other readers see: the order of keys, long integers, 1.0 and 1. */
function jsonMeaning(text: string): string | null {
  try {
    JSON.parse(text);
    return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|\s+/g, (token) => {
      if (token.startsWith('"')) return JSON.stringify(JSON.parse(token));
      return /[.eE]/.test(token) ? token.toLowerCase().replace(/^(-?\d+\.\d+?)0{1,20}(?=e|$)/, "$1") : token.trim();
    });
  } catch {
    return null;
  }
}
