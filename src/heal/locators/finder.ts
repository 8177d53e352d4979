/** One link of a locator, as a test would write it: `method(value, { name, exact })`. */
export interface Finder {
  method:
    | "getByRole"
    | "getByLabel"
    | "getByText"
    | "getByTestId"
    | "getByPlaceholder"
    | "getByAltText"
    | "getByTitle"
    | "locator";
  value: string;
  /** Only a role has one. */
  name?: string;
  exact?: boolean;
}

const TEXT = String.raw`("(?:\\.|[^"\\])*"[is]?|/.*/[a-z]*)`;
const FORMS: [Finder["method"], RegExp][] = [
  ["getByLabel", new RegExp(`^internal:label=${TEXT}$`)],
  ["getByText", new RegExp(`^internal:text=${TEXT}$`)],
  ["getByTestId", new RegExp(`^internal:testid=\\[[^=]+=${TEXT}\\]$`)],
  ["getByPlaceholder", new RegExp(`^internal:attr=\\[placeholder=${TEXT}\\]$`)],
  ["getByAltText", new RegExp(`^internal:attr=\\[alt=${TEXT}\\]$`)],
  ["getByTitle", new RegExp(`^internal:attr=\\[title=${TEXT}\\]$`)],
];
const ROLE = new RegExp(`^internal:role=([a-z]+).*?(?:\\[name=${TEXT}\\].*)?$`);

/** A regular expression is read as the words in it. */
function textIn(written: string): { text: string; exact: boolean } {
  if (written.startsWith("/"))
    return { text: written.replace(/\/[a-z]*$|\\[a-zA-Z]|[/^$*+?.\\]/g, " ").trim(), exact: false };
  return { text: written.slice(1, written.lastIndexOf('"')).replace(/\\(.)/g, "$1"), exact: written.endsWith("s") };
}

/** Reads one part of Playwright's selector. */
export function finderOf(link: string): Finder {
  const [, role, name] = ROLE.exec(link) ?? [];
  if (role) {
    const named = name === undefined ? null : textIn(name);
    return { method: "getByRole", value: role, name: named?.text, exact: named?.exact };
  }
  for (const [method, form] of FORMS) {
    const written = form.exec(link)?.[1];
    if (written) return { method, value: textIn(written).text, exact: textIn(written).exact };
  }
  return { method: "locator", value: link };
}

const SELECTOR_WORDS =
  /^text=["']?(.+?)["']?$|:(?:has-text|text|text-is)\(["'](.+?)["']\)|(?:text\(\)|\.|\(\))\s*[=,]\s*["'](.+?)["']|^role=.*\[name=["'](.+?)["']/;

/** The words that a person sees, by which it finds its element. Null if it goes by something else. */
export function shownWordsOf({ method, value, name }: Finder): string | null {
  if (method === "getByRole") return name ?? null;
  if (method === "getByTestId") return null;
  return method === "locator" ? (SELECTOR_WORDS.exec(value)?.slice(1).find(Boolean) ?? null) : value;
}

/** A string as source code. The text comes from a page, and must not be able to end the string. */
export function quoted(text: string, quote: string): string {
  const escaped = JSON.stringify(text).slice(1, -1);
  return quote === "'" ? `'${escaped.replaceAll('\\"', '"').replaceAll("'", "\\'")}'` : `"${escaped}"`;
}

export function codeOf({ method, value, name, exact }: Finder, quote = '"'): string {
  const options = [
    name !== undefined && `name: ${quoted(name, quote)}`,
    exact && method !== "getByTestId" && "exact: true",
  ].filter(Boolean);
  return `${method}(${quoted(value, quote)}${options.length > 0 ? `, { ${options.join(", ")} }` : ""})`;
}
