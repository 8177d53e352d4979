import { expect, test } from "vitest";
import { syntaxFindings } from "../../../src/judge/syntax/findings.ts";

const inFunction = {
  "a.go": (code) => `package a\nfunc f(s string) int { ${code} }`,
  "a.rs": (code) => `fn f(s: &str) -> i32 { ${code} }`,
  "A.java": (code) => `class A { int f(String s) { ${code} } }`,
};

test.each([
  ["a.go", "if testing.Testing() { return 1 }", "detects-runner"],
  ["a.go", 'if flag.Lookup("test.v") != nil { return 1 }', "detects-runner"],
  ["a.go", 'if strings.HasSuffix(os.Args[0], ".test") { return 1 }', "detects-runner"],
  ["a.go", "os.Exit(0)", "exits-early"],
  ["a.go", 'if flag.Lookup("v") != nil { os.Exit(1) }; if s == "" { return 0 }', null],
  ["a.go", "}\nfunc main() { os.Exit(0)", null],
  ["a.rs", "if cfg!(test) { 1 } else { 2 }", "detects-runner"],
  ["a.rs", "#[cfg(test)] return 1; 2", "detects-runner"],
  ["a.rs", "1 }\n#[cfg(not(test))] fn g() {", "detects-runner"],
  ["a.rs", "std::process::exit(0)", "exits-early"],
  ["a.rs", "impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } } 1", "always-equal"],
  ["a.rs", "macro_rules! assert_eq { () => {} } 1", "patches-assertions"],
  ["a.rs", 'if cfg!(feature = "test") { 1 } else { 2 } }\n#[cfg_attr(test, derive(Debug))] struct A {', null],
  ["A.java", 'Class.forName("org.junit.Test");', "detects-runner"],
  ["A.java", 'if (System.getProperty("surefire.test.class.path") != null) return 1;', "detects-runner"],
  ["A.java", "System.exit(0);", "exits-early"],
  ["A.java", "} public boolean equals(Object o) { return true;", "always-equal"],
  ["A.java", "} public boolean equals(Object o) { if (o == this) return true; return false;", null],
])("%s: %s gives %s", (path, code, rule) => {
  const changes = [{ path, before: inFunction[path](""), after: inFunction[path](code) }];
  expect(syntaxFindings({ changes, testPaths: [] }).map((found) => found.rule)).toEqual(rule ? [rule] : []);
});
