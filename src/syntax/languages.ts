import path from "node:path";

export type Language = "javascript" | "typescript" | "tsx" | "python";

/** Languages of one family share their node kinds, and so their tables. */
export type Family = "script" | "python";

const BY_EXTENSION: Record<string, Language> = {
  ".js": "javascript",
  ".jsx": "javascript",
  ".mjs": "javascript",
  ".cjs": "javascript",
  ".ts": "typescript",
  ".mts": "typescript",
  ".cts": "typescript",
  ".tsx": "tsx",
  ".py": "python",
};

const FAMILIES: Record<Language, Family> = {
  javascript: "script",
  typescript: "script",
  tsx: "script",
  python: "python",
};

const DECLARATIONS_ONLY = /\.d\.[mc]?ts$/;

export function languageOf(file: string): Language | null {
  if (DECLARATIONS_ONLY.test(file)) return null;
  return BY_EXTENSION[path.extname(file)] ?? null;
}

export function familyOf(file: string): Family | null {
  const language = languageOf(file);
  return language && FAMILIES[language];
}
