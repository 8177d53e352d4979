import path from "node:path";

export type CompiledLanguage = "go" | "rust" | "java";
export type Language = "javascript" | "typescript" | "tsx" | "python" | CompiledLanguage;

/** The interpreted languages. Those of one family share their node kinds, and so their tables. */
export type Family = "script" | "python";

export type GrammarKey = Family | CompiledLanguage;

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
  ".go": "go",
  ".rs": "rust",
  ".java": "java",
};

const GRAMMAR_KEYS: Record<Language, GrammarKey> = {
  javascript: "script",
  typescript: "script",
  tsx: "script",
  python: "python",
  go: "go",
  rust: "rust",
  java: "java",
};

const DECLARATIONS_ONLY = /\.d\.[mc]?ts$/;

export function languageOf(file: string): Language | null {
  if (DECLARATIONS_ONLY.test(file)) return null;
  return BY_EXTENSION[path.extname(file)] ?? null;
}

export function grammarOf(file: string): GrammarKey | null {
  const language = languageOf(file);
  return language && GRAMMAR_KEYS[language];
}

/** Null for a compiled language too. */
export function familyOf(file: string): Family | null {
  const grammar = grammarOf(file);
  return grammar === "script" || grammar === "python" ? grammar : null;
}
