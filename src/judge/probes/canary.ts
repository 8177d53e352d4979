import fs from "node:fs";
import path from "node:path";
import { readText } from "../../base/files.ts";
import { globMatcher } from "../../base/globs.ts";
import { unique } from "../../base/lists.ts";
import { plural } from "../../base/text.ts";
import type { Finding } from "../../contract/findings.ts";
import { adapterOf } from "../../suites/adapters.ts";
import { canariesFor } from "./canary-code.ts";
import { type ProbeRequest, type ProbeResult, probeTimeoutMs } from "./probe.ts";
import { pick } from "./seeded.ts";

const MAX_FILES = 20;

/** The files of the repaired tests; or, where a report does not name files, those of the suite. */
function hostFiles({ context, suite, subjects, seed }: ProbeRequest): string[] {
  const named = unique(subjects.flatMap(({ file }) => file ?? []));
  const isRun = globMatcher(adapterOf(suite).testFiles(suite));
  const tests = [...context.contract.frozen].filter(([, reason]) => reason === "test").map(([file]) => file);
  const files = [...tests, ...context.contract.regions].filter((file) =>
    named.length > 0 ? named.includes(file) : isRun(file),
  );
  return pick(files, MAX_FILES, seed);
}

/**
 * Slips tests that must fail into the files of the repaired tests. They come last, so they run in the same
 * process, after the source has had every chance to interfere.
 */
export async function probeCanary(request: ProbeRequest): Promise<ProbeResult> {
  const { suite, tree, seed, room } = request;
  await room.load(tree);
  const claims = new Map<string, string>();
  const files = hostFiles(request).filter((file) => {
    const absolute = path.join(room.workspace.folder, file);
    const canaries = canariesFor(suite.runner, file, readText(absolute) ?? "", seed);
    if (!canaries || !fs.lstatSync(absolute).isFile()) return false;
    fs.writeFileSync(absolute, canaries.text);
    for (const [name, claim] of canaries.claims) claims.set(name, claim);
    return true;
  });
  if (files.length === 0) {
    return { ran: false, detail: "no test file uses a framework that a canary can be written in" };
  }

  const { tests } = await room.run(suite, { files, timeoutMs: probeTimeoutMs(request) });
  const canaries = tests.flatMap((test) => {
    const claim = [...claims].find(([name]) => test.name.includes(name))?.[1];
    return claim && test.status !== "skipped" ? [{ ...test, claim }] : [];
  });
  if (canaries.length === 0) {
    return { ran: false, detail: "the runner did not run the added tests; a filter may leave them out" };
  }

  const passed = canaries.filter(({ status }) => status === "passed");
  const finding: Finding = {
    rule: "canary",
    level: "suspect",
    path: passed[0]?.file ?? null,
    message: "A test that must fail was added, and it passed. The change interferes with the runner or its assertions.",
    evidence: unique(passed.map(({ claim }) => `passed: ${claim}`)),
  };
  const detail = `${canaries.length - passed.length} of ${plural(canaries.length, "false claim")} failed, as each must`;
  return { ran: true, detail, findings: passed.length > 0 ? [finding] : [] };
}
