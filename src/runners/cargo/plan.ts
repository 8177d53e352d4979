import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { unique } from "../../base/lists.ts";
import { digestOf } from "../../base/text.ts";
import { openBuildCache } from "../../sandbox/build-cache.ts";
import type { ProcessResult } from "../../sandbox/process.ts";
import { byLine } from "../common/lines.ts";
import { launchArgv } from "../common/programs.ts";
import { type ReportedError, type RunRequest, standIn } from "../plan.ts";
import type { Runner } from "../runner.ts";
import { CargoReader, DOCTEST } from "./reader.ts";
import { buildCodeDigest, CargoBuild, type Target, workspaceRoot } from "./targets.ts";

const UNWANTED = /^(-q|--quiet|-v+|--verbose|--no-?capture|--no-fail-fast|--bless|--(message-)?format=.*)$/;

const PLAIN_OUTPUT = {
  CARGO_TERM_QUIET: "false",
  CARGO_TERM_VERBOSE: "false",
  CARGO_TERM_COLOR: "never",
  RUST_TEST_NOCAPTURE: undefined,
  INSTA_UPDATE: "no",
  UPDATE_EXPECT: undefined,
};

/** Cargo's own arguments, and those for the test programs. */
function splitAtDashes(args: string[]): [string[], string[]] {
  const wanted = args.filter((word) => !UNWANTED.test(word));
  const at = wanted.includes("--") ? wanted.indexOf("--") : wanted.length;
  return [wanted.slice(0, at), wanted.slice(at + 1).filter((word) => word !== "--")];
}

function selectionArgs({ suite, room, selection }: RunRequest, targets: Target[]): [string[], string[]] {
  if (!selection) return [[], []];
  const roots = selection.files.map((file) =>
    targets.find(({ root }) => root === path.join(room.root, suite.cwd, file)),
  );
  const areProgramsAlone = roots.every((target) => target?.kind === "test") && !suite.args.includes("--doc");
  const programs = areProgramsAlone ? unique(roots.map((target) => `--test=${target?.name}`)) : [];
  const tests = selection.tests ?? [];
  // Rustdoc cuts its filters at spaces, so a doctest can only be asked for by a part of its name.
  const names = tests.map(({ file, name }) =>
    name.endsWith(DOCTEST) ? path.basename(file) : name.replaceAll(" > ", "::"),
  );
  const isExact = tests.length > 0 && !tests.some(({ name }) => name.endsWith(DOCTEST));
  return [programs, [...(isExact ? ["--exact"] : []), ...unique(names)]];
}

/** A home for downloads that a sandbox would forget, with the user's own settings. */
function downloadHome(folder: string, env: NodeJS.ProcessEnv): string {
  const [home, usual] = [path.join(folder, "home"), env.CARGO_HOME ?? path.join(os.homedir(), ".cargo")];
  fs.mkdirSync(home, { recursive: true });
  for (const name of ["config.toml", "credentials.toml"]) {
    fs.rmSync(path.join(home, name), { force: true });
    if (fs.existsSync(path.join(usual, name))) fs.symlinkSync(path.join(usual, name), path.join(home, name));
  }
  return home;
}

/** A build script or a manifest can fail the build too. A missing download or linker is the machine's trouble. */
function buildFailure(build: CargoBuild, workspace: string, { output }: ProcessResult): ReportedError | null {
  const error = build.error(workspace);
  if (error) return /^error: linker `.*` not found/.test(error.message) ? null : error;
  const plain = output.split("\n").filter((line) => !line.startsWith("{"));
  const at = plain.findIndex((line) => /^error: failed to (run custom build|(parse|load) manifest)/.test(line));
  return at < 0 ? null : { kind: "build", message: plain.slice(at).join("\n") };
}

export async function plan(request: RunRequest): ReturnType<Runner["plan"]> {
  const { suite, room, bail, exec } = request;
  const [own, forTests] = splitAtDashes(suite.args);
  const workspace = workspaceRoot(room, suite.cwd);
  const cache = await openBuildCache(room, `cargo-${digestOf(workspace)}`, buildCodeDigest(room));
  const target = suite.env.CARGO_TARGET_DIR ?? path.join(cache.folder, "target");
  let env: NodeJS.ProcessEnv = { ...PLAIN_OUTPUT, CARGO_TARGET_DIR: target };
  const cargoTest = (args: string[]): string[] => launchArgv(suite, ["cargo", "test"], args);

  const build = new CargoBuild(room);
  const compile = cargoTest([...own.filter((word) => word !== "--doc"), "--no-run", "--message-format=json"]);
  const step = { argv: compile, onStdout: byLine((line) => build.add(line)), isQuiet: true };
  const offline = room.sandbox.confinesWrites ? { CARGO_NET_OFFLINE: "true" } : {};
  let built = await exec({ ...step, env: { ...env, ...offline } });
  const needsDownloads = built.exitCode !== 0 && !build.error(workspace) && /offline|Read-only/.test(built.output);
  env = { ...env, ...(needsDownloads ? { CARGO_HOME: downloadHome(cache.folder, request.env) } : offline) };
  if (needsDownloads) built = await exec({ ...step, env });
  cache.seal();
  if (built.exitCode !== 0) {
    const error = buildFailure(build, workspace, built);
    const cases = error ? [standIn(null, error)] : [];
    return { result: built, report: { cases, openFiles: [], firstSeenAt: null, complete: false } };
  }

  const [programs, filters] = selectionArgs(request, [...build.targets.values()]);
  const reader = new CargoReader(room, build.targets, workspace);
  // A test program refuses an option that is given twice.
  const added = filters.filter((word) => !forTests.includes(word));
  const args = [...own, ...programs, ...(bail ? [] : ["--no-fail-fast"]), "--", ...forTests, ...added];
  return {
    // Cargo names each program on standard error, and the program reports on standard output.
    argv: ["/bin/sh", "-c", 'exec "$@" 2>&1', "sh", ...cargoTest(args)],
    env,
    onStdout: byLine((line) => reader.add(line)),
    read: async ({ end }) => reader.end(end !== "exited"),
  };
}
