import path from "node:path";
import { shellWord } from "../../base/shell.ts";
import { RUNNER_SLOT, type SuiteInput } from "../../config/suite-schema.ts";
import { programName, valuesOf } from "../../runners/common/words.ts";
import type { Scripts } from "./calls.ts";
import { type Shell, type ShellStep, stepsIn, type Wrapper } from "./nodes.ts";
import { parseScript } from "./parse.ts";
import { builds, handlesFiles, measuresCoverage } from "./programs.ts";
import { alsoBuilds, isStaticCheck, isSuite, rolesOf, type ScriptSetting, type StepRole } from "./roles.ts";
import { runnerSuite } from "./runners.ts";
import { slice, wrappersOf } from "./slice.ts";

/** All of a suite but its runner. Paths are from the package's folder. */
export type SuiteFrame = Pick<SuiteInput, "setup" | "around" | "env"> & { cwd: string };

/** One step of a script, and what becomes of it. */
export interface Account {
  step: ShellStep;
  role: StepRole;
  /** For the roles `runner`, `command` and `endless`. */
  suite?: SuiteInput & SuiteFrame;
  /** For the role `members`: what the other packages' suites run inside. */
  frame?: SuiteFrame;
  /** The script puts something around it that may decide what its tests connect to. */
  isWrapped?: boolean;
  /** The step as it is written, where this is only some of its tasks. */
  partOf?: string;
  /** A name for its suite. */
  label: string;
}

const isCd = ({ words }: ShellStep): boolean => words[0]?.value === "cd";

/** Each suite is the script without the steps of the other suites. */
class Slicer {
  readonly steps: ShellStep[];
  readonly roles: Map<ShellStep, StepRole>;
  /** Coverage that is measured over several suites has to be measured over them together. */
  readonly sharedCoverage: Wrapper[];

  constructor(
    private readonly script: Shell,
    private readonly setting: ScriptSetting,
  ) {
    this.steps = stepsIn(script);
    this.roles = rolesOf(this.steps, setting);
    const measuring = this.steps.flatMap((step) => (this.runsTests(step) ? this.coverageAround(step) : []));
    this.sharedCoverage = [...new Set(measuring.filter((wrapper, index) => measuring.indexOf(wrapper) < index))];
  }

  private runsTests(step: ShellStep): boolean {
    return isSuite(this.roles.get(step)) && !isStaticCheck(step);
  }

  private coverageAround(step: ShellStep): Wrapper[] {
    return (wrappersOf(this.script, step) ?? []).filter(({ before }) => measuresCoverage(before));
  }

  private has(...roles: StepRole[]): (step: ShellStep) => boolean {
    return (step) => roles.some((role) => this.roles.get(step) === role);
  }

  /** The builds at the start need not be repeated for each run, unless a later step takes their output away. */
  private leadingBuilds(leading: ShellStep[]): ShellStep[] {
    if (this.steps.some(this.has("after"))) return [];
    const isBuild = (step: ShellStep): boolean =>
      step.canFail && !step.isInBackground && (builds(step) || alsoBuilds(step, this.setting));
    const end = leading.findIndex((step) => !isBuild(step));
    const start = end < 0 ? leading : leading.slice(0, end);
    return start.every(handlesFiles) ? [] : start;
  }

  private trailing(target: ShellStep, needsTidying: boolean): ShellStep[] {
    const later = this.steps.slice(this.steps.indexOf(target) + 1);
    const nextTests = later.findIndex((step) => this.runsTests(step));
    const ownLater = nextTests < 0 ? later : later.slice(0, nextTests);
    const lastSuite = later.findLastIndex((step) => isSuite(this.roles.get(step)));
    const end = lastSuite < 0 || needsTidying ? later.slice(lastSuite + 1) : [];
    return [
      ...(this.runsTests(target) ? ownLater.filter(this.has("coverage")) : []),
      ...end.filter(this.has("after", "shell")),
    ];
  }

  /** `slot` takes the step's place. */
  frameOf(target: ShellStep, slot = RUNNER_SLOT): SuiteFrame & { isWrapped: boolean } {
    const earlier = this.steps.slice(0, this.steps.indexOf(target));
    const state = earlier.filter(this.has("shell"));
    const leading = earlier.filter(
      (step) => this.has("before")(step) || (this.has("command")(step) && alsoBuilds(step, this.setting)),
    );
    const built = this.leadingBuilds(leading);
    const before = leading.filter((step) => !built.includes(step));
    const surrounding = [...before, ...this.trailing(target, before.length > 0)];
    const wrappers = wrappersOf(this.script, target) ?? [];
    const unmeasured = [...this.sharedCoverage, ...(isStaticCheck(target) ? this.coverageAround(target) : [])];
    const cut = (steps: ShellStep[], skipped: Wrapper[], own: string | null = slot): string =>
      slice(this.script, (step) => (step === target ? own : steps.includes(step) ? step.text : null), new Set(skipped));

    const cwd = target.cwd ?? ".";
    const back = path.posix.relative(path.posix.join(this.setting.folder, cwd), this.setting.folder);
    const fromPackage = (text: string): string => (back ? `cd ${shellWord(back)} && ${text}` : text);
    const variables = wrappers.filter(({ env }) => env);
    const isBare = (steps: ShellStep[], skipped: Wrapper[]): boolean =>
      cut([...steps, ...state.filter((step) => !isCd(step))], [...skipped, ...variables]) === slot;
    const needsNothing = isBare(surrounding, unmeasured);
    return {
      cwd,
      setup:
        built.length > 0
          ? fromPackage(
              cut(
                [...built, ...state],
                built.flatMap((step) => this.coverageAround(step)),
                null,
              ),
            )
          : "",
      around: needsNothing ? undefined : fromPackage(cut([...surrounding, ...state], unmeasured)),
      env: needsNothing ? Object.assign({}, ...variables.map(({ env }) => env)) : {},
      isWrapped: !isBare([], this.coverageAround(target)),
    };
  }

  /** The part of the script that the wrapper measures, as typed. */
  measuredBy(wrapper: Wrapper): string {
    const inside = stepsIn(wrapper);
    const last = this.steps.indexOf(inside.at(-1) as ShellStep);
    const isKept = (step: ShellStep): boolean =>
      inside.includes(step) ||
      this.has(...(this.steps.indexOf(step) < last ? ["before" as const, "shell" as const] : ["coverage" as const]))(
        step,
      );
    return slice(this.script, (step) => (isKept(step) ? step.text : null));
  }

  /** A variable that an earlier step set and did not export has to be handed to the command that reads it. */
  slotFor(target: ShellStep): string {
    const setsOwn = this.steps
      .slice(0, this.steps.indexOf(target))
      .some(({ text }) => /^(\w+=|\. |source )/.test(text));
    const read = new Set([...target.text.matchAll(/\$\{?([A-Za-z_]\w*)/g)].map(([, name]) => name));
    return [...(setsOwn ? [...read].map((name) => `${name}="$${name}"`) : []), RUNNER_SLOT].join(" ");
  }
}

function labelOf(step: ShellStep, siblings: number): string {
  const script = (step.scripts[0] ?? "").replace(/^(pre|post)?test\b\W?/, "");
  if (script && siblings === 1) return script;
  const [program = "", next = ""] = valuesOf(step.words).filter((word) => !/^(-.*|npx|npm|run|nyc|c8)$/.test(word));
  const name = programName(/^(node|tsx|ts-node|sh|bash|python3?)$/.test(program) && next ? next : program);
  return name.replace(/[.@].*/, "") || script || "test";
}

const commandAccount = (command: string, label: string, scripts: string[]): Account => ({
  step: { kind: "step", words: [], tail: "", text: command, scripts, cwd: ".", canFail: true, isInBackground: false },
  role: "command",
  suite: { runner: "command", cwd: ".", command },
  label,
});

/** What becomes of each step of `npm run NAME`. */
export function accountsOf(scripts: Scripts, name: string, setting: ScriptSetting): Account[] {
  if (typeof scripts[name] !== "string") return [];
  const script = parseScript(scripts, name);
  const whole = [commandAccount(`npm run ${shellWord(name)}`, name, [name])];
  if (!script) return whole;
  const slicer = new Slicer(script, setting);
  const suiteSteps = slicer.steps.filter((step) => isSuite(slicer.roles.get(step)));
  if (suiteSteps.some(({ cwd }) => cwd === null || path.posix.join(setting.folder, cwd).startsWith(".."))) return whole;

  const accounts = slicer.steps.map((step): Account => {
    const role = slicer.roles.get(step) ?? "command";
    const label = labelOf(step, suiteSteps.filter(({ scripts }) => scripts[0] === step.scripts[0]).length);
    if (!isSuite(role) && role !== "endless") return { step, role, label };
    const { isWrapped, ...frame } = slicer.frameOf(step, slicer.slotFor(step));
    if (role === "members") return { step, role, label, frame, isWrapped };
    const runner = role === "runner" ? runnerSuite(step.words, setting.surroundingsOf(frame.cwd)) : null;
    return {
      step,
      role,
      label,
      isWrapped,
      suite: { ...(runner ?? { runner: "command", command: step.text }), ...frame },
    };
  });
  const measured = slicer.sharedCoverage.map((wrapper) =>
    commandAccount(slicer.measuredBy(wrapper), "coverage", [name]),
  );
  return [...accounts, ...measured];
}
