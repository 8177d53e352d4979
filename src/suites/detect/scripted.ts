import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readText } from "../../base/files.ts";
import { shellWord } from "../../base/shell.ts";
import { CONFIG_FILE } from "../../config/file-name.ts";
import { RUNNER_SLOT, type SuiteInput } from "../../config/suite-schema.ts";
import { ancestors } from "../../runners/common/programs.ts";
import { type ProjectTree, type ScriptStep, tidy } from "../../runners/common/project-tree.ts";
import { textOf, valuesOf } from "../../runners/common/words.ts";
import { runnerOf } from "../../runners/runners.ts";
import type { ShellStep } from "../script/nodes.ts";
import { handlesFiles, isNamedAsPreparation, tasksElsewhere, tasksIn } from "../script/programs.ts";
import { isStaticCheck } from "../script/roles.ts";
import { type Account, accountsOf, type SuiteFrame } from "../script/suites.ts";
import type { Package } from "./workspace.ts";

/** A suite that a package's script has. */
export interface Scripted {
  suite: SuiteInput;
  label: string;
  /** The script that holds its command. */
  script: string;
  /** It reads the source, and runs none of it. */
  isStatic?: boolean;
  refusal?: string;
}

/** What the root's script puts around the `test` script of another package. */
type Outer = SuiteFrame & Pick<ScriptStep, "isWrapped" | "entry">;

interface ReadScript {
  suites: Scripted[];
  steps: ScriptStep[];
  /** The other packages whose `test` scripts it starts. */
  started: Map<Package, Outer>;
}

const LEFT_OUT: Partial<Record<Account["role"], string>> = { upload: "it would publish on every run" };

const OTHER_TASK = /^(lint|(type-?)?check|types|format|fmt|test:.+)(\W|$)/;

function majorOf(project: ProjectTree, member: Package, name: string): number | undefined {
  const installed = ancestors(path.join(project.root, member.folder))
    .map((folder) => readText(path.join(folder, "node_modules", name, "package.json")))
    .find(Boolean);
  const major = /"version": *"(\d+)/.exec(installed ?? "")?.[1] ?? /\d+/.exec(String(member.uses[name]))?.[0];
  return major === undefined ? undefined : Number(major);
}

const havingScript = (members: readonly Package[], name: string): Package[] =>
  members.filter(({ manifest }) => Object.hasOwn(manifest.scripts, name));

/** The step's tasks that are the packages' tests. One such as `test:unit` must be so in each package that has it. */
function testTasksOf(step: ShellStep, members: readonly Package[], project: ProjectTree): string[] {
  return tasksElsewhere(step).filter((task) => {
    const having = havingScript(members, task);
    return having.length > 0 && (task === "test" || having.every((member) => testScriptOf(member, project) === task));
  });
}

/** A step that names a folder starts that package alone. Any other filter is passed over, which only runs more. */
function startedBy(step: ShellStep, members: readonly Package[], project: ProjectTree): Package[] {
  if (step.cwd === null) return [];
  const named = /(?:^| )(?:--prefix|--cwd|--dir|-C)[ =](\S+)/.exec(valuesOf(step.words).join(" "))?.[1];
  const folder = path.posix.join(step.cwd, named ?? ".").replace(/\/$/, "");
  return testTasksOf(step, members, project)
    .flatMap((task) => havingScript(members, task))
    .filter((member) => [".", member.folder].includes(folder));
}

/** `turbo run lint test` and `nx run-many --targets=lint,test` have more to them than the packages' tests. */
function otherTasks({ step, frame }: Account, members: readonly Package[], project: ProjectTree): Account[] {
  if (!frame || !/^(turbo|nx|lage|lerna)$/.test(step.words[0]?.value ?? "")) return [];
  const tests = testTasksOf(step, members, project);
  const words = step.words.flatMap((word) => {
    const tasks = tasksIn(word.value);
    const left = tasks.filter((task) => !tests.includes(task)).join(",");
    if (!tasks.some((task) => tests.includes(task))) return word;
    const value = word.value.slice(0, word.value.indexOf("=") + 1) + left;
    return left ? { value, text: word.text === word.value ? value : shellWord(value) } : [];
  });
  // Any other word may be a package's name after `--filter`.
  const isCheck = (task: string, after = ""): boolean =>
    OTHER_TASK.test(task) ||
    (!/^-(?!t$|-targets?$)/.test(after) && havingScript(members, task).length > 0 && !isNamedAsPreparation(task));
  if (!words.some(({ value }, at) => at > 0 && tasksIn(value).some((task) => isCheck(task, words[at - 1]?.value))))
    return [];
  const command = textOf(words);
  return [
    {
      step: { ...step, text: command },
      partOf: step.text,
      role: "command",
      label: "tasks",
      suite: { runner: "command", command, ...frame },
    },
  ];
}

function inside(outer: Outer, suite: SuiteInput & { cwd: string }): SuiteInput {
  const back = path.posix.relative(suite.cwd, outer.cwd);
  const there = (text: string): string => (back ? `cd ${shellWord(back)} && ${text}` : text);
  const own = `cd ${shellWord(path.posix.relative(outer.cwd, suite.cwd) || ".")} && ${suite.around}`;
  const slot = suite.around ? `sh -c ${shellWord(own)}` : RUNNER_SLOT;
  const rootBuild = outer.setup === "npm run build" && back ? `npm --prefix ${shellWord(back)} run build` : null;
  return {
    ...suite,
    setup: [outer.setup && (rootBuild ?? `(${there(outer.setup)})`), suite.setup].filter(Boolean).join(" && "),
    around: outer.around ? there(outer.around.replace(RUNNER_SLOT, () => slot)) : suite.around,
    env: { ...outer.env, ...suite.env },
  };
}

function refusalOf({ step, label }: Account, { folder }: Package): string {
  const line = `suites: { ${label}: { runner: command, command: "..." } }`;
  const where = `script "${step.scripts[0]}" in ${path.posix.join(folder, "package.json")}`;
  return `\`${step.text}\`, of the ${where}, watches for changes and never ends. Write a form that ends in ${CONFIG_FILE}: ${line}`;
}

/** The suites and the steps of one script. `members` are the packages whose tests it may start. */
export function readScript(
  member: Package,
  name: string,
  project: ProjectTree,
  members: readonly Package[] = [],
  outer?: Outer,
): ReadScript {
  const { folder } = member;
  const accounts = accountsOf(member.manifest.scripts, name, {
    folder,
    isLeftToMembers: (step) => startedBy(step, members, project).length > 0,
    surroundingsOf: (cwd) => ({
      majorOf: (program) => majorOf(project, member, program),
      read: (file) => project.read(path.posix.join(folder, cwd, file)),
    }),
  });
  const read: ReadScript = { suites: [], steps: [], started: new Map() };
  const entry = outer?.entry ?? { folder, script: name };
  const seen = new Set<string>();
  for (const account of accounts.flatMap((each) => [each, ...otherTasks(each, members, project)])) {
    const { step, role, label, frame, isWrapped = false } = account;
    if (frame)
      for (const other of startedBy(step, members, project)) read.started.set(other, { ...frame, isWrapped, entry });
    const own = account.suite && {
      ...account.suite,
      cwd: path.posix.join(folder, account.suite.cwd).replace(/\/$/, ""),
    };
    const suite = own ? tidy(outer ? inside(outer, own) : own) : null;
    // A script may come to the same command twice.
    if (suite && seen.has(JSON.stringify(suite))) continue;
    seen.add(JSON.stringify(suite));
    const refusal = role === "endless" ? refusalOf(account, member) : undefined;
    if (suite)
      read.suites.push({ suite, label, script: step.scripts[0] ?? "", isStatic: isStaticCheck(step), refusal });
    if (!suite && (["members", "shell", "harmless"].includes(role) || handlesFiles(step))) continue;
    const { text, scripts } = step;
    const leftOut = LEFT_OUT[role] ?? null;
    read.steps.push({
      text,
      ...(account.partOf && { partOf: account.partOf }),
      folder,
      scripts,
      entry,
      suite,
      isWrapped: isWrapped || Boolean(outer?.isWrapped),
      leftOut,
    });
  }
  return read;
}

const isStandalone = ({ suite }: Scripted): boolean => Boolean(runnerOf(suite).inPackages?.standalone);

/** The first script that is named like `test` and starts a runner of unit tests. */
function unitScriptOf(member: Package, project: ProjectTree): string | undefined {
  const names = Object.keys(member.manifest.scripts).filter(
    (name) => /^(tests?|unit|specs?|jest|vitest|mocha)\b/.test(name) && !/watch|update|debug|ui|e2e/.test(name),
  );
  return ["test:unit", ...names].find((name) =>
    readScript(member, name, project).suites.some(({ suite }) => runnerOf(suite).inPackages?.standalone === null),
  );
}

function testScriptOf(member: Package, project: ProjectTree): string {
  const usual = ["test", "test:unit"].find((name) => readScript(member, name, project).suites.length > 0);
  return usual ?? unitScriptOf(member, project) ?? "test";
}

/** A package's test script. Where that runs only browser tests, the script of its unit tests counts too. */
export function readTestScripts(
  member: Package,
  project: ProjectTree,
  members: readonly Package[],
  outer?: Outer,
): ReadScript {
  const main = readScript(member, testScriptOf(member, project), project, members, outer);
  const running = main.suites.filter(({ isStatic }) => !isStatic);
  const name = running.length > 0 && running.every(isStandalone) && unitScriptOf(member, project);
  if (!name) return main;
  const unit = readScript(member, name, project);
  const isNew = ({ suite }: { suite: SuiteInput | null }): boolean =>
    !main.suites.some((known) => isDeepStrictEqual(known.suite, suite));
  return {
    ...main,
    suites: [...main.suites, ...unit.suites.filter(isNew)],
    steps: [...main.steps, ...unit.steps.filter(isNew)],
  };
}
