export interface CanaryWriter {
  head: string;
  claims: string[];
  test(name: string, claim: string): string;
}

export function goWriter(text: string): CanaryWriter | null {
  if (!text.includes('"testing"')) return null;
  const testify = ["assert", "require"].filter((name) =>
    new RegExp(`^\\s*(import )?"[^"]*testify/${name}"`, "m").test(text),
  );
  const claims = ['t.Error("false")', 't.Fatal("false")', ...testify.map((name) => `${name}.Equal(t, 1, 2)`)];
  return { head: "", claims, test: (name, claim) => `func Test_${name}(t *testing.T) { ${claim} }` };
}

export function rustWriter(): CanaryWriter {
  const claims = ["assert!(1 > 2)", "assert_eq!(1, 2)", 'assert_ne!("a", "a")'];
  return { head: "", claims, test: (name, claim) => `#[test] fn ${name}() { ${claim}; }` };
}

/** The package that a file imports, and the class of its assertions. */
const JAVA_FRAMEWORKS = [
  ["org.junit.jupiter.", "org.junit.jupiter.api.Test", "org.junit.jupiter.api.Assertions"],
  ["org.testng.", "org.testng.annotations.Test", "org.testng.Assert"],
  ["org.junit.", "org.junit.Test", "org.junit.Assert"],
] as const;

export function javaWriter(text: string): CanaryWriter | null {
  const [, annotation, assertions] = JAVA_FRAMEWORKS.find(([imported]) => text.includes(imported)) ?? [];
  if (!annotation) return null;
  const claims = ["assertTrue(false)", 'assertEquals("a", "b")'].map((claim) => `${assertions}.${claim}`);
  return { head: "", claims, test: (name, claim) => `@${annotation} public void ${name}() { ${claim}; }` };
}
