export interface PageChange {
  kind: string;
  /** What the test does with the element. */
  use: "click" | "fill" | "see" | "read" | "mask";
  /** As it follows `page.` in a test. */
  locator: string;
  before: string;
  /** `data-truth` marks what the locator should now find. A removal has no such mark. */
  after: string;
}

/** `edits` are pairs: a text of the page, and what replaces it everywhere. In them, `<a! ...>` marks the truth. */
export function changesOf(before: string) {
  return (kind: string, use: PageChange["use"], locator: string, ...edits: string[]): PageChange => {
    let after = before;
    for (let index = 0; index < edits.length; index += 2) {
      const [from = "", to = ""] = edits.slice(index);
      if (!after.includes(from)) throw new Error(`${locator}: the page does not hold ${from}`);
      after = after.replaceAll(from, () => to.replace(/<(\w+)!/g, "<$1 data-truth"));
    }
    return { kind, use, locator, before, after };
  };
}

export const role = (name: string, text: string): string => `getByRole("${name}", { name: "${text}" })`;
export const button = (text: string): string => role("button", text);
export const link = (text: string): string => role("link", text);
export const label = (text: string): string => `getByLabel("${text}")`;
export const text = (words: string): string => `getByText("${words}")`;
export const testId = (id: string): string => `getByTestId("${id}")`;
export const css = (selector: string): string => `locator(${JSON.stringify(selector)})`;
