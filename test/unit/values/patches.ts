import { traceValues } from "../../../src/judge/values/trace.ts";

/** Traces the patch that replaces one text in a project's only source file. `red` is how its test failed. */
export async function messagesFor({ path, source, tests, readme = "", red }, old, now) {
  if (!source.includes(old)) throw new Error(`${path} does not hold ${old}`);
  const { findings } = await traceValues({
    changes: [{ path, before: source, after: source.replace(old, () => now) }],
    tests: async () => [{ path: `tests/${path}`, text: tests }],
    failures: async () => [
      { kind: "assertion", message: "", file: null, title: "", stack: [], thrownBy: null, ...red },
    ],
    docs: async () => [{ path: "README.md", before: readme, after: readme }],
    search: async () => [{ path, text: source }],
  });
  return findings.map(({ rule, message }) => `${rule}: ${message}`).join("\n");
}
