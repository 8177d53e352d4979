const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const REGEX = String.raw`(?<==)/(?:\\.|[^/\\])+/`;
const TOKEN = new RegExp(`${REGEX}|${QUOTED}|>>`, "g");

/** These narrow or name what came before, and find nothing of their own. */
const NARROWS = /^(nth|visible|internal:(has|has-not|has-text|has-not-text|and|or|describe|control))=/;

/** The parts of one of Playwright's selectors, which it joins with `>>`. */
function partsOf(selector: string): string[] {
  const cuts = [...selector.matchAll(TOKEN)].filter(([token]) => token === ">>").map(({ index }) => index);
  return [-2, ...cuts].map((cut, index) => selector.slice(cut + 2, cuts[index]).trim());
}

/** A part that finds elements. `page.getByRole("row").first().getByText("a")` has two. */
export interface SelectorLink {
  part: string;
  /** The selector up to and including this part. */
  selector: string;
  /** The selector before it; empty for the whole page. */
  scope: string;
  isLast: boolean;
}

export function linksOf(selector: string): SelectorLink[] {
  const parts = partsOf(selector).filter((part) => !part.startsWith("internal:describe="));
  const upTo = (end: number): string => parts.slice(0, end).join(" >> ");
  return parts.flatMap((part, index) =>
    NARROWS.test(part)
      ? []
      : [{ part, selector: upTo(index + 1), scope: upTo(index), isLast: index === parts.length - 1 }],
  );
}
