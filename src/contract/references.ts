import path from "node:path";
import { groupBy } from "../base/lists.ts";
import { CODE } from "./naming.ts";

const STRING = /(["'`])([^"'`\n]{1,300})\1/g;
const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import[ \t]+\(?([\w, ]*)|import[ \t]+([\w.]+))/gm;
const BUILDS_A_PATH = /join|resolve|Path|glob|open\(|read|URL|\/ ?["']/;
const FILE_MODE = /^[rwax][bt+]{0,2}$/;

/** Cuts a text such as `../fixtures/${name}.json` down to the pieces that could be paths. */
function pathPieces(literal: string): string[] {
  return literal
    .split(/\$?\{[^}]*\}|%s|\*+|<rootDir>/)
    .map((piece) => piece.replaceAll("\\", "/").replace(/^([.@~#]*\/)+/, ""))
    .filter((piece) => /\w/.test(piece));
}

function pythonImports(text: string): string[] {
  return [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from, names = "", plain = ""]) => {
    const module = (from ?? plain).replace(/^\.+/, "").replaceAll(".", "/");
    const members = names.split(",").map((name) => path.posix.join(module, name.trim().split(" ")[0] ?? ""));
    return [module, ...members];
  });
}

/**
 * The paths that a file may refer to. Reading strings is crude, but it sees `readFile`, imports and config alike,
 * in any language. A bare word counts only where `lenient`, or on a line that builds a path.
 */
export function mentionedPaths(text: string, lenient: boolean): string[] {
  const mentions = new Set(pythonImports(text));
  for (const line of text.split("\n")) {
    const takesWords = lenient || BUILDS_A_PATH.test(line);
    for (const [, , literal = ""] of line.matchAll(STRING)) {
      if (!takesWords && !/[./]/.test(literal)) continue;
      if (FILE_MODE.test(literal) && line.includes("open")) continue;
      for (const piece of pathPieces(literal)) mentions.add(piece.replace(/\/+$/, ""));
    }
  }
  return [...mentions];
}

/** An import leaves out the ending, or names the compiled one. */
export function moduleName(file: string): string {
  return file.replace(CODE, "").replace(/\/(index|__init__)$/, "");
}

/** Finds paths by how they end, since a mention is relative to a folder that we do not know. */
export class PathIndex {
  private readonly byLastName: Map<string, string[]>;

  constructor(
    paths: Iterable<string>,
    private readonly nameOf: (path: string) => string = (same) => same,
  ) {
    this.byLastName = groupBy(paths, (file) => path.posix.basename(nameOf(file)));
  }

  endingWith(mention: string): string[] {
    const wanted = this.nameOf(mention);
    const candidates = this.byLastName.get(path.posix.basename(wanted)) ?? [];
    return candidates.filter((file) => `/${this.nameOf(file)}`.endsWith(`/${wanted}`));
  }
}
