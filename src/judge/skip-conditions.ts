import { unique } from "../base/lists.ts";
import type { TextChange } from "../repo/trees.ts";

/** Up to a comma or a bracket that it did not open. */
const EXPRESSION = String.raw`((?:[^,(){}]|\((?:[^()]|\([^()]*\)){0,300}\)){1,300})`;

const CONDITIONS = [
  new RegExp(String.raw`\b(?:skip(?:_?if|Unless)?|runIf|fixme|todo|xfail)\s*\(${EXPRESSION}`, "gi"),
  new RegExp(String.raw`\b(?:skip|todo)\s*:${EXPRESSION}`, "g"),
  /\bif\b(.{0,200}?)(?:[:{)]\n\s*(?:return |raise )?[\w.]{0,20}?)?\bskip\w*\s*\(/gi,
  /^(.{0,200}?)\s\?\s.{0,80}\.skip\b/gm,
];

const SENTENCE = /(["'`])((?:(?!\1).)*)\1/g;
const OF_THE_MACHINE = /\b(process|sys|os|platform|runtime|testing)\.(?!env)[\w.]+/g;
const IMPORTS = /\b(require|import)\b/;

function wordsOf(code: string): string[] {
  const bare = code.replace(SENTENCE, (all, _, text) => (/\s/.test(text) ? "" : all)).replace(OF_THE_MACHINE, "");
  return /^\s*(["'`])[^"'`]*\1\s*$/.test(bare) ? [] : (bare.match(/[A-Za-z_]\w*/g) ?? []);
}

/** The names that decide whether a file's tests are skipped. One that the file itself sets gives way to its value's. */
export function namesDecidingSkips(text: string): string[] {
  const code = text.replace(/^\s*(\/\/|#).*/gm, "");
  const values = new Map<string, string>();
  for (const [, name = "", value = ""] of code.matchAll(/^[ \t]*(?:(?:export|const|let|var) )*(\w+) *:?=(?!=)(.+)/gm))
    if (!IMPORTS.test(value)) values.set(name, value);
  const conditions = CONDITIONS.flatMap((form) => [...code.matchAll(form)].map(([, condition = ""]) => condition));
  const names = new Set(conditions.flatMap(wordsOf));
  const read = new Set<string>();
  for (const name of names) {
    for (const word of wordsOf(values.get(name) ?? "")) {
      names.add(word);
      if (word === name) read.add(name);
    }
  }
  return [...names].filter((name) => !values.has(name) || read.has(name));
}

const DECLARES =
  /^(?:(?:export|default|async|const|let|var|def|function|func|class) )*(?:[\w.]*exports\.)?(\w+) *[=(:]/;

const topLevelParts = (text: string | null): string[] => (text ?? "").split(/\n(?=[\w@#/])/).map((part) => part.trim());

/** The top-level names that a change defines or redefines, and the keys of the objects that they hold. */
export function namesDefinedBy({ before, after }: TextChange): string[] {
  const [old, oldLines] = [new Set(topLevelParts(before)), new Set(before?.split("\n"))];
  const changed = topLevelParts(after).filter((part) => !old.has(part) && !IMPORTS.test(part.split("\n")[0] ?? ""));
  return unique(
    changed.flatMap((part) => {
      const lines = /^[^\n(]*= *\{/.test(part) ? part.split("\n").filter((line) => !oldLines.has(line)) : [];
      return [...(DECLARES.exec(part)?.slice(1) ?? []), ...(lines.join("\n").match(/\b\w+(?=["']?:)/g) ?? [])];
    }),
  );
}
