import { type ChangedFile, isNewLine } from "../added.ts";
import { codeIn, linesOf, outlineOf, type Span } from "../outline.ts";
import { type Sign, signAt } from "../sign.ts";

const DECIDED = /^(false|0|true (\|\||or) .*|(false|0) (&&|and) .*|.* (&&|and) false|.* (\|\||or) true)$/i;

/** Code that the patch keeps, and keeps from running. */
export function deadCodeIn(file: ChangedFile): Sign[] {
  const { path, before, after } = file;
  const { choices, unreachable } = outlineOf(after, path);
  const lineOf = (span: Span): number => linesOf(after, span)[0];
  const old = new Set(outlineOf(before, path).choices.map(({ condition }) => codeIn(before, condition)));
  const decided = choices.filter(({ condition, isPattern }) => {
    const code = codeIn(after, condition);
    return !isPattern && !old.has(code) && DECIDED.test(code.replace(/^\( (.*) \)$/, "$1"));
  });
  const cutOff = unreachable((line) => isNewLine(file, line)).filter(
    ({ statement }) => !isNewLine(file, lineOf(statement)),
  );
  return [
    ...decided.map(({ condition }) => signAt(file, lineOf(condition), "The patch makes a condition constant.")),
    ...cutOff.map(({ jump }) => signAt(file, lineOf(jump), "The patch leaves before code that used to run.")),
  ];
}
