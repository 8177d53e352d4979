/** How runners say that a test has begun or passed, and the rows of dots that some print for it. */
const PASS =
  /^\s*([✔✓√]|ok \d+\b(?!.*# (SKIP|TODO))|--- PASS:|=== (RUN|PAUSE|CONT)\b|\(pass\)|PASS\s|ok\s+\S+\s+[\d.]+s$)|\sPASSED(\s+\[ *\d+%\])?$|\.\.\. ok$|^\S* ?\.+\s+\[ *\d+%\]$/;

/** A runner's output without its lines about passing tests, which would crowd out the failures. */
export function withoutPasses(output: string): string {
  return output
    .split("\n")
    .filter((line) => !PASS.test(line.trimEnd()))
    .join("\n");
}
