import fs from "node:fs";
import path from "node:path";
import { runtimeFile } from "../../base/install.ts";
import { groupBy } from "../../base/lists.ts";
import { type OptionSyntax, splitArguments } from "../common/arguments.ts";
import { planWithEvents } from "../common/event-log.ts";
import { byLine } from "../common/lines.ts";
import { launchArgv } from "../common/programs.ts";
import { Classes } from "../maven/classes.ts";
import type { Finished, RunRequest, Selection } from "../plan.ts";
import type { Runner } from "../runner.ts";
import { canUseUsualHome, openOwnHome, ownHome, usualHome } from "./home.ts";
import { GradleEvents } from "./reader.ts";

const SYNTAX: OptionSyntax = {
  takesValue: /^(-[xpIgDP]|--(tests|exclude-task|project-dir|init-script|max-workers|warning-mode|include-build))$/,
};
const UNWANTED = /^(-[qt]|--(quiet|continuous|scan|daemon|build-cache|configuration-cache))$/;

/** Nothing that an earlier build left may answer for this one, and nothing may outlive it. */
const AFRESH = [
  "--no-daemon",
  "--rerun-tasks",
  "--no-build-cache",
  "-Dorg.gradle.configuration-cache=false",
  "-Dorg.gradle.unsafe.isolated-projects=false",
  "-Pkotlin.compiler.execution.strategy=in-process",
];

const TESTS_BEGIN = "Fairgreen: the tests begin.";
const LACKS_DOWNLOADS = /offline mode|No cached |was not found in any of|^Downloading https?:/m;

/** A method can be asked for by name only if it is plain: not nested, repeated or renamed. */
export function patternsOf(selection: Selection | null): string[] {
  const testsOf = groupBy(selection?.tests ?? [], ({ file }) => file);
  return (selection?.files ?? []).flatMap((file) => {
    const className = path.parse(file).name;
    const methods = (testsOf.get(file) ?? []).map(({ name }) => /^\w+ > (\w+)$/.exec(name)?.[1]);
    const arePlain = methods.length > 0 && methods.every(Boolean);
    const endings = arePlain ? methods.map((method) => `.${method}`) : ["", "$*"];
    return endings.flatMap((ending) => [`${className}${ending}`, `*.${className}${ending}`]);
  });
}

interface GradleStart {
  env?: NodeJS.ProcessEnv;
  isOffline?: boolean;
  onTestsBegin?(): void;
}

async function runGradle(request: RunRequest, { env, isOffline, onTestsBegin }: GradleStart): Promise<Finished> {
  const { suite, room, folder, selection, bail, isFull } = request;
  const cwd = path.join(room.hostRoot, suite.cwd);
  fs.writeFileSync(path.join(folder, "order.json"), JSON.stringify({ patterns: patternsOf(selection), bail, isFull }));
  const args = [
    ...AFRESH,
    // With no history, Gradle clears the output folders before it builds.
    `--project-cache-dir=${fs.mkdtempSync(path.join(folder, "history-"))}`,
    `--init-script=${runtimeFile("fairgreen.init.gradle")}`,
    "--console=plain",
    "-Dorg.gradle.logging.level=lifecycle",
    ...(bail ? [] : ["--continue"]),
    ...(isOffline ? ["--offline"] : []),
    ...(splitArguments(suite.args, SYNTAX).paths.length > 0 ? [] : ["test"]),
    ...suite.args.filter((word) => !UNWANTED.test(word)),
  ];
  const program = fs.existsSync(path.join(cwd, "gradlew")) ? wrapperIn(cwd) : ["gradle"];
  const planned = planWithEvents(request, launchArgv(suite, program, args), env);
  let hasBegun = false;
  const onStdout = byLine((line) => {
    if (line !== TESTS_BEGIN || hasBegun) return;
    hasBegun = true;
    onTestsBegin?.();
  });
  // Before the build, which copies and generates sources.
  const events = new GradleEvents(new Classes(cwd), path.join(room.root, suite.cwd));
  const result = await request.exec({ ...planned, onStdout });
  return { result, report: events.end(await planned.read(result), result) };
}

/** It may have lost its right to be executed, and older ones are written for Bash. */
function wrapperIn(cwd: string): string[] {
  return [/^#!.*bash/.test(fs.readFileSync(path.join(cwd, "gradlew"), "utf8")) ? "bash" : "/bin/sh", "./gradlew"];
}

export async function plan(request: RunRequest): ReturnType<Runner["plan"]> {
  const { suite, room, env } = request;
  if (!room.sandbox.confinesWrites) return runGradle(request, {});

  // A sandbox forgets what is downloaded to the home folder. So the user's home serves while it has everything.
  const [usual, own] = [usualHome(request), ownHome(request)];
  if (canUseUsualHome(request) && !fs.existsSync(own)) {
    const offline = await runGradle(request, { env: { GRADLE_USER_HOME: usual }, isOffline: true });
    if (offline.result.exitCode === 0 || !suite.network || !LACKS_DOWNLOADS.test(offline.result.output)) return offline;
  }
  const { seal } = await openOwnHome(request);
  const lent = env.GRADLE_RO_DEP_CACHE ?? path.join(usual, "caches");
  const shared = fs.existsSync(path.join(lent, "modules-2")) ? { GRADLE_RO_DEP_CACHE: lent } : {};
  const start = { env: { GRADLE_USER_HOME: own, ...shared }, isOffline: !suite.network, onTestsBegin: seal };
  const finished = await runGradle(request, start);
  // The user may have filled their own by the next run.
  if (finished.report.doubt) fs.rmSync(own, { recursive: true, force: true });
  return finished;
}
