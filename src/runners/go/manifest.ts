import type { TestKeys } from "../runner.ts";

/** Replacing one of these replaces what a test's assertions mean. Any other replacement is the product's business. */
const TEST_LIBRARY = /test|assert|go-cmp|gomega|ginkgo|\/(check|is)\b/;

export function goModuleKeys(text: string): TestKeys {
  const replacements = text.split("\n").flatMap((line) => {
    const words = line
      .replace(/\/\/.*|^\s*replace\b|[()"]/g, " ")
      .trim()
      .split(/\s+/);
    const [module = ""] = words;
    return words.includes("=>") && TEST_LIBRARY.test(module)
      ? [[`replace ${module}`, words[words.indexOf("=>") + 1]]]
      : [];
  });
  return Object.fromEntries(replacements);
}
